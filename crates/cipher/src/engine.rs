//! The interface of an expanded key, and adapters for the libraries that serve several ciphers.

use aead::{AeadInOut, KeyInit};
use ring::aead::{Aad, Algorithm, LessSafeKey, Nonce, Tag, UnboundKey};

use crate::MAX_KEY_LEN;

/// The tag was wrong, or the cipher does not take inputs of these lengths.
pub(crate) struct Refused;

/// Any library's error is a refusal: they withhold the reason on purpose.
pub(crate) fn refused<E>(_: E) -> Refused {
    Refused
}

pub(crate) type Outcome = Result<(), Refused>;

/// An expanded key, which wipes itself on drop.
///
/// The nonce and tag have the cipher's lengths. After a refusal the caller zeroes the message.
pub(crate) trait Engine: Send + Sync {
    fn seal(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome;

    /// Compares the tag in constant time.
    fn open(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome;
}

/// A cipher of the `ring` crate.
pub(crate) struct Ring(LessSafeKey);

impl Ring {
    pub fn expand(algorithm: &'static Algorithm, key: &[u8]) -> Box<dyn Engine> {
        Box::new(Self(Self::schedule(algorithm, key)))
    }

    fn schedule(algorithm: &'static Algorithm, key: &[u8]) -> LessSafeKey {
        LessSafeKey::new(UnboundKey::new(algorithm, key).expect("the key's length was checked"))
    }
}

/// `ring` wipes nothing, but it keeps the whole schedule inline, where that of another key for the
/// same cipher overwrites it.
impl Drop for Ring {
    fn drop(&mut self) {
        let algorithm = self.0.algorithm();
        self.0 = Self::schedule(algorithm, &[0; MAX_KEY_LEN][..algorithm.key_len()]);
        zeroize::optimization_barrier(&self.0);
    }
}

impl Engine for Ring {
    fn seal(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let nonce = Nonce::try_assume_unique_for_key(nonce).map_err(refused)?;
        let sealed = self.0.seal_in_place_separate_tag(nonce, Aad::from(associated), message);
        tag.copy_from_slice(sealed.map_err(refused)?.as_ref());
        Ok(())
    }

    fn open(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome {
        let nonce = Nonce::try_assume_unique_for_key(nonce).map_err(refused)?;
        let (associated, tag) = (Aad::from(associated), Tag::try_from(tag).map_err(refused)?);
        let opened = self.0.open_in_place_separate_tag(nonce, associated, tag, message, 0..);
        opened.map(drop).map_err(refused)
    }
}

/// A cipher with RustCrypto's traits. Their crates wipe keys only with the `zeroize` feature.
pub(crate) struct RustCrypto<A>(pub A);

impl<A: AeadInOut + KeyInit + Send + Sync + 'static> RustCrypto<A> {
    pub fn expand(key: &[u8]) -> Box<dyn Engine> {
        Box::new(Self(A::new_from_slice(key).expect("the key's length was checked")))
    }
}

impl<A: AeadInOut + Send + Sync> Engine for RustCrypto<A> {
    fn seal(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let nonce = nonce.try_into().map_err(refused)?;
        let sealed = self.0.encrypt_inout_detached(nonce, associated, message.into());
        tag.copy_from_slice(&sealed.map_err(refused)?);
        Ok(())
    }

    fn open(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome {
        let (nonce, tag) = (nonce.try_into().map_err(refused)?, tag.try_into().map_err(refused)?);
        self.0.decrypt_inout_detached(nonce, associated, message.into(), tag).map_err(refused)
    }
}
