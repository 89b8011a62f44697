//! Reads a stream ahead on another thread, and shows a whole record of any length as one slice.

use std::{
    io::{self, BufRead, Read},
    mem,
    sync::Arc,
};

use crate::ahead::{Ahead, Supply};

/// Reads double from here while they come back full, so small files never pay for large buffers.
const FIRST_READ: usize = 16 << 10;
/// Larger reads would push the bytes out of the cache before they are decoded.
const LARGEST_READ: usize = 256 << 10;
/// Room before a chunk's bytes for a record that the previous chunk began. It spares copying the chunk.
const HEADROOM: usize = 10 << 10;

#[derive(Default)]
struct Chunk {
    buffer: Vec<u8>,
    end: usize,
}

pub struct Window {
    chunks: Ahead<Chunk, Arc<io::Error>>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl Window {
    pub fn new(mut stream: impl Read + Send + 'static) -> Self {
        let mut size = FIRST_READ;
        let chunks = Ahead::spawn(move |chunk: &mut Chunk| {
            chunk.buffer.resize(HEADROOM + size, 0);
            // A long record may have stretched this buffer.
            chunk.buffer.shrink_to_fit();
            chunk.end = HEADROOM;
            match stream.read(&mut chunk.buffer[HEADROOM..]) {
                Ok(0) => return Ok(Supply::Ended),
                Ok(count) => chunk.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Arc::new(error)),
            }
            if chunk.end == chunk.buffer.len() {
                size = LARGEST_READ.min(size * 2);
            }
            Ok(Supply::More)
        });
        Self { chunks, buffer: Vec::new(), start: 0, end: 0 }
    }

    /// What has been read and not yet consumed.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// At least `wanted` unread bytes, or all that are left.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.unread().len() < wanted
            && self.chunks.advance().map_err(|error| io::Error::new(error.kind(), error))?
        {
            self.append_chunk();
        }
        Ok(self.unread())
    }

    fn append_chunk(&mut self) {
        let chunk = self.chunks.current_mut();
        let unread = &self.buffer[self.start..self.end];
        if let Some(start) = HEADROOM.checked_sub(unread.len()) {
            chunk.buffer[start..HEADROOM].copy_from_slice(unread);
            mem::swap(&mut self.buffer, &mut chunk.buffer);
            (self.start, self.end) = (start, chunk.end);
        } else {
            self.buffer.truncate(self.end);
            self.buffer.drain(..self.start);
            self.buffer.extend_from_slice(&chunk.buffer[HEADROOM..chunk.end]);
            (self.start, self.end) = (0, self.buffer.len());
        }
    }
}

impl BufRead for Window {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.peek(1)
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.start += count;
    }
}

impl Read for Window {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}
