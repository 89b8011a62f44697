//! The interface of an expanded key, and adapters for the libraries that serve several ciphers.

use std::any::Any;

use aead::{AeadInOut, KeyInit};
use ring::aead::{Aad, Algorithm, LessSafeKey, Nonce, Tag, UnboundKey};
use zeroize::Zeroize;

use crate::{CpuPath, prefetch::Extent};

/// The tag was wrong, or the cipher does not take inputs of these lengths.
pub(crate) struct Refused;

/// Any library's error is a refusal: they withhold the reason on purpose.
pub(crate) fn refused<E>(_: E) -> Refused {
    Refused
}

pub(crate) type Outcome = Result<(), Refused>;

/// A key, nonce or tag as an array or the like, once its length has been checked.
#[inline(always)]
pub(crate) fn fitted<S, T: TryFrom<S>>(bytes: S) -> T {
    T::try_from(bytes).unwrap_or_else(|_| unreachable!("the length was checked"))
}

/// What an engine only reads.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub path: CpuPath,
    pub nonce: &'a [u8],
    pub associated: &'a [u8],
}

/// An expanded key, which wipes itself on drop.
///
/// The nonce and tag have the cipher's lengths. After a refusal the caller zeroes the message.
pub(crate) trait Engine: Any + Send + Sync {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome;

    /// Compares the tag in constant time.
    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome;

    /// The memory that an operation reads.
    fn extent(&self) -> Extent {
        Extent::of(self)
    }
}

/// A cipher of the `ring` crate, which keeps the whole key schedule inline and never wipes it.
///
/// The one schedule sits in a vector, because safe code can wipe a vector's memory once it is empty.
pub(crate) struct Ring(Vec<LessSafeKey>);

impl Ring {
    pub fn expand(algorithm: &'static Algorithm, key: &[u8]) -> Box<dyn Engine> {
        let key = UnboundKey::new(algorithm, key).expect("the key's length was checked");
        Box::new(Self(vec![LessSafeKey::new(key)]))
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        self.0.clear();
        self.0.spare_capacity_mut().zeroize();
    }
}

impl Engine for Ring {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let nonce = Nonce::try_assume_unique_for_key(input.nonce).map_err(refused)?;
        let sealed =
            self.0[0].seal_in_place_separate_tag(nonce, Aad::from(input.associated), message);
        tag.copy_from_slice(sealed.map_err(refused)?.as_ref());
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        let nonce = Nonce::try_assume_unique_for_key(input.nonce).map_err(refused)?;
        let (associated, tag) = (Aad::from(input.associated), Tag::try_from(tag).map_err(refused)?);
        let opened = self.0[0].open_in_place_separate_tag(nonce, associated, tag, message, 0..);
        opened.map(drop).map_err(refused)
    }

    fn extent(&self) -> Extent {
        Extent::of(&self.0[0])
    }
}

/// A cipher with RustCrypto's traits. Their crates wipe keys only with the `zeroize` feature.
pub(crate) struct RustCrypto<A>(pub A);

impl<A: AeadInOut + KeyInit + Send + Sync + 'static> RustCrypto<A> {
    pub fn expand(key: &[u8]) -> Box<dyn Engine> {
        Box::new(Self(A::new_from_slice(key).expect("the key's length was checked")))
    }
}

impl<A: AeadInOut + Send + Sync + 'static> Engine for RustCrypto<A> {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let nonce = fitted(input.nonce);
        let sealed = self.0.encrypt_inout_detached(nonce, input.associated, message.into());
        tag.copy_from_slice(&sealed.map_err(refused)?);
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        let (nonce, tag) = (fitted(input.nonce), fitted(tag));
        self.0.decrypt_inout_detached(nonce, input.associated, message.into(), tag).map_err(refused)
    }
}
