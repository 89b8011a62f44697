//! The ciphering (NEA) and integrity (NIA) algorithms of 5G, of 3GPP TS 33.501 annex D.
//!
//! | Module | Job |
//! | --- | --- |
//! | `nonce` | COUNT, BEARER and DIRECTION, and the IVs made of them |
//! | `job` | A well-formed operation, and the engine that runs one |
//! | `batch` | Gathering the jobs of a burst that can share the SIMD lanes |
//! | `null` | NEA0 and NIA0 |
//! | `stream`, `snow`, `zuc` | NEA1 and NEA3; NIA1; NIA3 |
//! | `aes` | NEA2 and NIA2, with `ctr_vaes` and `cmac_lanes` on x86-64 |
//! | `carryless` | The products that NIA1 and NIA3 are made of |

pub mod aes;
mod batch;
mod carryless;
#[cfg(target_arch = "x86_64")]
mod cmac_lanes;
#[cfg(target_arch = "x86_64")]
mod ctr_vaes;
mod job;
mod nonce;
pub mod null;
pub mod snow;
pub mod stream;
pub mod zuc;

pub use batch::Batches;
pub use job::{KEY_LEN, MAC_LEN, expand};
pub use nonce::PacketNonce;
