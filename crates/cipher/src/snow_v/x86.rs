//! Blocks in registers, with AVX2 and AES-NI.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::{
    Job, ghash_x86,
    state::{Block, SIGMA, Vector},
};
use crate::engine::Outcome;

/// The entry point, if this CPU supports it.
pub fn supported() -> Option<fn(Job<'_>) -> Outcome> {
    let detected = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("aes");
    // SAFETY: it is returned only if the instructions are detected.
    detected.then_some(|job| unsafe { run(job) })
}

#[target_feature(enable = "avx2,aes")]
fn run(job: Job<'_>) -> Outcome {
    job.run::<Xmm>()
}

/// Only [`run`] uses it.
#[derive(Clone, Copy)]
struct Xmm(__m128i);

impl Vector for Xmm {
    #[inline(always)]
    fn load(block: &Block) -> Self {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        Self(unsafe { transmute::<Block, __m128i>(*block) })
    }

    #[inline(always)]
    fn store(self) -> Block {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        unsafe { transmute::<__m128i, Block>(self.0) }
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { _mm_xor_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { _mm_add_epi32(self.0, other.0) })
    }

    #[inline(always)]
    fn sigma(self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm_shuffle_epi8(self.0, Self::load(&SIGMA).0) })
    }

    #[inline(always)]
    fn aes_round(self) -> Self {
        // SAFETY: the entry point has AES-NI.
        Self(unsafe { _mm_aesenc_si128(self.0, _mm_setzero_si128()) })
    }

    #[inline(always)]
    fn up(self, reduction: u16) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe {
            let carry =
                _mm_and_si128(_mm_srai_epi16::<15>(self.0), _mm_set1_epi16(reduction as i16));
            _mm_xor_si128(_mm_add_epi16(self.0, self.0), carry)
        })
    }

    #[inline(always)]
    fn down(self, reduction: u16) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe {
            // The low bit becomes the sign, which negates the negated reduction or else clears it.
            let negated = _mm_set1_epi16(reduction.wrapping_neg() as i16);
            let carry = _mm_sign_epi16(negated, _mm_slli_epi16::<15>(self.0));
            _mm_xor_si128(_mm_srli_epi16::<1>(self.0), carry)
        })
    }

    #[inline(always)]
    fn window<const BYTES: i32>(self, high: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm_alignr_epi8::<BYTES>(high.0, self.0) })
    }

    #[inline(always)]
    fn hash(key: &Block, parts: [&[u8]; 3]) -> Block {
        ghash_x86::hash(key, parts).unwrap_or_else(|| super::hash(key, parts))
    }
}
