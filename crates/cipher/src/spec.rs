//! What the crate has to know about a cipher.

use crate::engine::Engine;

/// What a cipher does for a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Purpose {
    /// Secrecy and integrity, with associated data.
    Authenticated,
    /// NEA: secrecy alone. It has no tag and no associated data, and zeroes the last byte's unused bits.
    Ciphering,
    /// NIA: integrity alone. It has no associated data, and leaves the message as it is.
    Integrity,
    /// CBC or ECB: secrecy alone, on whole blocks. The nonce is the IV, which ECB lacks. There is no
    /// tag and no associated data.
    Unauthenticated,
}

/// What one key may seal, provided that its nonces are counted rather than drawn at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UsageLimit {
    /// The number of messages.
    pub messages: u64,
    /// Their bytes together, associated data included.
    pub bytes: u64,
}

impl UsageLimit {
    /// For a cipher that outlasts 64-bit counters.
    pub(crate) const COUNTERS: Self = Self { messages: u64::MAX, bytes: u64::MAX };
}

/// Expands a key, whose length has been checked.
pub(crate) type Expand = fn(&[u8]) -> Box<dyn Engine>;

pub(crate) struct Spec {
    pub purpose: Purpose,
    /// Ascending.
    pub key_lens: &'static [usize],
    pub nonce_len: usize,
    pub tag_len: usize,
    pub usage_limit: UsageLimit,
    pub fastest: Expand,
    /// To check `fastest` with, on the portable path: a second library where there is one.
    pub reference: Expand,
    /// The text of a vector file.
    pub known_answers: &'static str,
}
