use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use flexmesh_cipher::{Direction, Key, MAX_NONCE_LEN, Operation};
use flexmesh_types::{Bytes, FlowId, Nanos, Picos};

use crate::{Buffer, Error, cost::Cost, engine::PortId};

/// Padded with zeros past the cipher's length.
pub(crate) type Nonce = [u8; MAX_NONCE_LEN];

/// A key as requests share it. The alignment keeps what workers read off the cache lines of the
/// reference count, which submitters write.
#[repr(align(128))]
pub(crate) struct SharedKey {
    pub key: Key,
    /// For a channel, the nonce of message 0.
    first_nonce: Option<Nonce>,
    cost: Cost,
    flow: FlowId,
}

impl SharedKey {
    pub fn new(key: Key, first_nonce: Option<Nonce>) -> Arc<Self> {
        // The upper half, so that they do not meet the small numbers that callers choose.
        static NEXT_FLOW: AtomicU64 = AtomicU64::new(1 << 63);
        let flow = FlowId(NEXT_FLOW.fetch_add(1, Ordering::Relaxed));
        Arc::new(Self { cost: Cost::of(key.cipher()), key, first_nonce, flow })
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
    fn sequence_of(&self, nonce: &Nonce) -> Option<u64> {
        Some(leading_word(self.first_nonce.as_ref()?) ^ leading_word(nonce))
    }
}

#[inline]
fn leading_word(nonce: &Nonce) -> u64 {
    u64::from_be_bytes(nonce.as_chunks().0[0])
}

/// What a queue writes on a request that it accepts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    pub submitted: Nanos,
    pub port: PortId,
    /// Its place among the queue's requests, modulo 2^32.
    pub number: u32,
}

/// One message to seal or open, for a [`Queue`](crate::Queue).
///
/// Making one never fails. If it cannot be served, its [`Completion`] has the error.
#[must_use = "a request does nothing until it is submitted"]
pub struct Request {
    /// The associated data, then the message, then the tag.
    buffer: Buffer,
    key: Arc<SharedKey>,
    nonce: Nonce,
    pub(crate) stamp: Stamp,
    token: u64,
    pub(crate) flow: FlowId,
    associated_len: u32,
    direction: Direction,
    refusal: Option<Error>,
    authentic: bool,
}

// It is moved, never shared, so it ends exactly once. Past this size each move is a call to `memcpy`.
const _: () = assert!(size_of::<Request>() <= 128);

/// The outcome of a [`Request`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Completion {
    /// What [`Request::with_token`] was given, or 0.
    pub token: u64,
    /// The sealed or opened message.
    pub result: Result<Buffer, Error>,
    /// Where and when it ran.
    pub service: Service,
}

/// Where and when a batch of requests ran, by [`Runtime::now`](crate::Runtime::now).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Service {
    /// The core's place in the list, or `None` for the submitter's own thread.
    pub core: Option<u16>,
    /// When the batch began.
    pub start: Nanos,
    /// When its results were ready.
    pub finish: Nanos,
}

impl Request {
    /// The most bytes of message and associated data together.
    pub const MAX_LEN: usize = 1 << 30;

    /// Attaches a number of the caller's, which comes back in the [`Completion`].
    #[inline]
    pub fn with_token(mut self, token: u64) -> Self {
        self.token = token;
        self
    }

    /// Sets the flow that ordering and rank functions see. By default each key is one flow.
    #[inline]
    pub fn in_flow(mut self, flow: FlowId) -> Self {
        self.flow = flow;
        self
    }

    /// `buffer` is the plaintext to seal, or the ciphertext and the tag to open.
    #[inline(always)]
    pub(crate) fn new(
        key: &Arc<SharedKey>,
        direction: Direction,
        nonce: Result<Nonce, Error>,
        associated: &[u8],
        mut buffer: Buffer,
    ) -> Self {
        let tag_len = key.key.cipher().tag_len();
        if direction == Direction::Seal {
            buffer.resize(buffer.len() + tag_len);
        }
        let refusal = match buffer.len().checked_sub(tag_len) {
            None => Some(Error::NotAuthentic),
            Some(len) if len + associated.len() > Self::MAX_LEN => Some(Error::TooLong),
            Some(_) => nonce.err(),
        };
        let associated = if refusal.is_none() { associated } else { &[] };
        if !associated.is_empty() {
            buffer.prepend(associated);
        }
        Self {
            buffer,
            key: key.clone(),
            nonce: nonce.unwrap_or_default(),
            stamp: Stamp::default(),
            token: 0,
            flow: key.flow,
            associated_len: associated.len() as u32,
            direction,
            refusal,
            authentic: false,
        }
    }

    /// The length of the plaintext.
    #[inline]
    pub(crate) fn size(&self) -> Bytes {
        let around = self.associated_len as usize + self.key.key.cipher().tag_len();
        Bytes(self.buffer.len().saturating_sub(around) as u64)
    }

    /// About how long a CPU takes over it.
    #[inline]
    pub(crate) fn work(&self) -> Picos {
        self.key.cost.for_bytes(self.buffer.len())
    }

    pub(crate) fn refuse(&mut self, error: Error) {
        self.refusal.get_or_insert(error);
    }

    #[inline]
    pub(crate) fn succeeded(&self) -> bool {
        self.refusal.is_none() && self.authentic
    }

    /// What a core has to do, unless the request has been refused.
    #[inline]
    pub(crate) fn operation(&mut self) -> Option<Operation<'_>> {
        if self.refusal.is_some() {
            return None;
        }
        let (key, cipher) = (&self.key.key, self.key.key.cipher());
        let (associated, rest) = self.buffer.split_at_mut(self.associated_len as usize);
        let (message, tag) = rest.split_at_mut(rest.len() - cipher.tag_len());
        let (direction, nonce) = (self.direction, &self.nonce[..cipher.nonce_len()]);
        Some(Operation {
            key,
            direction,
            nonce,
            associated,
            message,
            tag,
            authentic: &mut self.authentic,
        })
    }

    #[inline(always)]
    pub(crate) fn complete(self, service: Service) -> Completion {
        let (succeeded, size) = (self.succeeded(), self.size());
        let mut buffer = self.buffer;
        if !succeeded {
            buffer.wipe();
            let error = self.refusal.unwrap_or(Error::NotAuthentic);
            return Completion { token: self.token, result: Err(error), service };
        }
        buffer.advance(self.associated_len as usize);
        if self.direction == Direction::Open {
            buffer.resize(size.0 as usize);
        } else if let Some(sequence) = self.key.sequence_of(&self.nonce) {
            buffer.prepend(&sequence.to_be_bytes());
        }
        Completion { token: self.token, result: Ok(buffer), service }
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Request({:?} {}, token {})", self.direction, self.size(), self.token)
    }
}
