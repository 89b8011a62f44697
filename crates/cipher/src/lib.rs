//! Authenticated ciphers behind one interface, with several messages in the SIMD lanes at once.
//!
//! A [`Key`] belongs to a [`Cipher`]. An [`Operation`] seals or opens one message in place, and
//! [`run_all`] runs a burst of them, grouping those that can share the SIMD lanes. The caller
//! chooses nonces, and must never seal twice with the same key and nonce.
//!
//! ```
//! use flexmesh_cipher::{Cipher, Direction, Key, Operation};
//!
//! let key = Key::new(Cipher::RoccaS, &[7; 32])?;
//! let (mut message, mut tag, mut authentic) = (*b"a reading", [0; 32], false);
//! for direction in [Direction::Seal, Direction::Open] {
//!     Operation {
//!         key: &key,
//!         direction,
//!         nonce: &1_u128.to_le_bytes(),
//!         associated: b"a header",
//!         message: &mut message,
//!         tag: &mut tag,
//!         authentic: &mut authentic,
//!     }
//!     .run();
//! }
//! assert!(authentic);
//! assert_eq!(&message, b"a reading");
//! # Ok::<(), flexmesh_cipher::KeyLengthError>(())
//! ```
//!
//! [`RoccaS`] offers Rocca-S through RustCrypto's [`aead`] traits. A [`CpuPath`] names the
//! instructions that the ciphers run on. A [`KnownAnswer`] is a test vector.
//!
//! The NEA and NIA algorithms of 5G have the same interface, with a [`PacketNonce`], but each does only
//! half of the job, as do AES and SM4 in CBC and ECB: see [`Purpose`].

mod aes_kernels;
mod blocks;
mod burst;
mod ciphers;
mod engine;
mod key;
mod keystream;
mod known_answer;
mod mobile;
mod operation;
mod prefetch;
mod rocca_s;
mod simd;
mod snow_3g;
mod snow_v;
mod spec;
mod zuc;

pub use aead;
pub use burst::run_all;
pub use ciphers::{Cipher, MAX_KEY_LEN, MAX_NONCE_LEN, MAX_TAG_LEN};
pub use key::{Key, KeyLengthError};
pub use known_answer::{KnownAnswer, KnownAnswers};
pub use mobile::PacketNonce;
pub use operation::{Direction, Operation};
pub use rocca_s::RoccaS;
pub use simd::CpuPath;
pub use spec::{Purpose, UsageLimit};
