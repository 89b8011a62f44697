//! Shows a whole record of a stream, of any length, as one slice.

use std::io::{self, BufRead, Read};

/// Reads double from here, so that small files never pay for a large buffer.
const FIRST_READ: usize = 16 << 10;
/// Larger reads would push the bytes out of the cache before they are decoded.
const LARGEST_READ: usize = 128 << 10;

pub struct Window {
    stream: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl Window {
    pub fn new(stream: impl Read + Send + 'static) -> Self {
        Self { stream: Box::new(stream), buffer: Vec::new(), start: 0, end: 0 }
    }

    /// What has been read and not yet consumed.
    #[inline]
    pub fn unread(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// At least `wanted` unread bytes, or all that are left.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.unread().len() < wanted {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.buffer
                .resize((2 * self.buffer.len()).clamp(FIRST_READ, LARGEST_READ).max(wanted), 0);
        }
        while self.unread().len() < wanted {
            match self.stream.read(&mut self.buffer[self.end..]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.unread())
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
