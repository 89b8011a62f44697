//! Bytes as the 32-byte chunks that Rocca-S takes.
//!
//! The last chunk, whole or not, is the *tail* and the others are the *body*. Every message that
//! is not empty thus ends in the same way, and a group's tails share one step.

pub const CHUNK: usize = 32;

pub type Chunk = [u8; CHUNK];

/// The chunks before the tail of `len` bytes.
#[inline(always)]
pub fn body_len(len: usize) -> usize {
    len.saturating_sub(1) / CHUNK
}

/// The bytes in the tail of `len` bytes: 1 to 32, unless `len` is 0.
#[inline(always)]
fn tail_len(len: usize) -> usize {
    len.wrapping_sub(1) % CHUNK + 1
}

/// Ones for the bytes of the tail of `len` bytes, and zeros for its padding.
#[inline(always)]
pub fn tail_mask(len: usize) -> &'static Chunk {
    static ONES_THEN_ZEROS: [Chunk; 2] = [[0xff; CHUNK], [0; CHUNK]];
    chunk_at(&ONES_THEN_ZEROS, CHUNK - tail_len(len))
}

/// The tail of some bytes, padded with zeros.
///
/// It is cut from a copy of the last 32 bytes, because a copy of fixed size has no branch for
/// mixed lengths to mispredict. A load that spans two recent stores stalls, so a tail is best read
/// well before it is needed, and written well after it is replaced.
#[derive(Clone, Copy)]
pub struct Tail([Chunk; 2]);

impl Tail {
    pub const EMPTY: Self = Self([[0; CHUNK]; 2]);

    #[inline(always)]
    pub fn read(&mut self, bytes: &[u8]) {
        match bytes.last_chunk() {
            Some(last) => self.0[0] = *last,
            None if bytes.is_empty() => {}
            None => self.0[0][CHUNK - bytes.len()..].copy_from_slice(bytes),
        }
    }

    /// The padded tail of the `len` bytes that were read.
    #[inline(always)]
    pub fn padded(&self, len: usize) -> &Chunk {
        chunk_at(&self.0, CHUNK - tail_len(len))
    }

    /// Where to put the chunk that is to replace the tail.
    #[inline(always)]
    pub fn replacement(&mut self) -> &mut Chunk {
        &mut self.0[1]
    }

    /// Ends `bytes` with the replacement, less its padding.
    #[inline(always)]
    pub fn write(&self, bytes: &mut [u8]) {
        let len = bytes.len();
        if len <= CHUNK {
            return bytes.copy_from_slice(&self.0[1][..len]);
        }
        // The fixed-size copy also covers the end of the body, which is then put back.
        let (body_end, last) = (body_len(len) - 1, chunk_at(&self.0, tail_len(len)));
        let covered: Chunk = bytes.as_chunks().0[body_end];
        bytes[len - CHUNK..].copy_from_slice(last);
        bytes.as_chunks_mut().0[body_end] = covered;
    }
}

#[inline(always)]
fn chunk_at(chunks: &[Chunk; 2], offset: usize) -> &Chunk {
    chunks.as_flattened()[offset..].first_chunk().expect("the offset is within the first chunk")
}
