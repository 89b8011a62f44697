//! The rounds of AES with a key for each lane.

use super::{IN_FLIGHT, MAX_BLOCKS_IN_FLIGHT, RoundKeys};
use crate::simd::{Block, Wide};

#[repr(align(64))]
pub struct LaneKeys<const N: usize = 11>([[Block; MAX_BLOCKS_IN_FLIGHT]; N]);

impl<const N: usize> LaneKeys<N> {
    pub const NONE: Self = Self([[[0; _]; _]; N]);

    #[inline(always)]
    pub fn set(&mut self, lane: usize, keys: &RoundKeys<N>) {
        for (round, key) in self.0.iter_mut().zip(keys.blocks()) {
            round[lane] = *key;
        }
    }

    /// Lanes are numbered through the first vector, then the second, and so on.
    #[inline(always)]
    pub fn encrypt<V: Wide>(&self, states: &mut [V; IN_FLIGHT]) {
        // Hoisting the keys out of the caller's loop would only copy them to the stack.
        let rounds = std::hint::black_box(&self.0);
        for (index, state) in states.iter_mut().enumerate() {
            *state = *state ^ V::nth(&rounds[0], index);
        }
        for keys in &rounds[1..N - 1] {
            for (index, state) in states.iter_mut().enumerate() {
                *state = state.aes_round(V::nth(keys, index));
            }
        }
        for (index, state) in states.iter_mut().enumerate() {
            *state = state.aes_last_round(V::nth(&rounds[N - 1], index));
        }
    }
}
