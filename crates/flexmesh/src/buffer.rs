use std::{
    fmt, mem,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use flexmesh_cipher::MAX_TAG_LEN;
use zeroize::Zeroize;

use crate::pool::Pool;

/// An owned message with room before it for headers and after it for a tag.
///
/// It comes from [`Runtime::buffer`](crate::Runtime::buffer), reads and writes as a byte slice,
/// and returns to its pool when dropped. It grows as needed, and never shows an earlier owner's data.
/// Like a `Vec` past its own limit, it panics rather than grow past 4 GiB.
pub struct Buffer {
    /// As long as this owner has ever made it.
    storage: Vec<u8>,
    /// Short, because requests carry buffers by value between cores.
    start: u32,
    end: u32,
    pool: Arc<Pool>,
}

impl Buffer {
    /// The room before a new buffer's message. Headers, a channel's 8-byte sequence number and,
    /// during a request, the associated data go there; past it, the message has to move.
    pub const HEADROOM: usize = 128;

    #[inline]
    pub(crate) fn new(pool: &Arc<Pool>, capacity: usize) -> Self {
        let mut storage = pool.take(capacity.saturating_add(Self::HEADROOM + MAX_TAG_LEN));
        storage.extend_from_slice(&[0; Self::HEADROOM]);
        Self {
            storage,
            start: offset(Self::HEADROOM),
            end: offset(Self::HEADROOM),
            pool: pool.clone(),
        }
    }

    /// Appends `bytes`.
    #[inline]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        self.storage.truncate(self.end as usize);
        self.storage.extend_from_slice(bytes);
        self.end = offset(self.storage.len());
    }

    /// Puts `header` before the message.
    #[inline]
    pub fn prepend(&mut self, header: &[u8]) {
        if header.len() > self.start as usize {
            self.make_headroom(header.len());
        }
        self.start -= offset(header.len());
        self[..header.len()].copy_from_slice(header);
    }

    /// Removes the first `count` bytes.
    ///
    /// # Panics
    /// If there are fewer.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        assert!(count <= self.len(), "cannot advance past the end of the buffer");
        self.start += offset(count);
    }

    /// Sets the length, say to receive into it. Added bytes are zeros, or what this buffer had
    /// there before it shrank, so reusing one costs nothing.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        let end = len.saturating_add(self.start as usize);
        self.end = offset(end);
        if end > self.storage.len() {
            self.storage.resize(end, 0);
        }
    }

    #[cold]
    pub(crate) fn wipe(&mut self) {
        self.storage.as_mut_slice().zeroize();
    }

    #[cold]
    fn make_headroom(&mut self, more: usize) {
        self.end = offset(self.end as usize + more);
        self.start += offset(more);
        self.storage.splice(..0, std::iter::repeat_n(0, more));
    }
}

#[inline]
fn offset(bytes: usize) -> u32 {
    bytes.try_into().expect("a buffer is shorter than 4 GiB")
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        self.pool.give_back(mem::take(&mut self.storage));
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.storage[self.start as usize..self.end as usize]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start as usize..self.end as usize]
    }
}

impl AsRef<[u8]> for Buffer {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Shows the length only, since the content may be secret.
impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} bytes)", self.len())
    }
}
