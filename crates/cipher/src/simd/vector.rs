//! A vector of AES blocks.

use std::ops::{BitAnd, BitXor};

pub const BLOCK_LEN: usize = 16;
/// Those of the widest vector.
pub const MAX_LANES: usize = 4;
pub const MAX_BYTES: usize = MAX_LANES * BLOCK_LEN;

pub type Block = [u8; BLOCK_LEN];

/// A computation that runs on every path.
pub trait BlockKernel {
    fn run<V: Vector>(self);
}

/// One block in each of `LANES` lanes. No method's time depends on the blocks' values.
///
/// The provided methods go lane by lane, and a vector replaces those that it can do better.
pub trait Vector: Copy + BitXor<Output = Self> + BitAnd<Output = Self> {
    const LANES: usize;
    const BYTES: usize = Self::LANES * BLOCK_LEN;

    /// The vector with half the lanes. One lane is its own half.
    type Half: Vector;

    /// Fills each lane with the block given for its number.
    fn load(block: impl Fn(usize) -> Block) -> Self;

    /// The block in one lane.
    fn block(self, lane: usize) -> Block;

    fn aes_round(self, key: Self) -> Self;

    /// One round on each of eight `(input, round key)` pairs. They come together so that a
    /// bitsliced vector can do them all for the price of one.
    #[inline(always)]
    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8] {
        let mut outputs = [pairs[0].0; 8];
        for (output, (input, key)) in outputs.iter_mut().zip(pairs) {
            *output = input.aes_round(key);
        }
        outputs
    }

    #[inline(always)]
    fn splat(block: Block) -> Self {
        Self::load(|_| block)
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat([0; BLOCK_LEN])
    }

    /// The lower and the upper lanes.
    #[inline(always)]
    fn split(self) -> [Self::Half; 2] {
        let upper = Self::LANES / 2;
        [Vector::load(|lane| self.block(lane)), Vector::load(|lane| self.block(upper + lane))]
    }

    /// The inverse of [`split`](Self::split).
    #[inline(always)]
    fn join(halves: [Self::Half; 2]) -> Self {
        Self::load(|lane| halves[lane / Self::Half::LANES].block(lane % Self::Half::LANES))
    }

    /// The first and the second block of each lane's 32 bytes.
    #[inline(always)]
    fn load_pairs<'a>(pair: impl Fn(usize) -> &'a [u8; 32]) -> [Self; 2] {
        [
            Self::load(|lane| pair(lane).as_chunks().0[0]),
            Self::load(|lane| pair(lane).as_chunks().0[1]),
        ]
    }

    /// The inverse of [`load_pairs`](Self::load_pairs), for one lane.
    #[inline(always)]
    fn store_pair([first, second]: [Self; 2], lane: usize, pair: &mut [u8; 32]) {
        let blocks = pair.as_chunks_mut().0;
        blocks[0] = first.block(lane);
        blocks[1] = second.block(lane);
    }

    /// Exchanges lanes and vectors among the first `LANES` of these.
    #[inline(always)]
    fn transpose(rows: [Self; MAX_LANES]) -> [Self; MAX_LANES] {
        let mut columns = rows;
        for (index, column) in columns[..Self::LANES].iter_mut().enumerate() {
            *column = Self::load(|lane| rows[lane].block(index));
        }
        columns
    }

    /// The first `BYTES` of `bytes`.
    #[inline(always)]
    fn read(bytes: &[u8]) -> Self {
        Self::load(|lane| bytes.as_chunks().0[lane])
    }

    #[inline(always)]
    fn write(self, bytes: &mut [u8]) {
        for (lane, block) in bytes.as_chunks_mut().0[..Self::LANES].iter_mut().enumerate() {
            *block = self.block(lane);
        }
    }

    /// Fewer than `BYTES`, and then zeros.
    #[inline(always)]
    fn read_short(bytes: &[u8]) -> Self {
        let (blocks, rest) = bytes.as_chunks();
        let (last, padded) = (blocks.len(), read_short_block(rest).to_le_bytes());
        Self::load(|lane| match blocks.get(lane) {
            Some(block) => *block,
            None if lane == last => padded,
            None => [0; BLOCK_LEN],
        })
    }

    /// Fills fewer than `BYTES`.
    #[inline(always)]
    fn write_short(self, bytes: &mut [u8]) {
        let (blocks, rest) = bytes.as_chunks_mut();
        for lane in 0..Self::LANES {
            match blocks.get_mut(lane) {
                Some(block) => *block = self.block(lane),
                None => return write_short_block(u128::from_le_bytes(self.block(lane)), rest),
            }
        }
    }

    /// As much of the start of `bytes` as there is, and then zeros.
    #[inline(always)]
    fn read_padded(bytes: &[u8]) -> Self {
        if bytes.len() >= Self::BYTES { Self::read(bytes) } else { Self::read_short(bytes) }
    }

    /// Fills as much of the start of `bytes` as there is.
    #[inline(always)]
    fn write_cut(self, bytes: &mut [u8]) {
        if bytes.len() >= Self::BYTES { self.write(bytes) } else { self.write_short(bytes) }
    }

    /// One of the vectors that `blocks` make up.
    #[inline(always)]
    fn nth(blocks: &[Block], index: usize) -> Self {
        Self::read(blocks[index * Self::LANES..].as_flattened())
    }

    #[inline(always)]
    fn read_many<const N: usize>(blocks: &[Block]) -> [Self; N] {
        let mut vectors = [Self::zero(); N];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = Self::nth(blocks, index);
        }
        vectors
    }

    /// Adds the vector to as much of `bytes` as there is from `at` on.
    #[inline(always)]
    fn xor_into(self, bytes: &mut [u8], at: usize) {
        if let Some(whole) = bytes.get_mut(at..at + Self::BYTES) {
            (self ^ Self::read(whole)).write(whole);
        } else if let Some(rest @ [_, ..]) = bytes.get_mut(at..) {
            (self ^ Self::read_short(rest)).write_short(rest);
        }
    }
}

/// Two loads that overlap, since a block that was copied together in memory stalls its reader.
#[inline(always)]
fn read_short_block(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let rest = u64::from_le_bytes(last).unbounded_shr(8 * (BLOCK_LEN - len) as u32);
        u128::from(u64::from_le_bytes(first)) | u128::from(rest) << 64
    } else if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        let last = u64::from(u32::from_le_bytes(last)) << (8 * (len - 4));
        (u64::from(u32::from_le_bytes(first)) | last).into()
    } else if len > 0 {
        let byte = |at: usize| u32::from(bytes[at]) << (8 * at);
        (byte(0) | byte(len / 2) | byte(len - 1)).into()
    } else {
        0
    }
}

#[inline(always)]
fn write_short_block(block: u128, bytes: &mut [u8]) {
    // The branches are those of the read before, which makes them easy to predict.
    let len = bytes.len();
    if len >= 8 {
        bytes[..8].copy_from_slice(&(block as u64).to_le_bytes());
        bytes[len - 8..].copy_from_slice(&((block >> (8 * (len - 8))) as u64).to_le_bytes());
    } else if len >= 4 {
        bytes[..4].copy_from_slice(&(block as u32).to_le_bytes());
        bytes[len - 4..].copy_from_slice(&((block as u64 >> (8 * (len - 4))) as u32).to_le_bytes());
    } else if len > 0 {
        for at in [0, len / 2, len - 1] {
            bytes[at] = (block as u32 >> (8 * at)) as u8;
        }
    }
}
