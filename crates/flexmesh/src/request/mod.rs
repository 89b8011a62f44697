//! A request, and what comes of it.

mod serving;

use std::{fmt, sync::Arc};

use flexmesh_cipher::Direction;
use flexmesh_types::{Bytes, FlowId, Nanos, Picos};
pub(crate) use serving::run_ciphers;

use crate::{
    Buffer, Error,
    engine::{Cheap, PortId},
    shared_key::{Nonce, SharedKey},
    tenant::Tenant,
};

/// What a queue writes on a request that it accepts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stamp {
    pub submitted: Nanos,
    pub port: PortId,
    /// Its place among the queue's requests.
    pub number: u64,
}

/// One message to seal or open, for a [`Queue`](crate::Queue).
///
/// It is moved, never shared, so it ends exactly once. Making one never fails. If it cannot be served, its [`Completion`] has the error.
#[must_use = "a request does nothing until it is submitted"]
pub struct Request {
    /// The associated data, then the message, then the tag.
    buffer: Buffer,
    key: Arc<SharedKey>,
}

/// The rest of a request. It rides in the buffer's slot, so that it is never moved.
#[derive(Default)]
pub(crate) struct Particulars {
    nonce: Nonce,
    pub stamp: Stamp,
    token: u64,
    pub flow: FlowId,
    /// The length of the plaintext.
    pub size: Bytes,
    /// About how long a CPU takes over it.
    pub work: Picos,
    /// The class whose gate it has passed, and at what toll.
    pub class: u8,
    pub toll: Picos,
    associated_len: usize,
    /// The bytes at the start of a PDCP packet that are not ciphered.
    clear_len: u32,
    opens: bool,
    is_second_step: bool,
    refusal: Option<Error>,
    authentic: bool,
}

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
    /// The core's place in the list, or `None` for another thread: the submitter's own, or one
    /// that serves what a card cannot.
    pub core: Option<u16>,
    /// When the batch began, or was committed to a card.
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
        self.particulars_mut().token = token;
        self
    }

    /// Sets the flow that ordering and rank functions see. By default each key is one flow.
    #[inline]
    pub fn in_flow(mut self, flow: FlowId) -> Self {
        self.particulars_mut().flow = flow;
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
        let size = buffer.len().checked_sub(tag_len);
        let refusal = match size {
            None => Some(Error::NotAuthentic),
            Some(size) if size + associated.len() > Self::MAX_LEN => Some(Error::TooLong),
            Some(_) => nonce.err(),
        };
        if refusal.is_none() && !associated.is_empty() {
            buffer.prepend(associated);
        }
        buffer.slot_mut().particulars = Particulars {
            nonce: nonce.unwrap_or_default(),
            flow: key.flow,
            size: Bytes(size.unwrap_or(0) as u64),
            work: key.cost.for_bytes(buffer.len()),
            associated_len: associated.len(),
            opens: direction == Direction::Open,
            refusal,
            ..Particulars::default()
        };
        Self { buffer, key: key.clone() }
    }

    /// For a PDCP pair: leaves the first `len` bytes in the clear.
    #[inline]
    pub(crate) fn with_clear_header(mut self, len: usize) -> Self {
        match u32::try_from(len) {
            Ok(len) if u64::from(len) <= self.particulars().size.0 => {
                self.particulars_mut().clear_len = len
            }
            _ if self.opens() => self.refuse(Error::NotAuthentic),
            _ => self.refuse(Error::ShorterThanHeader),
        }
        self
    }

    #[inline]
    pub(crate) fn particulars(&self) -> &Particulars {
        &self.buffer.slot().particulars
    }

    #[inline]
    pub(crate) fn particulars_mut(&mut self) -> &mut Particulars {
        &mut self.buffer.slot_mut().particulars
    }

    #[inline]
    pub(crate) fn is_cheap(&self, cheap: Cheap) -> bool {
        let Particulars { work, size, .. } = *self.particulars();
        work <= cheap.limit.min(self.key.break_even) || size < cheap.crossover
    }

    pub(crate) fn tenant(&self) -> Tenant {
        self.key.tenant.unwrap_or(Tenant::of_port(self.particulars().stamp.port))
    }

    pub(crate) fn opens(&self) -> bool {
        self.particulars().opens
    }

    pub(crate) fn succeed(&mut self) {
        self.particulars_mut().authentic = true;
    }

    pub(crate) fn refuse(&mut self, error: Error) {
        self.particulars_mut().refusal.get_or_insert(error);
    }

    /// Why it failed, once it has been served.
    #[inline]
    pub(crate) fn error(&self) -> Option<Error> {
        let Particulars { refusal, authentic, .. } = *self.particulars();
        refusal.or((!authentic).then_some(Error::NotAuthentic))
    }

    #[inline(always)]
    pub(crate) fn complete(mut self, service: Service) -> Completion {
        let Particulars { token, size, associated_len, opens, ref nonce, .. } = *self.particulars();
        let sequence = self.key.sequence_of(nonce);
        if let Some(error) = self.error() {
            self.buffer.wipe();
            return Completion { token, result: Err(error), service };
        }
        self.buffer.advance(associated_len);
        if opens {
            self.buffer.resize(size.0 as usize);
        } else if let Some(sequence) = sequence {
            self.buffer.prepend(&sequence.to_be_bytes());
        }
        Completion { token, result: Ok(self.buffer), service }
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Particulars { size, token, .. } = self.particulars();
        write!(f, "Request({size}, token {token})")
    }
}
