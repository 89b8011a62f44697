//! Ciphering and integrity, each on its own.

use std::{fmt, sync::Arc};

use flexmesh_cipher::Direction;

use super::{Bearer, Length, sender::Counts};
use crate::{
    Buffer, Cipher, Error, Purpose, Request, Runtime, SetupError,
    shared_key::{SharedKey, load_key},
};

/// A key of one NEA. It gives secrecy but no integrity.
///
/// **The caller must never cipher twice with one bearer and COUNT**, which would reveal both
/// messages. A [`Sender`](super::Sender) sees to that.
#[derive(Clone)]
pub struct CipheringKey {
    pub(super) runtime: Runtime,
    pub(super) key: Arc<SharedKey>,
    pub(super) counts: Arc<Counts>,
}

/// A key of one NIA. It gives integrity but no secrecy.
#[derive(Clone)]
pub struct IntegrityKey {
    runtime: Runtime,
    pub(super) key: Arc<SharedKey>,
}

impl Runtime {
    /// Loads a key of 16 bytes for one of [`Cipher::Nea0`] to [`Cipher::Nea3`].
    pub fn ciphering_key(&self, cipher: Cipher, key: &[u8]) -> Result<CipheringKey, SetupError> {
        let key = SharedKey::new(self, load_key(cipher, Purpose::Ciphering, key)?, None);
        Ok(CipheringKey { runtime: self.clone(), key, counts: Arc::default() })
    }

    /// Loads a key of 16 bytes for one of [`Cipher::Nia0`] to [`Cipher::Nia3`].
    pub fn integrity_key(&self, cipher: Cipher, key: &[u8]) -> Result<IntegrityKey, SetupError> {
        let key = SharedKey::new(self, load_key(cipher, Purpose::Integrity, key)?, None);
        Ok(IntegrityKey { runtime: self.clone(), key })
    }
}

impl CipheringKey {
    /// Ciphers `message`. The bits of its last byte beyond `length` come back as zeros.
    pub async fn cipher(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Result<Buffer, Error> {
        self.runtime.run(self.cipher_request(bearer, count, message, length)).await
    }

    /// Undoes [`Self::cipher`]. It cannot tell whether the message was altered.
    pub async fn decipher(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Result<Buffer, Error> {
        self.runtime.run(self.decipher_request(bearer, count, message, length)).await
    }

    /// [`Self::cipher`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn cipher_request(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Request {
        let nonce = bearer.nonce(count, length, message.len());
        Request::new(&self.key, Direction::Seal, nonce, &[], message)
    }

    /// [`Self::decipher`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn decipher_request(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Request {
        let nonce = bearer.nonce(count, length, message.len());
        Request::new(&self.key, Direction::Open, nonce, &[], message)
    }
}

impl IntegrityKey {
    /// Appends the 4-byte MAC of `message`, after its last byte.
    pub async fn sign(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Result<Buffer, Error> {
        self.runtime.run(self.sign_request(bearer, count, message, length)).await
    }

    /// Checks and removes the MAC. `length` is that of the message without it.
    ///
    /// Under [`Cipher::Nia0`] any MAC passes, as TS 33.501 requires.
    pub async fn verify(
        &self,
        bearer: Bearer,
        count: u32,
        signed: Buffer,
        length: Length,
    ) -> Result<Buffer, Error> {
        self.runtime.run(self.verify_request(bearer, count, signed, length)).await
    }

    /// [`Self::sign`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn sign_request(
        &self,
        bearer: Bearer,
        count: u32,
        message: Buffer,
        length: Length,
    ) -> Request {
        let nonce = bearer.nonce(count, length, message.len());
        Request::new(&self.key, Direction::Seal, nonce, &[], message)
    }

    /// [`Self::verify`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn verify_request(
        &self,
        bearer: Bearer,
        count: u32,
        signed: Buffer,
        length: Length,
    ) -> Request {
        let len = signed.len().saturating_sub(self.key.key.cipher().tag_len());
        Request::new(&self.key, Direction::Open, bearer.nonce(count, length, len), &[], signed)
    }
}

impl fmt::Debug for CipheringKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CipheringKey({})", self.key.key.cipher())
    }
}

impl fmt::Debug for IntegrityKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "IntegrityKey({})", self.key.key.cipher())
    }
}
