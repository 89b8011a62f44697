//! The ciphering (NEA) and integrity (NIA) algorithms of 5G, and their use in PDCP.
//!
//! ```
#![doc = include_str!("../../examples/pdcp.rs")]
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Cipher or decipher a string of bits | [`CipheringKey`] |
//! | Append or check its MAC | [`IntegrityKey`] |
//! | Do both to a PDCP packet, as one request | [`PdcpKeys`] |
//! | Send with a COUNT that can neither repeat nor wrap | [`Sender`] |
//!
//! Each operation can be awaited, or made as a [`Request`](crate::Request) for a
//! [`Queue`](crate::Queue). No algorithm is a default or a fallback: [`Cipher::Nea0`](crate::Cipher::Nea0)
//! and [`Cipher::Nia0`](crate::Cipher::Nia0), which protect nothing, run only where they are named.

mod inputs;
mod keys;
mod pdcp;
mod sender;

pub use inputs::{Bearer, Length, Link};
pub use keys::{CipheringKey, IntegrityKey};
pub use pdcp::PdcpKeys;
pub use sender::Sender;
