//! The vectors that the ciphers are written over, and the choice among them at run time.
//!
//! | Module | Job |
//! | --- | --- |
//! | `path` | Which instructions this CPU has |
//! | `vector` | A vector of AES blocks, which every path has |
//! | `wide` | What x86-64 can do besides |
//! | `x86`, `arm`, `portable` | The vectors |
//!
//! Whatever is generic over a vector is `#[inline(always)]`, and loops where it could `map`. That
//! is how it comes to be compiled with the instructions that the path's entry point enables.

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod arm;
mod path;
mod portable;
mod vector;
mod wide;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use path::CpuPath;
pub(crate) use vector::{BLOCK_LEN, Block, BlockKernel, MAX_BYTES, MAX_LANES, Vector};
pub(crate) use wide::{Kernel, UNSHIFT_ROWS, Wide, transpose_words};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::Simd;

/// Proof of the instructions that a [`Kernel`] needs, which only x86-64 has.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Simd {}

#[cfg(not(target_arch = "x86_64"))]
impl Simd {
    fn available() -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    fn name(self) -> &'static str {
        match self {}
    }

    pub fn block_lanes(self) -> usize {
        match self {}
    }

    pub fn word_lanes(self) -> usize {
        match self {}
    }

    pub fn at_most_256_bits(self) -> Self {
        self
    }

    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        let _ = kernel;
        match self {}
    }
}
