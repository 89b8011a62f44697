//! Keys, as the requests that use them share them.

use std::{
    hint::black_box,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use flexmesh_cipher::{Key, MAX_NONCE_LEN};
use flexmesh_types::{FlowId, Picos};

use crate::{Cipher, Purpose, Runtime, SetupError, cost::Cost, tenant::Tenant};

/// Padded with zeros past the cipher's length.
pub(crate) type Nonce = [u8; MAX_NONCE_LEN];

/// A key as requests share it. The alignment keeps what workers read off the cache lines of the
/// reference count, which submitters write.
#[repr(C, align(128))]
pub(crate) struct SharedKey {
    pub key: Key,
    /// For a PDCP pair, the key of its NEA. `key` is then that of its NIA.
    pub ciphering: Option<Arc<SharedKey>>,
    pub cost: Cost,
    pub break_even: Picos,
    pub flow: FlowId,
    /// For a channel, the nonce of message 0.
    first_nonce: Option<Nonce>,
    /// Last, as the others fill the two cache lines that every request reads.
    pub tenant: Option<Tenant>,
}

impl SharedKey {
    pub fn new(runtime: &Runtime, key: Key, first_nonce: Option<Nonce>) -> Arc<Self> {
        Self::with(runtime.tenant.as_deref().copied(), key, None, first_nonce)
    }

    pub fn pair(integrity: &Self, ciphering: &Arc<Self>) -> Arc<Self> {
        let key = Key::new(integrity.key.cipher(), integrity.key.expose());
        Self::with(
            integrity.tenant,
            key.expect("it is the copy of a key"),
            Some(ciphering.clone()),
            None,
        )
    }

    fn with(
        tenant: Option<Tenant>,
        key: Key,
        ciphering: Option<Arc<Self>>,
        first_nonce: Option<Nonce>,
    ) -> Arc<Self> {
        // The upper half, so that they do not meet the small numbers that callers choose.
        static NEXT_FLOW: AtomicU64 = AtomicU64::new(1 << 63);
        let flow = FlowId(NEXT_FLOW.fetch_add(1, Ordering::Relaxed));
        let cost = ciphering.iter().map(|other| other.cost).fold(Cost::of(key.cipher()), Cost::and);
        Arc::new(Self {
            cost,
            break_even: cost.break_even(),
            key,
            ciphering,
            first_nonce,
            flow,
            tenant,
        })
    }

    /// Reads each cache line that a request needs. An atomic update would otherwise wait for them in turn.
    #[inline]
    pub fn touch(self: &Arc<Self>) {
        black_box((Arc::strong_count(self), self.cost, self.first_nonce.is_some()));
    }

    /// The nonce of a channel's message number `sequence`.
    #[inline]
    pub fn counted_nonce(&self, sequence: u64) -> Nonce {
        let mut nonce = self.first_nonce.unwrap_or_default();
        let counted = leading_word(&nonce) ^ sequence;
        nonce[..8].copy_from_slice(&counted.to_be_bytes());
        nonce
    }

    /// The inverse, if this is a channel's key.
    #[inline]
    pub fn sequence_of(&self, nonce: &Nonce) -> Option<u64> {
        Some(leading_word(self.first_nonce.as_ref()?) ^ leading_word(nonce))
    }
}

pub(crate) fn require(cipher: Cipher, wanted: Purpose) -> Result<(), SetupError> {
    if cipher.purpose() == wanted {
        Ok(())
    } else {
        Err(SetupError::WrongPurpose { cipher, wanted })
    }
}

pub(crate) fn load_key(cipher: Cipher, wanted: Purpose, key: &[u8]) -> Result<Key, SetupError> {
    require(cipher, wanted)?;
    Key::new(cipher, key).map_err(|_| SetupError::KeyLength { cipher, given: key.len() })
}

impl AsRef<[u8]> for SharedKey {
    fn as_ref(&self) -> &[u8] {
        self.key.expose()
    }
}

#[inline]
fn leading_word(nonce: &Nonce) -> u64 {
    u64::from_be_bytes(nonce.as_chunks().0[0])
}
