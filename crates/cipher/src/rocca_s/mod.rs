//! Rocca-S, written once over a vector of AES blocks that holds one message in each lane.
//!
//! | Module | Job |
//! | --- | --- |
//! | `vector` | What the algorithm needs of a vector |
//! | `x86`, `arm`, `portable` | The vectors, and the paths built from them |
//! | `state` | The cipher's steps |
//! | `chunks` | Cutting bytes into padded chunks |
//! | `group` | Taking as many messages as a vector has lanes through those steps |
//! | `pairing` | Finding messages of like length in a burst |
//! | `path` | Choosing among the paths at run time |
//! | `traits` | RustCrypto's interface |
//!
//! Whatever is generic over the vector is `#[inline(always)]`. That is how it comes to be compiled
//! with the instructions that the path's entry point enables.

#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod arm;
mod chunks;
mod group;
mod pairing;
mod path;
mod portable;
mod state;
mod traits;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use group::Job;
pub(crate) use pairing::Pairing;
pub use path::RoccaSPath;
pub use traits::RoccaS;
