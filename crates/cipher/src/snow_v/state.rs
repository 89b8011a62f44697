//! The steps of SNOW-V. All is `#[inline(always)]`, to be compiled with the caller's instructions.

use super::KEY_LEN;
use crate::engine::xor;

pub type Block = [u8; 16];

/// Transposes a block as a matrix of 4 by 4 bytes.
pub const SIGMA: Block = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// A block, which is also eight 16-bit cells or four 32-bit lanes, little-endian.
pub trait Vector: Copy {
    fn load(block: &Block) -> Self;

    fn store(self) -> Block;

    fn xor(self, other: Self) -> Self;

    /// Lane by lane.
    fn add(self, other: Self) -> Self;

    fn sigma(self) -> Self;

    /// With a round key of zeros.
    fn aes_round(self) -> Self;

    /// Multiplies each cell by x.
    fn up(self, reduction: u16) -> Self;

    /// Divides each cell by x.
    fn down(self, reduction: u16) -> Self;

    /// The block that starts `BYTES` into this one and runs on into `high`.
    fn window<const BYTES: i32>(self, high: Self) -> Self;

    /// The path's own way to [`hash`](super::hash).
    fn hash(key: &Block, parts: [&[u8]; 3]) -> Block {
        super::hash(key, parts)
    }
}

pub struct State<V> {
    /// Each shift register as its low and its high half.
    a: [V; 2],
    b: [V; 2],
    fsm: [V; 3],
}

impl<V: Vector> State<V> {
    #[inline(always)]
    pub fn for_gcm(key: &[u8; KEY_LEN], iv: &Block) -> Self {
        let halves = key.as_chunks().0;
        let (k0, k1, zero) = (V::load(&halves[0]), V::load(&halves[1]), V::load(&[0; 16]));
        let mut state =
            Self { a: [V::load(iv), k0], b: [V::load(b"AlexEkd JingThom"), k1], fsm: [zero; 3] };
        for _ in 0..14 {
            state.mix();
        }
        for half in [k0, k1] {
            state.mix();
            state.fsm[0] = state.fsm[0].xor(half);
        }
        state
    }

    #[inline(always)]
    fn mix(&mut self) {
        let output = self.next();
        self.a[1] = self.a[1].xor(output);
    }

    /// The next block of the keystream.
    #[inline(always)]
    pub fn next(&mut self) -> V {
        let Self { a: [a_low, a_high], b: [b_low, b_high], fsm: [r1, r2, r3] } = *self;
        let a = b_low.xor(a_low.up(0x990f)).xor(a_low.window::<2>(a_high)).xor(a_high.down(0xcc87));
        let b = a_low.xor(b_low.up(0xc963)).xor(b_low.window::<6>(b_high)).xor(b_high.down(0xe4b1));
        let fsm = [r2.add(r3.xor(a_low)).sigma(), r1.aes_round(), r2.aes_round()];
        *self = Self { a: [a_high, a], b: [b_high, b], fsm };
        r1.add(b_high).xor(r2)
    }

    /// Adds the keystream to a message.
    #[inline(always)]
    pub fn apply(&mut self, message: &mut [u8]) {
        let (blocks, rest) = message.as_chunks_mut();
        for block in blocks {
            *block = V::load(block).xor(self.next()).store();
        }
        if !rest.is_empty() {
            xor(rest, &self.next().store());
        }
    }
}
