//! The AArch64 path, with the ARMv8 AES instructions.
//!
//! The vector is private to this module, and only the entry point below uses it.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{
    arch::{aarch64::*, is_aarch64_feature_detected},
    mem::transmute,
};

use super::{
    Job, group,
    path::Kernels,
    vector::{Block, Vector, each_pair},
};

/// The path, if this CPU supports it.
pub fn supported() -> impl Iterator<Item = &'static Kernels> {
    static ARMV8_AES: Kernels = Kernels {
        name: "armv8-aes",
        // SAFETY: this path is returned only if the AES instructions are detected.
        one: |job| unsafe { armv8_aes_one(job) },
        two: None,
    };
    is_aarch64_feature_detected!("aes").then_some(&ARMV8_AES).into_iter()
}

#[target_feature(enable = "neon,aes")]
fn armv8_aes_one(job: &mut Job<'_>) {
    group::run::<Neon, 1>([job]);
}

#[derive(Clone, Copy)]
struct Neon(uint8x16_t);

impl Vector for Neon {
    const LANES: usize = 1;
    type Half = Self;

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        Self(unsafe { transmute::<Block, uint8x16_t>(block(0)) })
    }

    #[inline(always)]
    fn block(self, _: usize) -> Block {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        unsafe { transmute::<uint8x16_t, Block>(self.0) }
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
        // SAFETY: the entry point has NEON.
        Self(unsafe { veorq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        // SAFETY: the entry point has NEON.
        Self(unsafe { vandq_u8(self.0, other.0) })
    }

    #[inline(always)]
    fn aes_rounds(pairs: [(Self, Self); 8]) -> [Self; 8] {
        // SAFETY: the entry point has NEON and the AES instructions.
        unsafe { each_pair!(pairs, |input, key| Self(aes_round(input.0, key.0))) }
    }
}

/// AESE adds its key before the round and Rocca-S after, so AESE gets zeros.
#[inline]
#[target_feature(enable = "neon,aes")]
fn aes_round(input: uint8x16_t, key: uint8x16_t) -> uint8x16_t {
    veorq_u8(vaesmcq_u8(vaeseq_u8(input, vdupq_n_u8(0))), key)
}
