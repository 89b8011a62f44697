//! The key schedule of AES-128 on x86-64.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use zeroize::Zeroizing;

use super::{aes::Block, job::Key};

pub const ROUNDS: usize = 10;

/// The key schedule of AES-128, which the `aes` crate keeps to itself. One exists only on a CPU
/// with AES-NI.
pub struct RoundKeys(Zeroizing<[Block; ROUNDS + 1]>);

impl RoundKeys {
    pub fn new(key: &Key) -> Option<Self> {
        // SAFETY: AES-NI has just been detected.
        is_x86_feature_detected!("aes").then(|| unsafe { Self::expand(key) })
    }

    pub fn blocks(&self) -> &[Block; ROUNDS + 1] {
        &self.0
    }

    #[target_feature(enable = "aes")]
    fn expand(key: &Key) -> Self {
        let mut keys = Zeroizing::new([*key; ROUNDS + 1]);
        for (round, constant) in [1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36].into_iter().enumerate() {
            let key = load(&keys[round]);
            let word = _mm_shuffle_epi32::<0xff>(_mm_aeskeygenassist_si128::<0>(key));
            let sums = _mm_xor_si128(key, _mm_slli_si128::<4>(key));
            let sums = _mm_xor_si128(sums, _mm_slli_si128::<8>(sums));
            keys[round + 1] =
                store(_mm_xor_si128(sums, _mm_xor_si128(word, _mm_set1_epi32(constant))));
        }
        Self(keys)
    }
}

#[inline]
pub fn has_vaes() -> bool {
    is_x86_feature_detected!("vaes") && is_x86_feature_detected!("avx2")
}

#[inline(always)]
pub fn load(block: &Block) -> __m128i {
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<Block, __m128i>(*block) }
}

#[inline(always)]
pub fn store(vector: __m128i) -> Block {
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<__m128i, Block>(vector) }
}
