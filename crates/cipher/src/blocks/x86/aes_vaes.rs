//! ECB, and CBC decryption, whose blocks do not wait for each other: two in each register.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, array, mem::transmute};

use super::LANES;
use crate::{
    blocks::Block,
    lanes::round_keys::{RoundKeys, has_vaes, load},
};

type Pair = [Block; 2];

/// If `CHAINED`, each result gets the input before it added, and the first gets `iv`. The CPU must
/// have VAES.
#[inline]
pub fn apply<const N: usize, const DECRYPTS: bool, const CHAINED: bool>(
    keys: &RoundKeys<N>,
    iv: Block,
    blocks: &mut [Block],
) {
    assert!(has_vaes());
    // SAFETY: the instructions have just been detected.
    unsafe { Pass::<N, DECRYPTS, CHAINED>::run(keys.blocks(), iv, blocks) }
}

struct Pass<'a, const N: usize, const DECRYPTS: bool, const CHAINED: bool> {
    keys: &'a [Block; N],
    /// Its upper half is the last block of input.
    previous: __m256i,
}

impl<'a, const N: usize, const DECRYPTS: bool, const CHAINED: bool> Pass<'a, N, DECRYPTS, CHAINED> {
    #[target_feature(enable = "avx2,vaes")]
    fn run(keys: &'a [Block; N], iv: Block, blocks: &mut [Block]) {
        let mut pass = Self { keys, previous: from_pair([iv; 2]) };
        let (pairs, odd) = blocks.as_chunks_mut();
        let (strides, pairs) = pairs.as_chunks_mut::<{ LANES / 2 }>();
        for stride in strides {
            pass.next(stride);
        }
        for pair in pairs {
            pass.next(array::from_mut(pair));
        }
        if let [block] = odd {
            let mut padded = [[*block; 2]];
            pass.next(&mut padded);
            *block = padded[0][0];
        }
    }

    #[inline]
    #[target_feature(enable = "avx2,vaes")]
    fn next<const PAIRS: usize>(&mut self, pairs: &mut [Pair; PAIRS]) {
        let key = |round: usize| _mm256_broadcastsi128_si256(load(&self.keys[round]));
        let mut states = [key(0); PAIRS];
        for (state, pair) in states.iter_mut().zip(&*pairs) {
            *state = _mm256_xor_si256(*state, from_pair(*pair));
        }
        for round in 1..N - 1 {
            for state in &mut states {
                *state = if DECRYPTS {
                    _mm256_aesdec_epi128(*state, key(round))
                } else {
                    _mm256_aesenc_epi128(*state, key(round))
                };
            }
        }
        for (pair, state) in pairs.iter_mut().zip(states) {
            let (input, mut last) = (from_pair(*pair), key(N - 1));
            if CHAINED {
                last =
                    _mm256_xor_si256(last, _mm256_permute2x128_si256::<0x21>(self.previous, input));
                self.previous = input;
            }
            let output = if DECRYPTS {
                _mm256_aesdeclast_epi128(state, last)
            } else {
                _mm256_aesenclast_epi128(state, last)
            };
            // SAFETY: both types are 32 bytes, and any bits are valid in either.
            *pair = unsafe { transmute::<__m256i, Pair>(output) };
        }
    }
}

#[inline(always)]
fn from_pair(pair: Pair) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute::<Pair, __m256i>(pair) }
}
