//! The choice of instructions, made at run time.

use std::{fmt, sync::LazyLock};

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
use super::arm::Armv8Aes;
use super::{BlockKernel, Kernel, Simd, Wide};

/// One set of instructions that this CPU has, for this crate's own ciphers to run on.
///
/// It displays as `avx512`, `vaes`, `avx2`, `aes-ni`, `armv8-aes` or `portable`. The libraries
/// behind the other ciphers choose for themselves.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CpuPath(Instructions);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Instructions {
    X86(Simd),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Arm(Armv8Aes),
    Portable,
}

impl CpuPath {
    /// Plain integer code and libraries, which run anywhere.
    pub const PORTABLE: Self = Self(Instructions::Portable);

    /// The path that is used unless another is asked for.
    #[inline]
    pub fn fastest() -> Self {
        static FASTEST: LazyLock<CpuPath> =
            LazyLock::new(|| CpuPath::available().next().unwrap_or(CpuPath::PORTABLE));
        *FASTEST
    }

    /// Every path that this CPU supports, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let accelerated = Simd::available().map(Instructions::X86);
        #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
        let accelerated = accelerated.chain(Armv8Aes::detect().map(Instructions::Arm));
        accelerated.map(Self).chain([Self::PORTABLE])
    }

    #[inline]
    pub(crate) fn simd(self) -> Option<Simd> {
        if let Instructions::X86(simd) = self.0 { Some(simd) } else { None }
    }

    /// The lanes of the vector that [`Self::run`] uses.
    #[inline]
    pub(crate) fn block_lanes(self) -> usize {
        self.simd().map_or(1, Simd::block_lanes)
    }

    #[inline]
    pub(crate) fn run(self, kernel: impl BlockKernel) {
        match self.0 {
            Instructions::X86(simd) => simd.run(OnBlocks(kernel)),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Instructions::Arm(arm) => arm.run(kernel),
            Instructions::Portable => super::portable::run(kernel),
        }
    }
}

struct OnBlocks<K>(K);

impl<K: BlockKernel> Kernel for OnBlocks<K> {
    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        self.0.run::<V>();
    }
}

impl fmt::Display for CpuPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self.0 {
            Instructions::X86(simd) => simd.name(),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Instructions::Arm(_) => "armv8-aes",
            Instructions::Portable => "portable",
        })
    }
}

impl fmt::Debug for CpuPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
