//! ZUC in each word of a vector. Tables are loaded whole, and looked up within registers.

use super::tables::{D, S0, S1};
use crate::{
    keystream::{Seeds, Steps, words_of},
    simd::Wide,
};

/// 2^31 - 1, which also stands for zero in a cell.
const MODULUS: u32 = u32::MAX >> 1;

pub struct State<V> {
    /// A ring of 31-bit cells, in which s0 is at `start`.
    lfsr: [V; 16],
    start: usize,
    /// s15 again, since the next step cannot wait for it to come back from memory.
    newest: V,
    fsm: [V; 2],
}

impl<V: Wide> From<&Seeds> for State<V> {
    #[inline(always)]
    fn from(seeds: &Seeds) -> Self {
        let (keys, ivs) = (words_of::<V>(&seeds.keys), words_of::<V>(&seeds.ivs));
        let mut lfsr = [V::zero(); 16];
        for (index, cell) in lfsr.iter_mut().enumerate() {
            let (word, shift, byte) = (index / 4, index as u32 % 4 * 8, V::splat_32(0xff));
            let (key, iv) = (keys[word].shr_32(shift) & byte, ivs[word].shr_32(shift) & byte);
            *cell = key.shl_32(23) | V::splat_32(D[index] << 8) | iv;
        }
        Self { lfsr, start: 0, newest: lfsr[15], fsm: [V::zero(); 2] }
    }
}

impl<V: Wide> Steps<V> for State<V> {
    #[inline(always)]
    fn step<const MIXING: bool>(&mut self) -> V {
        let s = |index: usize| self.lfsr[(self.start + index) % 16];
        let ([r1, r2], s15) = (self.fsm, self.newest);
        let x0 = s15.shl_32(1) & V::splat_32(0xffff_0000) | s(14) & V::splat_32(0xffff);
        let (x1, x2, x3) = (halves(s(11), s(9)), halves(s(7), s(5)), halves(s(2), s(0)));
        let w = (x0 ^ r1).add_32(r2);
        let old = add(add(s(0), times_two_to(8, s(0))), times_two_to(20, s(4)));
        let mut sum = add(old, add(times_two_to(21, s(10)), times_two_to(17, s(13))));
        if MIXING {
            sum = add(sum, w.shr_32(1));
        }
        // Folding the carry back in never gives 0, as s15 is not 0.
        let sum = sum.add_32(times_two_to(15, s15));
        self.newest = (sum & V::splat_32(MODULUS)).add_32(sum.shr_32(31));

        let (w1, w2) = (r1.add_32(x1), r2 ^ x2);
        let (u, v) = (w1.shl_32(16) | w2.shr_32(16), w2.shl_32(16) | w1.shr_32(16));
        // S0 takes the high byte of each half word, and S1 the low one.
        let [high, low] = swap_bytes(l1(u), l2(v));
        self.fsm = swap_bytes(high.substitute(&S0), low.substitute(&S1));
        self.lfsr[self.start % 16] = self.newest;
        self.start = (self.start + 1) % 16;
        w ^ x3
    }
}

/// Rotates each cell left within its 31 bits.
#[inline(always)]
fn times_two_to<V: Wide>(power: u32, cell: V) -> V {
    cell.shl_32(power) & V::splat_32(MODULUS) | cell.shr_32(31 - power)
}

/// The low 16 bits of one cell, and then the high 16 of another.
#[inline(always)]
fn halves<V: Wide>(low_of: V, high_of: V) -> V {
    low_of.shl_32(16) | high_of.shr_32(15)
}

/// Of and to numbers from 0 to the modulus.
#[inline(always)]
fn add<V: Wide>(a: V, b: V) -> V {
    let sum = a.add_32(b);
    sum.min_32(sum.add_32(V::splat_32(MODULUS.wrapping_neg())))
}

/// The sum of the rotations by 0, 2, 10, 18 and 24 bits.
#[inline(always)]
fn l1<V: Wide>(x: V) -> V {
    x ^ x.rotate_left_32(24) ^ x.three_rotations(2)
}

/// The sum of the rotations by 0, 8, 14, 22 and 30 bits.
#[inline(always)]
fn l2<V: Wide>(x: V) -> V {
    x ^ x.rotate_left_32(8) ^ x.three_rotations(14)
}

/// In each half word, exchanges the low byte of `a` and the high byte of `b`.
#[inline(always)]
fn swap_bytes<V: Wide>(a: V, b: V) -> [V; 2] {
    [a & V::splat_16(0xff00) | b.shr_16(8), a.shl_16(8) | b & V::splat_16(0xff)]
}
