//! A request as the driver sees it.

use std::sync::Arc;

use crate::interface::{CoreCipher, Status};

/// A request that the driver holds until it has ended.
pub trait Task {
    /// The bytes of a key, at most 32. The card keeps a key until the last `Arc` of it has gone.
    type Key: AsRef<[u8]>;

    /// What is to be done. It must be the same each time.
    fn parts(&mut self) -> Parts<'_, Self::Key>;
}

/// One message to seal or open in place.
///
/// The card never sees this memory. `message` and `tag` change only if the request succeeds.
pub struct Parts<'a, K> {
    /// The cipher.
    pub cipher: CoreCipher,
    /// Which of that core's algorithms.
    pub variant: u8,
    /// The key.
    pub key: &'a Arc<K>,
    /// Whether to open rather than seal.
    pub opens: bool,
    /// At most 32 bytes.
    pub nonce: &'a [u8],
    /// Data that the tag covers but that stays in the clear.
    pub associated: &'a [u8],
    /// The input, which the output replaces.
    pub message: &'a mut [u8],
    /// How many low bits of its last byte do not count, up to 7.
    pub unused_bits: u8,
    /// Whether the algorithm only reads it, so that nothing is copied back.
    pub keeps_message: bool,
    /// At most 32 bytes: written by a seal, only read by an open.
    pub tag: &'a mut [u8],
}

/// How a task ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    /// The slot that it was given to, by the host or by the card.
    pub slot: Option<u8>,
    /// What the card said, or `None` if the card failed first.
    pub status: Option<Status>,
}
