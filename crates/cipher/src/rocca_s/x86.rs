//! The x86-64 paths: AES-NI for one message, and VAES for two in each 256-bit register.
//!
//! A state takes seven of the sixteen registers. A second one, for four messages, makes them spill
//! and is slower.
//!
//! The vectors are private to this module, and only the entry points below use them. Each of those
//! enables the instructions of its vectors and is handed out only once they have been detected.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::{
    Job, group,
    path::Kernels,
    vector::{Block, Vector, each_pair},
};

/// The paths that this CPU supports, fastest first.
pub fn supported() -> impl Iterator<Item = &'static Kernels> {
    static VAES: Kernels = Kernels {
        name: "vaes",
        // SAFETY: this path is returned only if AES-NI, AVX2 and VAES are detected.
        one: |job| unsafe { vaes_one(job) },
        // SAFETY: as above.
        two: Some(|jobs| unsafe { vaes_two(jobs) }),
    };
    static AES_NI: Kernels = Kernels {
        name: "aes-ni",
        // SAFETY: this path is returned only if AES-NI is detected.
        one: |job| unsafe { aes_ni_one(job) },
        two: None,
    };
    let aes_ni = is_x86_feature_detected!("aes");
    let vaes = aes_ni && is_x86_feature_detected!("avx2") && is_x86_feature_detected!("vaes");
    [vaes.then_some(&VAES), aes_ni.then_some(&AES_NI)].into_iter().flatten()
}

#[target_feature(enable = "aes")]
fn aes_ni_one(job: &mut Job<'_>) {
    group::run::<Xmm, 1>([job]);
}

/// The same as [`aes_ni_one`], but AVX's three-operand forms save the copies between registers.
#[target_feature(enable = "aes,avx2,vaes")]
fn vaes_one(job: &mut Job<'_>) {
    group::run::<Xmm, 1>([job]);
}

#[target_feature(enable = "aes,avx2,vaes")]
fn vaes_two(jobs: [&mut Job<'_>; 2]) {
    group::run::<Ymm, 2>(jobs);
}

/// One lane. It needs AES-NI.
#[derive(Clone, Copy)]
struct Xmm(__m128i);

impl Vector for Xmm {
    const LANES: usize = 1;
    type Half = Self;

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        Self(unsafe { transmute::<Block, __m128i>(block(0)) })
    }

    #[inline(always)]
    fn block(self, _: usize) -> Block {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        unsafe { transmute::<__m128i, Block>(self.0) }
    }

    #[inline(always)]
    fn split(self) -> [Self; 2] {
        [self; 2]
    }

    #[inline(always)]
    fn join([only, _]: [Self; 2]) -> Self {
        only
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { _mm_xor_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: every x86-64 CPU has SSE2.
        Self(unsafe { _mm_and_si128(self.0, other.0) })
    }

    #[inline(always)]
    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8] {
        // SAFETY: every entry point has AES-NI.
        unsafe { each_pair!(pairs, |input, key| Self(_mm_aesenc_si128(input.0, key.0))) }
    }
}

/// Two lanes. It needs AVX2 and VAES.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

impl Vector for Ymm {
    const LANES: usize = 2;
    type Half = Xmm;

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        Self::join([Xmm::load(|_| block(0)), Xmm::load(|_| block(1))])
    }

    #[inline(always)]
    fn block(self, lane: usize) -> Block {
        self.split()[lane].block(0)
    }

    #[inline(always)]
    fn split(self) -> [Xmm; 2] {
        // SAFETY: the entry points that use this type have AVX2.
        unsafe { [Xmm(_mm256_castsi256_si128(self.0)), Xmm(_mm256_extracti128_si256::<1>(self.0))] }
    }

    #[inline(always)]
    fn join([lower, upper]: [Xmm; 2]) -> Self {
        // SAFETY: the entry points that use this type have AVX2.
        Self(unsafe { _mm256_set_m128i(upper.0, lower.0) })
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: the entry points that use this type have AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: the entry points that use this type have AVX2.
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8] {
        // SAFETY: the entry points that use this type have VAES.
        unsafe { each_pair!(pairs, |input, key| Self(_mm256_aesenc_epi128(input.0, key.0))) }
    }
}
