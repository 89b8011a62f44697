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
        for (round, keys) in rounds.iter().enumerate() {
            for (index, state) in states.iter_mut().enumerate() {
                let key = V::read(keys[index * V::LANES..].as_flattened());
                *state = match round {
                    0 => *state ^ key,
                    _ if round == N - 1 => state.aes_last_round(key),
                    _ => state.aes_round(key),
                };
            }
        }
    }
}
