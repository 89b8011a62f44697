use std::{
    fmt,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use flexmesh_cipher::MAX_TAG_LEN;
use zeroize::Zeroize;

use crate::pool::{Pool, Slot};

/// An owned message with room before it for headers and after it for a tag.
///
/// It comes from [`Runtime::buffer`](crate::Runtime::buffer), reads and writes as a byte slice,
/// and returns to its pool when dropped. It grows as needed, and never shows an earlier owner's data.
pub struct Buffer {
    /// Absent only while the buffer is dropped.
    slot: Option<Box<Slot>>,
    pool: Arc<Pool>,
}

impl Buffer {
    /// The room before a new buffer's message. Headers, a channel's 8-byte sequence number and,
    /// during a request, the associated data go there; past it, the message has to move.
    pub const HEADROOM: usize = 128;

    #[inline]
    pub(crate) fn new(pool: &Arc<Pool>, capacity: usize) -> Self {
        let mut slot = pool.take(capacity.saturating_add(Self::HEADROOM + MAX_TAG_LEN));
        slot.bytes.extend_from_slice(&[0; Self::HEADROOM]);
        (slot.start, slot.end) = (Self::HEADROOM, Self::HEADROOM);
        Self { slot: Some(slot), pool: pool.clone() }
    }

    /// Appends `bytes`.
    #[inline]
    pub fn extend_from_slice(&mut self, bytes: &[u8]) {
        let slot = self.slot_mut();
        slot.bytes.truncate(slot.end);
        slot.bytes.extend_from_slice(bytes);
        slot.end = slot.bytes.len();
    }

    /// Puts `header` before the message.
    #[inline]
    pub fn prepend(&mut self, header: &[u8]) {
        if header.len() > self.slot().start {
            self.make_headroom(header.len());
        }
        self.slot_mut().start -= header.len();
        self[..header.len()].copy_from_slice(header);
    }

    /// Removes the first `count` bytes.
    ///
    /// # Panics
    /// If there are fewer.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        assert!(count <= self.len(), "cannot advance past the end of the buffer");
        self.slot_mut().start += count;
    }

    /// Sets the length, say to receive into it. Added bytes are zeros, or what this buffer had
    /// there before it shrank, so reusing one costs nothing.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        let slot = self.slot_mut();
        let end = slot.start.saturating_add(len);
        if end > slot.bytes.len() {
            slot.bytes.resize(end, 0);
        }
        slot.end = end;
    }

    #[cold]
    pub(crate) fn wipe(&mut self) {
        self.slot_mut().bytes.as_mut_slice().zeroize();
    }

    #[inline]
    pub(crate) fn slot(&self) -> &Slot {
        self.slot.as_ref().expect("a live buffer has its slot")
    }

    #[inline]
    pub(crate) fn slot_mut(&mut self) -> &mut Slot {
        self.slot.as_mut().expect("a live buffer has its slot")
    }

    #[cold]
    fn make_headroom(&mut self, more: usize) {
        let slot = self.slot_mut();
        slot.bytes.splice(..0, std::iter::repeat_n(0, more));
        slot.start += more;
        slot.end += more;
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        self.slot.take().into_iter().for_each(|slot| self.pool.give_back(slot));
    }
}

impl Deref for Buffer {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        let Slot { bytes, start, end, .. } = self.slot();
        &bytes[*start..*end]
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        let Slot { bytes, start, end, .. } = self.slot_mut();
        &mut bytes[*start..*end]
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

#[cfg(test)]
mod tests {
    use std::thread;

    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// Each owner writes only its own byte, so any other but zero is an earlier owner's.
    fn use_and_drop(pool: &Arc<Pool>, owner: u8, random: &mut impl Rng) {
        let (mut buffer, mut model) = (Buffer::new(pool, random.random_range(0..2000)), Vec::new());
        for _ in 0..6 {
            let len = random.random_range(0..200);
            match random.random_range(0..4) {
                0 => {
                    buffer.extend_from_slice(&vec![owner; len]);
                    model.resize(model.len() + len, owner);
                }
                1 => {
                    buffer.prepend(&vec![owner; len]);
                    model = [vec![owner; len], model].concat();
                }
                2 => {
                    buffer.advance(len.min(model.len()));
                    model = model.split_off(len.min(model.len()));
                }
                _ => {
                    buffer.resize(len);
                    model.truncate(len);
                    let added = &buffer[model.len()..];
                    assert!(added.iter().all(|&byte| byte == 0 || byte == owner));
                    model.extend(added);
                }
            }
            assert_eq!(*buffer, *model);
        }
    }

    #[test]
    fn recycled_buffers_act_as_vectors_and_show_nothing_of_earlier_owners() {
        let (pool, owners) = (&Arc::<Pool>::default(), if cfg!(miri) { 12 } else { 120 });
        thread::scope(|scope| {
            for seed in [0, 1] {
                let mut random = ChaCha8Rng::seed_from_u64(seed.into());
                scope.spawn(move || {
                    (1..owners).for_each(|owner| use_and_drop(pool, 2 * owner + seed, &mut random));
                });
            }
        });
    }

    #[test]
    fn dropped_buffer_is_reused_unless_it_is_huge() {
        let pool = Arc::<Pool>::default();
        let first = Buffer::new(&pool, 1000).as_ptr();
        drop(Buffer::new(&pool, 4 << 20));
        assert_eq!(Buffer::new(&pool, 900).as_ptr(), first);
        assert!(pool.take(1 << 20).bytes.capacity() < 4 << 20);
    }
}
