//! The ciphering (NEA) and integrity (NIA) algorithms of 5G, of 3GPP TS 33.501 annex D.
//!
//! | Module | Job |
//! | --- | --- |
//! | `nonce` | COUNT, BEARER and DIRECTION, and the IVs made of them |
//! | `job` | A well-formed operation, and the engine that runs one |
//! | `batch` | Gathering the jobs of a burst that can share the SIMD lanes |
//! | `null`, `snow`, `aes`, `zuc` | Algorithms 0, 1, 2 and 3 |
//! | `cmac_lanes` | NIA2 on sixteen messages at once |
//! | `carryless` | The products that NIA1 and NIA3 are made of |

pub mod aes;
mod batch;
mod carryless;
#[cfg(target_arch = "x86_64")]
mod cmac_lanes;
mod job;
mod nonce;
pub mod null;
pub mod snow;
pub mod zuc;

pub use batch::Batches;
pub use job::{KEY_LEN, MAC_LEN, expand};
pub use nonce::PacketNonce;
