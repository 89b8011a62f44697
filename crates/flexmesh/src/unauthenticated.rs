//! AES and SM4 in CBC and ECB, for protocols and stored data that dictate them.
//!
//! **These give no integrity.** Decrypting an altered message succeeds and gives altered plaintext,
//! and ECB also shows which blocks are equal. Where you have the choice, use a
//! [`Channel`](crate::Channel).
//!
//! ```
//! use flexmesh::{Cipher, Runtime};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let runtime = Runtime::new()?;
//! let key = runtime.unauthenticated_key(Cipher::AesCbc, &[7; 32])?;
//! let iv = [9; 16]; // draw a new one at random for each message
//! let encrypted = key.encrypt(&iv, runtime.buffer(b"sixteen bytes...")).await?;
//! assert_eq!(&key.decrypt(&iv, encrypted).await?[..], b"sixteen bytes...");
//! # Ok(())
//! # }
//! ```

use std::{fmt, sync::Arc};

use flexmesh_cipher::Direction;

use crate::{
    Buffer, Cipher, Error, Purpose, Request, Runtime, SetupError,
    explicit::padded_nonce,
    shared_key::{SharedKey, load_key},
};

/// A key of AES or SM4 in CBC or ECB. It gives secrecy but no integrity.
///
/// A message is whole blocks of 16 bytes, so padding is up to the caller. In CBC the IV has 16 bytes,
/// **which nobody must be able to predict**. In ECB it is empty.
#[derive(Clone)]
pub struct UnauthenticatedKey {
    runtime: Runtime,
    key: Arc<SharedKey>,
}

impl Runtime {
    /// Loads a key of 16, 24 or 32 bytes for [`Cipher::AesCbc`] or [`Cipher::AesEcb`], or one of 16
    /// for [`Cipher::Sm4Cbc`] or [`Cipher::Sm4Ecb`].
    pub fn unauthenticated_key(
        &self,
        cipher: Cipher,
        key: &[u8],
    ) -> Result<UnauthenticatedKey, SetupError> {
        let key = SharedKey::new(self, load_key(cipher, Purpose::Unauthenticated, key)?, None);
        Ok(UnauthenticatedKey { runtime: self.clone(), key })
    }
}

impl UnauthenticatedKey {
    /// Encrypts `message` in place.
    pub async fn encrypt(&self, iv: &[u8], message: Buffer) -> Result<Buffer, Error> {
        self.runtime.run(self.encrypt_request(iv, message)).await
    }

    /// Undoes [`Self::encrypt`]. It cannot tell whether the message was altered.
    pub async fn decrypt(&self, iv: &[u8], message: Buffer) -> Result<Buffer, Error> {
        self.runtime.run(self.decrypt_request(iv, message)).await
    }

    /// [`Self::encrypt`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn encrypt_request(&self, iv: &[u8], message: Buffer) -> Request {
        self.request(Direction::Seal, iv, message)
    }

    /// [`Self::decrypt`] as a request for a [`Queue`](crate::Queue).
    #[inline]
    pub fn decrypt_request(&self, iv: &[u8], message: Buffer) -> Request {
        self.request(Direction::Open, iv, message)
    }

    #[inline]
    fn request(&self, direction: Direction, iv: &[u8], message: Buffer) -> Request {
        let cipher = self.key.key.cipher();
        let iv = if message.len().is_multiple_of(cipher.block_len()) {
            padded_nonce(cipher, iv)
        } else {
            Err(Error::PartialBlock)
        };
        Request::new(&self.key, direction, iv, &[], message)
    }
}

impl fmt::Debug for UnauthenticatedKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UnauthenticatedKey({})", self.key.key.cipher())
    }
}
