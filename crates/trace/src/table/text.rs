//! A table's bytes as text with one kind of line end.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::{input::Window, limits};

/// Text in which every line, the last included, ends in one line feed.
pub struct Text(BufReader<LineFeeds>);

impl Text {
    pub fn new(bytes: Window) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Self(BufReader::new(LineFeeds { text, last: b'\n', has_ended: false }))
    }

    pub fn into_reader(self) -> BufReader<LineFeeds> {
        self.0
    }

    /// The next line, or `None` at the end or if it is longer than a row may be.
    pub fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.0.by_ref().take(limits::ROW_BYTES).read_until(b'\n', &mut line)?;
        Ok(line.ends_with(b"\n").then_some(line))
    }
}

/// csv counts lines by their line feeds, and sees the one of a CRLF only after the row. So CR
/// becomes LF here, and CRLF becomes LF and a CR that csv skips.
pub struct LineFeeds {
    text: DecodeReaderBytes<Window, Vec<u8>>,
    last: u8,
    has_ended: bool,
}

impl LineFeeds {
    /// Whether a read has found nothing left.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let Some(&last) = buffer[..count].last() else {
            self.has_ended = matches!(self.last, b'\n' | b'\r');
            self.last = b'\n';
            return if self.has_ended { Ok(0) } else { b"\n".as_slice().read(buffer) };
        };
        let mut rest = &mut buffer[..count];
        let mut follows_return = self.last == b'\r';
        loop {
            if follows_return && let [first @ b'\n', ..] = rest {
                *first = b'\r';
                rest = &mut rest[1..];
            }
            let Some(found) = memchr::memchr(b'\r', rest) else {
                break;
            };
            rest[found] = b'\n';
            rest = &mut rest[found + 1..];
            follows_return = true;
        }
        self.last = last;
        Ok(count)
    }
}
