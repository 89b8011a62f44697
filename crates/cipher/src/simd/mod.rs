//! The vectors that the ciphers are written over, and the choice among them at run time.
//!
//! | Module | Job |
//! | --- | --- |
//! | `path` | Which instructions this CPU has |
//! | `vector` | A vector of AES blocks, which every path has |
//! | `wide` | What x86-64 can do besides |
//! | `x86`, `arm`, `portable` | The vectors |
//! | `absent` | What stands for `x86` elsewhere |
//!
//! Whatever is generic over a vector is `#[inline(always)]`, and loops where it could `map`. That
//! is how it comes to be compiled with the instructions that the path's entry point enables.

#[cfg(not(target_arch = "x86_64"))]
mod absent;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod arm;
mod path;
mod portable;
mod vector;
mod wide;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use absent::Simd;
pub use path::CpuPath;
pub(crate) use vector::{BLOCK_LEN, Block, BlockKernel, MAX_BYTES, MAX_LANES, Vector};
pub(crate) use wide::{Kernel, UNSHIFT_ROWS, Wide, transpose_words};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::Simd;
