//! Carry-less products of 64-bit numbers, in constant time.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

/// A sum of products.
pub trait Sum: Copy {
    fn product(a: u64, b: u64) -> Self;

    fn add(self, other: Self) -> Self;

    fn value(self) -> u128;
}

/// A computation on products. It must be `#[inline(always)]` to get the CPU's instruction.
pub trait Computation {
    type Output;

    fn run<S: Sum>(self) -> Self::Output;
}

pub fn fastest<C: Computation>(computation: C) -> C::Output {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("pclmulqdq") && is_x86_feature_detected!("avx2") {
        // SAFETY: the instructions have just been detected.
        return unsafe { x86::run(computation) };
    }
    portable(computation)
}

pub fn portable<C: Computation>(computation: C) -> C::Output {
    computation.run::<u128>()
}

impl Sum for u128 {
    fn product(a: u64, b: u64) -> Self {
        let term = |bit: u32| Self::from(a & (b >> bit & 1_u64).wrapping_neg()) << bit;
        (0..64).map(term).fold(0, Sum::add)
    }

    fn add(self, other: Self) -> Self {
        self ^ other
    }

    fn value(self) -> u128 {
        self
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::{arch::x86_64::*, mem::transmute};

    use super::{Computation, Sum};

    #[target_feature(enable = "pclmulqdq,avx2")]
    pub fn run<C: Computation>(computation: C) -> C::Output {
        computation.run::<Xmm>()
    }

    /// Only [`run`] uses it.
    #[derive(Clone, Copy)]
    struct Xmm(__m128i);

    impl Sum for Xmm {
        #[inline(always)]
        fn product(a: u64, b: u64) -> Self {
            // SAFETY: `run` has PCLMULQDQ.
            Self(unsafe {
                _mm_clmulepi64_si128::<0>(_mm_cvtsi64_si128(a as i64), _mm_cvtsi64_si128(b as i64))
            })
        }

        #[inline(always)]
        fn add(self, other: Self) -> Self {
            // SAFETY: every x86-64 CPU has SSE2.
            Self(unsafe { _mm_xor_si128(self.0, other.0) })
        }

        #[inline(always)]
        fn value(self) -> u128 {
            // SAFETY: both types are 16 bytes, and any bits are valid in either.
            unsafe { transmute::<__m128i, u128>(self.0) }
        }
    }
}
