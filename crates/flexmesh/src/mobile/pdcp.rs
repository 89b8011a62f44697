//! Integrity and ciphering together, as in 3GPP TS 38.323, sections 5.8 and 5.9.

use std::{fmt, sync::Arc};

use flexmesh_cipher::Direction;

use super::{Bearer, CipheringKey, IntegrityKey, Length};
use crate::{Buffer, Error, Request, shared_key::SharedKey};

/// The two keys of a PDCP entity. On a card, a request passes through a core for each.
///
/// The MAC-I covers a whole packet and follows it. Then all but the header is ciphered, the MAC-I
/// included. Only a [`Sender`](super::Sender) protects packets, so that COUNT cannot repeat.
#[derive(Clone)]
pub struct PdcpKeys {
    pub(super) ciphering: CipheringKey,
    pair: Arc<SharedKey>,
}

impl PdcpKeys {
    /// Pairs two keys, of any algorithms. Awaited requests run on the runtime of the first.
    pub fn new(ciphering: &CipheringKey, integrity: &IntegrityKey) -> Self {
        Self { ciphering: ciphering.clone(), pair: SharedKey::pair(&integrity.key, &ciphering.key) }
    }

    /// Deciphers all but the first `header_len` bytes, and checks and removes the MAC-I. Nothing is
    /// released unless it is right. Refusing replays is up to the caller.
    pub async fn unprotect(
        &self,
        bearer: Bearer,
        count: u32,
        packet: Buffer,
        header_len: usize,
    ) -> Result<Buffer, Error> {
        self.ciphering.runtime.run(self.unprotect_request(bearer, count, packet, header_len)).await
    }

    /// [`Self::unprotect`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn unprotect_request(
        &self,
        bearer: Bearer,
        count: u32,
        packet: Buffer,
        header_len: usize,
    ) -> Request {
        self.request(Direction::Open, bearer, count, packet, header_len)
    }

    #[inline]
    pub(super) fn request(
        &self,
        direction: Direction,
        bearer: Bearer,
        count: u32,
        packet: Buffer,
        header_len: usize,
    ) -> Request {
        let nonce = bearer.nonce(count, Length::Whole, packet.len());
        Request::new(&self.pair, direction, nonce, &[], packet).with_clear_header(header_len)
    }
}

impl fmt::Debug for PdcpKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "PdcpKeys({}, {})", self.ciphering.key.key.cipher(), self.pair.key.cipher())
    }
}
