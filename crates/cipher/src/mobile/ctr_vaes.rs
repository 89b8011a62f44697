//! AES-128 in counter mode, with two blocks in each register.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use crate::{
    engine::xor,
    lanes::round_keys::{RoundKeys, has_vaes, load},
};

type Pair = [u8; 32];

/// Enough registers in flight to hide a round's latency.
const STRIDE: usize = 8;

/// Adds the keystream whose blocks are `prefix` and a count from 0. The CPU must have VAES.
pub fn apply(keys: &RoundKeys, prefix: u64, message: &mut [u8]) {
    assert!(has_vaes());
    // SAFETY: the instructions have just been detected.
    unsafe { apply_vaes(keys, prefix, message) }
}

#[target_feature(enable = "avx2,vaes")]
fn apply_vaes(keys: &RoundKeys, prefix: u64, message: &mut [u8]) {
    let mut counters = _mm256_set_epi64x(1, prefix as i64, 0, prefix as i64);
    let (pairs, rest) = message.as_chunks_mut();
    let (strides, pairs) = pairs.as_chunks_mut::<STRIDE>();
    for stride in strides {
        apply_next(keys, &mut counters, stride);
    }
    for pair in pairs {
        apply_next(keys, &mut counters, std::array::from_mut(pair));
    }
    if !rest.is_empty() {
        let mut keystream = [Pair::default()];
        apply_next(keys, &mut counters, &mut keystream);
        xor(rest, &keystream[0]);
    }
}

#[inline]
#[target_feature(enable = "avx2,vaes")]
fn apply_next<const N: usize>(keys: &RoundKeys, counters: &mut __m256i, pairs: &mut [Pair; N]) {
    let both = |block| _mm256_broadcastsi128_si256(load(block));
    let big_endian = both(&[7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8]);
    let [first, middle @ .., last] = keys.blocks();
    let mut states = [both(first); N];
    for state in &mut states {
        *state = _mm256_xor_si256(*state, _mm256_shuffle_epi8(*counters, big_endian));
        *counters = _mm256_add_epi64(*counters, _mm256_set_epi64x(2, 0, 2, 0));
    }
    for key in middle {
        for state in &mut states {
            *state = _mm256_aesenc_epi128(*state, both(key));
        }
    }
    for (pair, state) in pairs.iter_mut().zip(states) {
        // SAFETY: both types are 32 bytes, and any bits are valid in either.
        unsafe {
            let key = _mm256_xor_si256(both(last), transmute::<Pair, __m256i>(*pair));
            *pair = transmute::<__m256i, Pair>(_mm256_aesenclast_epi128(state, key));
        }
    }
}
