//! The portable path: a bitsliced AES round, with no table and no branch on a secret.

use std::array;

use super::{Block, BlockKernel, Vector};

#[inline(never)]
pub fn run(kernel: impl BlockKernel) {
    kernel.run::<u128>();
}

/// A block, with byte 0 least significant.
impl Vector for u128 {
    const LANES: usize = 1;
    type Half = Self;

    fn load(block: impl Fn(usize) -> Block) -> Self {
        Self::from_le_bytes(block(0))
    }

    fn block(self, _: usize) -> Block {
        self.to_le_bytes()
    }

    /// For one block, the constant-time round of the `aes` crate is quicker.
    fn aes_round(self, key: Self) -> Self {
        let mut block = self.to_le_bytes().into();
        aes::hazmat::cipher_round(&mut block, &key.to_le_bytes().into());
        Self::from_le_bytes(block.into())
    }

    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8] {
        let planes = transpose(pairs.map(|(input, _)| input));
        let outputs = transpose(mix_columns(sub_bytes(planes).map(shift_rows)));
        array::from_fn(|index| outputs[index] ^ pairs[index].1)
    }
}

/// Eight blocks, sliced: bit `b` of byte `n` of plane `p` is bit `p` of byte `n` of block `b`.
/// Each operation on planes is thus one on 128 elements of GF(2^8), plane `p` standing for x^p.
type Planes = [u128; 8];

/// Turns blocks into planes, and back.
fn transpose(mut words: [u128; 8]) -> [u128; 8] {
    for (distance, low_bits) in [(1, 0x55), (2, 0x33), (4, 0x0f)] {
        for index in (0..8).filter(|index| index & distance == 0) {
            let differing = (words[index] >> distance ^ words[index | distance])
                & u128::from_ne_bytes([low_bits; 16]);
            words[index | distance] ^= differing;
            words[index] ^= differing << distance;
        }
    }
    words
}

fn sub_bytes(x: Planes) -> Planes {
    // The inverse is the 254th power.
    let x2 = square(x);
    let x3 = multiply(x2, x);
    let x12 = square(square(x3));
    let x14 = multiply(x12, x2);
    let x15 = multiply(x12, x3);
    let x240 = square(square(square(square(x15))));
    let inverse = multiply(x240, x14);
    array::from_fn(|bit| {
        let constant = if 0x63 >> bit & 1 == 1 { u128::MAX } else { 0 };
        (4..=8).fold(constant, |sum, offset| sum ^ inverse[(bit + offset) % 8])
    })
}

fn shift_rows(plane: u128) -> u128 {
    const FIRST_ROW: u128 = in_every_column(0xff);
    (0..4).fold(0, |rows, row| rows | plane.rotate_right(32 * row) & FIRST_ROW << (8 * row))
}

/// With q, r and s the bytes below p in its column, p becomes 2(p + q) + q + (r + s).
fn mix_columns(p: Planes) -> Planes {
    let q = p.map(rotate_columns);
    let p_q = add(p, q);
    add(add(double(p_q), q), p_q.map(rotate_columns).map(rotate_columns))
}

fn rotate_columns(plane: u128) -> u128 {
    const LAST_ROW: u128 = in_every_column(0xff00_0000);
    plane >> 8 & !LAST_ROW | plane << 24 & LAST_ROW
}

const fn in_every_column(column: u32) -> u128 {
    column as u128 * (u128::MAX / u32::MAX as u128)
}

#[inline(always)]
fn add(a: Planes, b: Planes) -> Planes {
    array::from_fn(|power| a[power] ^ b[power])
}

/// Multiplies by x, where x^8 = x^4 + x^3 + x + 1.
#[inline(always)]
fn double([a0, a1, a2, a3, a4, a5, a6, a7]: Planes) -> Planes {
    [a7, a0 ^ a7, a1, a2 ^ a7, a3 ^ a7, a4, a5, a6]
}

fn multiply(a: Planes, b: Planes) -> Planes {
    b.iter().rfold([0; 8], |sum, factor| add(double(sum), a.map(|plane| plane & factor)))
}

#[inline(always)]
fn square(a: Planes) -> Planes {
    a.iter().rfold([0; 8], |sum, &plane| add(double(double(sum)), [plane, 0, 0, 0, 0, 0, 0, 0]))
}
