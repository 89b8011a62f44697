//! The steps of SNOW 3G.

use std::ops::BitXor;

use crate::{
    keystream::{MAX_WORDS, Seeds, Steps},
    simd::Block,
};

/// One 32-bit word for each lane.
pub trait Words: Copy + BitXor<Output = Self> {
    /// The big-endian words of each lane's block.
    fn of(blocks: &[Block; MAX_WORDS]) -> [Self; 4];

    fn all(word: u32) -> Self;

    fn add(self, other: Self) -> Self;

    fn s1(self) -> Self;

    fn s2(self) -> Self;

    fn times_alpha(self) -> Self;

    fn over_alpha(self) -> Self;
}

pub struct State<W> {
    /// A ring, in which s0 is at `start`.
    lfsr: [W; 16],
    start: usize,
    fsm: [W; 3],
}

impl<W: Words> From<&Seeds> for State<W> {
    #[inline(always)]
    fn from(seeds: &Seeds) -> Self {
        let ([k3, k2, k1, k0], [iv3, iv2, iv1, iv0]) = (W::of(&seeds.keys), W::of(&seeds.ivs));
        let ones = W::all(u32::MAX);
        let [n0, n1, n2, n3] = [k0 ^ ones, k1 ^ ones, k2 ^ ones, k3 ^ ones];
        let (s9, s10, s12, s15) = (n1 ^ iv3, n2 ^ iv2, k0 ^ iv1, k3 ^ iv0);
        let lfsr = [n0, n1, n2, n3, k0, k1, k2, k3, n0, s9, s10, n3, s12, k1, k2, s15];
        Self { lfsr, start: 0, fsm: [W::all(0); 3] }
    }
}

impl<W: Words> Steps<W> for State<W> {
    #[inline(always)]
    fn step<const MIXING: bool>(&mut self) -> W {
        let s = |index: usize| self.lfsr[(self.start + index) % 16];
        let [r1, r2, r3] = self.fsm;
        let f = s(15).add(r1) ^ r2;
        let feedback = s(0).times_alpha() ^ s(2) ^ s(11).over_alpha();
        let output = f ^ s(0);
        self.fsm = [r2.add(r3 ^ s(5)), r1.s1(), r2.s2()];
        self.lfsr[self.start % 16] = if MIXING { feedback ^ f } else { feedback };
        self.start = (self.start + 1) % 16;
        output
    }
}
