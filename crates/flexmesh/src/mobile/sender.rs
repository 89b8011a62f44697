//! Sending with a COUNT that can neither repeat nor wrap.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use flexmesh_cipher::Direction;

use super::{Bearer, CipheringKey, Length, PdcpKeys};
use crate::{Buffer, Error, Request};

/// For each bearer of a ciphering key, the least COUNT that may still be sent.
pub(super) struct Counts([AtomicU64; Bearer::COUNT]);

impl Default for Counts {
    fn default() -> Self {
        Self([const { AtomicU64::new(0) }; _])
    }
}

/// The sending side of one bearer, under a [`CipheringKey`] or [`PdcpKeys`].
///
/// The caller gives each COUNT, since its low bits go in the packet's header. One that is not above
/// all earlier ones fails with [`Error::CountReused`], and any after 2^32 - 1 with
/// [`Error::CountExhausted`]. A request uses up its COUNT when it is made.
///
/// The record belongs to the [`CipheringKey`] and its clones, so all their senders for a bearer share
/// it. Loading the same key bytes again starts a new record.
#[derive(Clone)]
pub struct Sender<K> {
    keys: K,
    bearer: Bearer,
    counts: Arc<Counts>,
}

impl CipheringKey {
    /// A sender for a bearer without integrity protection.
    pub fn sender(&self, bearer: Bearer) -> Sender<Self> {
        Sender { keys: self.clone(), bearer, counts: self.counts.clone() }
    }
}

impl PdcpKeys {
    /// A sender for a bearer with integrity protection.
    pub fn sender(&self, bearer: Bearer) -> Sender<Self> {
        Sender { keys: self.clone(), bearer, counts: self.ciphering.counts.clone() }
    }
}

impl<K> Sender<K> {
    /// The least COUNT that may be sent, or `None` once the bearer needs a new key.
    pub fn next_count(&self) -> Option<u32> {
        self.counts.0[self.bearer.index()].load(Relaxed).try_into().ok()
    }

    #[inline]
    fn claim(&self, count: u32, mut request: Request) -> Request {
        let least = self.counts.0[self.bearer.index()].fetch_max(u64::from(count) + 1, Relaxed);
        match u32::try_from(least) {
            Ok(least) if count >= least => {}
            Ok(_) => request.refuse(Error::CountReused),
            Err(_) => request.refuse(Error::CountExhausted),
        }
        request
    }
}

impl Sender<CipheringKey> {
    /// As [`CipheringKey::cipher`], if `count` is fresh.
    pub async fn cipher(
        &self,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Result<Buffer, Error> {
        self.keys.runtime.run(self.cipher_request(count, message, length)).await
    }

    /// [`Self::cipher`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn cipher_request(&self, count: u32, message: Buffer, length: Length) -> Request {
        self.claim(count, self.keys.cipher_request(self.bearer, count, message, length))
    }
}

impl Sender<PdcpKeys> {
    /// Appends the MAC-I of `packet`, then ciphers all but its first `header_len` bytes: the PDCP
    /// header, and the SDAP header if there is one.
    pub async fn protect(
        &self,
        count: u32,
        packet: Buffer,
        header_len: usize,
    ) -> Result<Buffer, Error> {
        self.keys.ciphering.runtime.run(self.protect_request(count, packet, header_len)).await
    }

    /// [`Self::protect`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn protect_request(&self, count: u32, packet: Buffer, header_len: usize) -> Request {
        self.claim(
            count,
            self.keys.request(Direction::Seal, self.bearer, count, packet, header_len),
        )
    }
}

impl<K: fmt::Debug> fmt::Debug for Sender<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sender({:?}, {:?})", self.keys, self.bearer)
    }
}
