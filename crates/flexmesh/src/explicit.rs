use std::{fmt, sync::Arc};

use flexmesh_cipher::Direction;

use crate::{
    Buffer, Cipher, Error, Purpose, Request, Runtime, SetupError,
    shared_key::{Nonce, SharedKey, load_key},
};

/// A key used as it is, for protocols that dictate key and nonce, such as TLS or IPsec.
///
/// **The caller must never seal twice with one nonce**, which would reveal both messages and allow
/// forgeries, and must keep to [`Cipher::usage_limit`]. A [`Channel`](crate::Channel) does both by
/// itself. A sealed message is the ciphertext and then the tag.
///
/// Await its requests with [`Runtime::run`], or submit them to a [`Queue`](crate::Queue).
#[derive(Clone)]
pub struct ExplicitKey(Arc<SharedKey>);

impl Runtime {
    /// Loads a key of exactly [`Cipher::key_len`] bytes, to be used with the caller's own nonces.
    pub fn explicit_key(&self, cipher: Cipher, key: &[u8]) -> Result<ExplicitKey, SetupError> {
        Ok(ExplicitKey(SharedKey::new(self, load_key(cipher, Purpose::Authenticated, key)?, None)))
    }
}

impl ExplicitKey {
    /// A request to seal `message` with a nonce that the caller vouches has not been used.
    #[inline(always)]
    pub fn seal_with_explicit_nonce(
        &self,
        nonce: &[u8],
        message: Buffer,
        associated: &[u8],
    ) -> Request {
        let nonce = padded_nonce(self.0.key.cipher(), nonce);
        Request::new(&self.0, Direction::Seal, nonce, associated, message)
    }

    /// A request to open a ciphertext followed by its tag.
    #[inline(always)]
    pub fn open_with_explicit_nonce(
        &self,
        nonce: &[u8],
        sealed: Buffer,
        associated: &[u8],
    ) -> Request {
        let nonce = padded_nonce(self.0.key.cipher(), nonce);
        Request::new(&self.0, Direction::Open, nonce, associated, sealed)
    }
}

#[inline(always)]
pub(crate) fn padded_nonce(cipher: Cipher, nonce: &[u8]) -> Result<Nonce, Error> {
    if nonce.len() != cipher.nonce_len() {
        return Err(Error::NonceLength);
    }
    let mut padded = Nonce::default();
    padded[..nonce.len()].copy_from_slice(nonce);
    Ok(padded)
}

impl fmt::Debug for ExplicitKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ExplicitKey({})", self.0.key.cipher())
    }
}
