//! The rounds of AES with a key for each lane.

use std::{hint::black_box, ptr};

use super::{IN_FLIGHT, MAX_BLOCKS_IN_FLIGHT, RoundKeys};
use crate::simd::{Block, Wide};

type Round = [Block; MAX_BLOCKS_IN_FLIGHT];

#[repr(C, align(64))]
pub struct LaneKeys<const N: usize = 11> {
    rounds: [Round; N],
    /// The first keys that were set. They are only ever compared.
    first: *const RoundKeys<N>,
    /// Whether any others were.
    differ: bool,
}

impl<const N: usize> LaneKeys<N> {
    pub const NONE: Self = Self { rounds: [[[0; _]; _]; N], first: ptr::null(), differ: false };

    /// Lane 0 must be among those that are set.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, keys: &RoundKeys<N>) {
        if self.first.is_null() {
            self.first = keys;
        }
        self.differ |= !ptr::eq(self.first, keys);
        for (round, key) in self.rounds.iter_mut().zip(keys.blocks()) {
            round[lane] = *key;
        }
    }

    /// Adds to each state what `input` gives for its index, and encrypts it. Lanes are numbered through
    /// the first vector, then the second, and so on.
    #[inline(always)]
    pub fn encrypt<V: Wide>(&self, states: &mut [V; IN_FLIGHT], input: impl Fn(usize) -> V) {
        // Loads are the limit, and one key for all needs an eighth as many.
        if self.differ {
            self.run_rounds::<V, true>(states, input);
        } else {
            self.run_rounds::<V, false>(states, input);
        }
    }

    #[inline(always)]
    fn run_rounds<V: Wide, const DIFFER: bool>(
        &self,
        states: &mut [V; IN_FLIGHT],
        input: impl Fn(usize) -> V,
    ) {
        // Hoisting the keys out of the caller's loop would only copy them to the stack.
        let rounds = black_box(&self.rounds);
        for (index, state) in states.iter_mut().enumerate() {
            *state = *state ^ (key::<V, DIFFER>(&rounds[0], index) ^ input(index));
        }
        for round in &rounds[1..N - 1] {
            for (index, state) in states.iter_mut().enumerate() {
                *state = state.aes_round(key::<V, DIFFER>(round, index));
            }
        }
        for (index, state) in states.iter_mut().enumerate() {
            *state = state.aes_last_round(key::<V, DIFFER>(&rounds[N - 1], index));
        }
    }
}

#[inline(always)]
fn key<V: Wide, const DIFFER: bool>(round: &Round, index: usize) -> V {
    if DIFFER { V::nth(round, index) } else { V::splat(round[0]) }
}
