//! A keystream in each word of a vector. Tables are loaded whole, and looked up within registers.

use super::{
    state::Words,
    tables::{DIV_ALPHA, FIELD_Q, MUL_ALPHA, SQ},
};
use crate::{
    keystream::{MAX_WORDS, words_of},
    simd::{Block, UNSHIFT_ROWS, Wide},
};

impl<V: Wide> Words for V {
    #[inline(always)]
    fn of(blocks: &[Block; MAX_WORDS]) -> [Self; 4] {
        let mut words = words_of::<V>(blocks);
        for word in &mut words {
            *word = word.swap_bytes_32();
        }
        words
    }

    #[inline(always)]
    fn all(word: u32) -> Self {
        Self::splat_32(word)
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.add_32(other)
    }

    #[inline(always)]
    fn s1(self) -> Self {
        self.shuffle(UNSHIFT_ROWS).aes_round(Self::zero())
    }

    #[inline(always)]
    fn s2(self) -> Self {
        let bytes = self.substitute(&SQ);
        let next = bytes.rotate_left_32(24);
        let pairs = bytes ^ next;
        let reduction = pairs.choose_by_top_bit(Self::zero(), Self::splat_8(FIELD_Q));
        pairs.add_8(pairs) ^ reduction ^ next ^ pairs.rotate_left_32(16)
    }

    #[inline(always)]
    fn times_alpha(self) -> Self {
        self.shl_32(8) ^ linear(self.shr_32(24), &const { in_pieces::<V>(&MUL_ALPHA) })
    }

    #[inline(always)]
    fn over_alpha(self) -> Self {
        self.shr_32(8) ^ linear(self, &const { in_pieces::<V>(&DIV_ALPHA) })
    }
}

/// A linear map of a byte, as a table for each `SELECTOR_BITS` of it.
type Pieces = [[u32; 16]; 4];

/// The map of each word's low byte.
#[inline(always)]
fn linear<V: Wide>(mut bytes: V, pieces: &Pieces) -> V {
    let mut sum = V::zero();
    for piece in &pieces[..8 / V::SELECTOR_BITS as usize] {
        sum = sum ^ bytes.select_words(piece);
        bytes = bytes.shr_32(V::SELECTOR_BITS);
    }
    sum
}

const fn in_pieces<V: Wide>(map: &[u32; 256]) -> Pieces {
    let (mut pieces, mut index) = ([[0; 16]; 4], 0);
    while index < 4 * 16 {
        let (piece, entry) = (index / 16, index % 16);
        pieces[piece][entry] = map[(entry << (piece * V::SELECTOR_BITS as usize)) % 256];
        index += 1;
    }
    pieces
}
