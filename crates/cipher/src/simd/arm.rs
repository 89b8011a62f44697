//! The AArch64 path, with the ARMv8 AES instructions.
//!
//! The vector is private to this module, and a kernel gets it only from the entry point below.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{
    arch::{aarch64::*, is_aarch64_feature_detected},
    mem::transmute,
    ops::{BitAnd, BitXor},
};

use super::{Block, BlockKernel, Vector};

/// Proof that this CPU has the instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Armv8Aes(());

impl Armv8Aes {
    pub fn detect() -> Option<Self> {
        is_aarch64_feature_detected!("aes").then_some(Self(()))
    }

    #[inline]
    pub fn run(self, kernel: impl BlockKernel) {
        // SAFETY: `self` is the proof of the instructions.
        unsafe { on_armv8_aes(kernel) }
    }
}

#[target_feature(enable = "neon,aes")]
fn on_armv8_aes(kernel: impl BlockKernel) {
    kernel.run::<Neon>();
}

#[derive(Clone, Copy)]
struct Neon(uint8x16_t);

impl BitXor for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: the entry point has NEON.
        Self(unsafe { veorq_u8(self.0, other.0) })
    }
}

impl BitAnd for Neon {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        // SAFETY: the entry point has NEON.
        Self(unsafe { vandq_u8(self.0, other.0) })
    }
}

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
    fn aes_round(self, key: Self) -> Self {
        // SAFETY: the entry point has NEON and the AES instructions.
        Self(unsafe { keyless_round(self.0) }) ^ key
    }
}

/// AESE adds its key before the round and not after, so it gets zeros.
#[inline]
#[target_feature(enable = "neon,aes")]
fn keyless_round(input: uint8x16_t) -> uint8x16_t {
    vaesmcq_u8(vaeseq_u8(input, vdupq_n_u8(0)))
}
