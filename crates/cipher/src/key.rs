//! A key, ready for use.

use std::{any::Any, fmt};

use zeroize::Zeroizing;

use crate::{Cipher, MAX_KEY_LEN, engine::Engine, prefetch::Extent};

/// A key of the wrong length for its cipher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cipher} takes a key of {} bytes, not {given}", in_words(cipher.key_lens()))]
pub struct KeyLengthError {
    /// The cipher that was asked for.
    pub cipher: Cipher,
    /// The length of the key, in bytes.
    pub given: usize,
}

fn in_words(lens: &[usize]) -> String {
    let (last, others) = lens.split_last().expect("a cipher has a key");
    let others = Vec::from_iter(others.iter().map(usize::to_string)).join(", ");
    if others.is_empty() { last.to_string() } else { format!("{others} or {last}") }
}

/// A key for one cipher, expanded once and wiped on drop. Any number of threads may share it.
pub struct Key {
    cipher: Cipher,
    /// On the heap, so that moving the key leaves no copy behind.
    padded: Box<Zeroizing<[u8; MAX_KEY_LEN]>>,
    len: u8,
    engine: Box<dyn Engine>,
    expanded: Extent,
}

impl Key {
    /// Expands `bytes`, of one of the [`Cipher::key_lens`]. Wiping them is up to the caller.
    pub fn new(cipher: Cipher, bytes: &[u8]) -> Result<Self, KeyLengthError> {
        if !cipher.key_lens().contains(&bytes.len()) {
            return Err(KeyLengthError { cipher, given: bytes.len() });
        }
        let mut padded = Box::new(Zeroizing::new([0; MAX_KEY_LEN]));
        padded[..bytes.len()].copy_from_slice(bytes);
        let engine = (cipher.spec().fastest)(bytes);
        // Bursts of Rocca-S take the key as it is.
        let expanded =
            if cipher == Cipher::RoccaS { Extent::of(&*padded) } else { engine.extent() };
        Ok(Self { cipher, padded, len: bytes.len() as u8, engine, expanded })
    }

    /// The cipher that this key is for.
    #[inline]
    pub fn cipher(&self) -> Cipher {
        self.cipher
    }

    /// The secret itself, for loading into hardware.
    #[inline]
    pub fn expose(&self) -> &[u8] {
        &self.padded[..self.len.into()]
    }

    /// Starts to bring it into the cache. Among thousands of keys, do that for a whole burst first.
    #[inline]
    pub fn prefetch(&self) {
        self.expanded.prefetch();
    }

    /// The secret of a cipher whose keys have `N` bytes.
    #[inline]
    pub(crate) fn bytes<const N: usize>(&self) -> &[u8; N] {
        self.padded.first_chunk().expect("no key is longer")
    }

    #[inline]
    pub(crate) fn engine(&self) -> &dyn Engine {
        &*self.engine
    }

    #[inline]
    pub(crate) fn engine_as<E: Engine>(&self) -> Option<&E> {
        (self.engine() as &dyn Any).downcast_ref()
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Key").field("cipher", &self.cipher).finish_non_exhaustive()
    }
}
