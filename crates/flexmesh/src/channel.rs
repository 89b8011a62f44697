//! Keys whose nonces the library chooses. A sealed message is its 8-byte big-endian sequence number,
//! the ciphertext and the tag.

use std::{
    fmt,
    ops::Deref,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use flexmesh_cipher::{Direction, UsageLimit};
use futures_core::Stream;

use crate::{
    Buffer, Cipher, Error, Header, Purpose, Request, Runtime, SetupError,
    shared_key::{SharedKey, require},
    stream::Pipelined,
};

const SEQUENCE_LEN: usize = 8;

/// Seals messages under a subkey of its own, with counted nonces. As an [`Opener`], it opens them too.
///
/// The subkey comes from the key and a fresh random salt, so nonces do not repeat even if a key is
/// loaded twice or the process restarts. Clones share the count.
#[derive(Clone)]
pub struct Channel {
    opener: Opener,
    usage: Arc<Usage>,
}

/// Opens the messages of one [`Channel`], in any order.
///
/// It cannot seal, which would repeat that channel's nonces. It does not detect replays; see
/// [`Opener::sequence_of`].
#[derive(Clone)]
pub struct Opener {
    runtime: Runtime,
    key: Arc<SharedKey>,
    header: Header,
}

struct Usage {
    limit: UsageLimit,
    messages: AtomicU64,
    bytes: AtomicU64,
}

impl Usage {
    /// The next sequence number, if the limit leaves room for a message of `len` bytes.
    #[inline]
    fn claim(&self, len: usize) -> Result<u64, Error> {
        // The counts run on past the limit, but would take years of refusals to wrap.
        let len = len as u64;
        let has_bytes = self.limit.bytes == u64::MAX
            || self.bytes.fetch_add(len, Relaxed) + len <= self.limit.bytes;
        let sequence = self.messages.fetch_add(1, Relaxed);
        if has_bytes && sequence < self.limit.messages {
            Ok(sequence)
        } else {
            Err(Error::UsageLimit)
        }
    }
}

impl Channel {
    pub(crate) fn new(runtime: &Runtime, cipher: Cipher, key: &[u8]) -> Result<Self, SetupError> {
        let usage = Usage { limit: cipher.usage_limit(), messages: 0.into(), bytes: 0.into() };
        Ok(Self {
            opener: Opener::new(runtime, cipher, key, Header::random()?)?,
            usage: usage.into(),
        })
    }

    /// Encrypts `message`, and authenticates it together with `associated`, which is not sent.
    ///
    /// If the future is dropped the message is lost, and its sequence number is never used again.
    pub async fn seal(&self, message: Buffer, associated: &[u8]) -> Result<Buffer, Error> {
        self.runtime.run(self.seal_request(message, associated)).await
    }

    /// Seals each message with its associated data, many at once, and yields them in their order.
    pub fn seal_stream<S, A>(
        &self,
        messages: S,
    ) -> impl Stream<Item = Result<Buffer, Error>> + Unpin + use<S, A>
    where
        S: Stream<Item = (Buffer, A)>,
        A: AsRef<[u8]>,
    {
        let channel = self.clone();
        Pipelined::new(&self.runtime, messages, move |(message, associated): (Buffer, A)| {
            channel.seal_request(message, associated.as_ref())
        })
    }

    /// [`Self::seal`] as a request for a [`Queue`](crate::Queue). It takes its sequence number now.
    #[inline(always)]
    pub fn seal_request(&self, message: Buffer, associated: &[u8]) -> Request {
        self.key.touch();
        let sequence = self.usage.claim(message.len() + associated.len());
        let nonce = sequence.map(|sequence| self.key.counted_nonce(sequence));
        Request::new(&self.key, Direction::Seal, nonce, associated, message)
    }
}

impl Deref for Channel {
    type Target = Opener;

    fn deref(&self) -> &Opener {
        &self.opener
    }
}

impl Opener {
    pub(crate) fn new(
        runtime: &Runtime,
        cipher: Cipher,
        key: &[u8],
        header: Header,
    ) -> Result<Self, SetupError> {
        require(cipher, Purpose::Authenticated)?;
        let (subkey, first_nonce) = header.derive(cipher, key)?;
        Ok(Self {
            runtime: runtime.clone(),
            key: SharedKey::new(runtime, subkey, Some(first_nonce)),
            header,
        })
    }

    /// What the peer needs, besides the cipher and the key, for [`Runtime::opener`].
    pub fn header(&self) -> Header {
        self.header
    }

    /// How much longer a sealed message is than its plaintext.
    pub fn overhead(&self) -> usize {
        SEQUENCE_LEN + self.key.key.cipher().tag_len()
    }

    /// A sealed message's number, counted from 0. Trust it only once the message has opened.
    pub fn sequence_of(sealed: &[u8]) -> Option<u64> {
        sealed.first_chunk().copied().map(u64::from_be_bytes)
    }

    /// Checks and decrypts a message. No plaintext is released unless its tag is right.
    ///
    /// If the future is dropped, the message is lost.
    pub async fn open(&self, sealed: Buffer, associated: &[u8]) -> Result<Buffer, Error> {
        self.runtime.run(self.open_request(sealed, associated)).await
    }

    /// Opens each message with its associated data, many at once, and yields them in their order.
    pub fn open_stream<S, A>(
        &self,
        messages: S,
    ) -> impl Stream<Item = Result<Buffer, Error>> + Unpin + use<S, A>
    where
        S: Stream<Item = (Buffer, A)>,
        A: AsRef<[u8]>,
    {
        let opener = self.clone();
        Pipelined::new(&self.runtime, messages, move |(sealed, associated): (Buffer, A)| {
            opener.open_request(sealed, associated.as_ref())
        })
    }

    /// [`Self::open`] as a request for a [`Queue`](crate::Queue).
    #[inline(always)]
    pub fn open_request(&self, mut sealed: Buffer, associated: &[u8]) -> Request {
        let nonce = Self::sequence_of(&sealed).map(|sequence| self.key.counted_nonce(sequence));
        sealed.advance(SEQUENCE_LEN.min(sealed.len()));
        Request::new(
            &self.key,
            Direction::Open,
            nonce.ok_or(Error::NotAuthentic),
            associated,
            sealed,
        )
    }
}

impl fmt::Debug for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Channel({})", self.key.key.cipher())
    }
}

impl fmt::Debug for Opener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Opener({})", self.key.key.cipher())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn channel_and_its_clones_stop_at_either_limit() {
        let runtime = Runtime::new().unwrap();
        let limit = Cipher::Aes128Gcm.usage_limit();
        for (messages, bytes) in [(limit.messages - 2, 0), (0, limit.bytes - 20)] {
            let channel = runtime.channel(Cipher::Aes128Gcm, &[1; 16]).unwrap();
            channel.usage.messages.store(messages, Relaxed);
            channel.usage.bytes.store(bytes, Relaxed);
            for expected in [None, None, Some(Error::UsageLimit), Some(Error::UsageLimit)] {
                assert_eq!(
                    channel.clone().seal(runtime.buffer(&[0; 7]), &[0; 3]).await.err(),
                    expected
                );
            }
        }
    }
}
