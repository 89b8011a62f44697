//! The ciphering (NEA) and integrity (NIA) algorithms of 5G, of 3GPP TS 33.501 annex D.
//!
//! | Module | Job |
//! | --- | --- |
//! | `nonce` | COUNT, BEARER and DIRECTION, and the IVs made of them |
//! | `job` | A well-formed operation, and the engine that runs one |
//! | `null` | NEA0 and NIA0 |
//! | `stream` | Dealing messages to keystreams, for the next three |
//! | `nea`, `nia1`, `nia3` | NEA1 and NEA3; NIA1; NIA3 |
//! | `aes` | NEA2 and NIA2, with the kernels of `cmac` |

pub mod aes;
mod cmac;
mod job;
mod nea;
mod nia1;
mod nia3;
mod nonce;
pub mod null;
pub mod stream;

pub use job::{Job, KEY_LEN, MAC_LEN, expand};
pub use nea::Nea;
pub use nia1::Nia1;
pub use nia3::Nia3;
pub use nonce::PacketNonce;
