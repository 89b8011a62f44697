//! GHASH for a key that serves one message, with a block in each lane.
//!
//! It works on reversed blocks in the field of POLYVAL, as RFC 8452, appendix A, describes.

use ghash::{GHash, universal_hash::UniversalHash};

use crate::{
    CpuPath,
    simd::{BLOCK_LEN, Block, Kernel, MAX_BYTES, MAX_LANES, Vector, Wide},
};

/// So many vectors share one reduction.
const STRIDE: usize = 4;
/// x^127 + x^126 + x^121 + 1, which equals x^128.
const MODULUS: u128 = 0xc2 << 120 | 1;
const REVERSED: Block = [15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0];

/// The hash of both parts, each padded with zeros, and of their lengths.
#[inline]
pub fn hash(path: CpuPath, key: &Block, associated: &[u8], ciphertext: &[u8]) -> Block {
    let hash = Hash { key, parts: [associated, ciphertext] };
    match path.simd() {
        Some(simd) => simd.run(hash),
        None => hash.by_library(),
    }
}

struct Hash<'a> {
    key: &'a Block,
    parts: [&'a [u8]; 2],
}

impl Hash<'_> {
    fn by_library(self) -> Block {
        let mut hash = GHash::new(self.key.into());
        self.parts.into_iter().for_each(|part| hash.update_padded(part));
        hash.update_padded(&self.lengths().to_be_bytes());
        hash.finalize().into()
    }

    #[inline(always)]
    fn lengths(&self) -> u128 {
        (self.parts[0].len() as u128) << 67 | (self.parts[1].len() as u128) << 3
    }
}

impl Kernel for Hash<'_> {
    type Output = Block;

    #[inline(always)]
    fn run<V: Wide>(self) -> Block {
        let key = u128::from_be_bytes(*self.key);
        let key =
            V::Single::splat((key << 1 ^ (key >> 127).wrapping_neg() & MODULUS).to_le_bytes());
        let powers = powers::<V>(key, self.parts[0].len().max(self.parts[1].len()));
        let mut sum = V::Single::zero();
        for mut part in self.parts {
            while let Some(stride) = part.split_off(..STRIDE * V::BYTES) {
                sum = absorb::<V>(sum, stride, &powers);
            }
            if !part.is_empty() {
                let unused = STRIDE * V::BYTES - part.len().next_multiple_of(BLOCK_LEN);
                sum = absorb::<V>(sum, part, &powers[unused..]);
            }
        }
        let lengths = V::Single::splat(self.lengths().to_le_bytes());
        multiply(sum ^ lengths, key).shuffle(REVERSED).block(0)
    }
}

/// The key's powers, which fall to the first at the end of a stride, and then a vector of zeros.
/// Those that `len` bytes do not need may be missing.
#[inline(always)]
fn powers<V: Wide>(key: V::Single, len: usize) -> [u8; (STRIDE + 1) * MAX_BYTES] {
    let mut singles = [key; MAX_LANES];
    for index in 1..V::LANES {
        singles[index] = multiply(singles[index / 2], singles[(index - 1) / 2]);
    }
    let mut blocks = [Block::default(); MAX_LANES];
    for (block, single) in blocks.iter_mut().zip(singles) {
        *block = single.block(0);
    }
    let mut rising = [V::load(|lane| blocks[V::LANES - 1 - lane]); STRIDE];
    if len > V::BYTES {
        for index in 1..STRIDE {
            rising[index] = multiply(rising[(index - 1) / 2], V::splat(rising[index / 2].block(0)));
        }
    }
    let mut powers = [0; _];
    for (index, vector) in rising.into_iter().enumerate() {
        vector.write(&mut powers[(STRIDE - 1 - index) * V::BYTES..]);
    }
    powers
}

/// Takes in up to a stride of bytes, with a power for each of their blocks.
#[inline(always)]
fn absorb<V: Wide>(sum: V::Single, bytes: &[u8], powers: &[u8]) -> V::Single {
    let mut parts = [V::zero(); 3];
    // The first vector comes last, since it alone waits for the sum so far.
    for index in (0..STRIDE).rev() {
        let at = index * V::BYTES;
        if at >= bytes.len() {
            continue;
        }
        let mut blocks = V::read_padded(&bytes[at..]).shuffle(REVERSED);
        if index == 0 {
            blocks = blocks ^ V::widen(sum);
        }
        for (part, term) in parts.iter_mut().zip(product(blocks, V::read(&powers[at..]))) {
            *part = *part ^ term;
        }
    }
    reduce(parts).sum_of_lanes()
}

#[inline(always)]
fn multiply<V: Wide>(a: V, b: V) -> V {
    reduce(product(a, b))
}

/// Its low, middle and high part, which lie 64 bits apart.
#[inline(always)]
fn product<V: Wide>(a: V, b: V) -> [V; 3] {
    [a.product::<0x00>(b), a.product::<0x01>(b) ^ a.product::<0x10>(b), a.product::<0x11>(b)]
}

/// Divides a product by x^128.
#[inline(always)]
fn reduce<V: Wide>([low, middle, high]: [V; 3]) -> V {
    high ^ over_x_to_64(middle ^ over_x_to_64(low))
}

#[inline(always)]
fn over_x_to_64<V: Wide>(part: V) -> V {
    part.window::<8>(part) ^ part.product::<0x10>(V::splat(MODULUS.to_le_bytes()))
}
