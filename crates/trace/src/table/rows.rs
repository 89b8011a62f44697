//! Splits text into rows of bounded length, and knows the line of each.

use std::io::{self, BufRead, BufReader, Read, Take};

use csv::ByteRecord;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use super::header::Header;
use crate::{StreamFault, TableFault, input::Window, limits};

const BUFFER: usize = 32 << 10;

/// Text in which every line, the last included, ends in one line feed.
pub struct Text(BufReader<LineFeeds>);

impl Text {
    pub fn new(bytes: Window) -> Self {
        let text = DecodeReaderBytesBuilder::new()
            .utf8_passthru(true)
            .strip_bom(true)
            .build(bytes);
        Self(BufReader::new(LineFeeds {
            text,
            last: b'\n',
            has_ended: false,
        }))
    }

    /// The next line, or `None` at the end or if it is longer than a row may be.
    pub fn line(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        self.0
            .by_ref()
            .take(limits::ROW_BYTES)
            .read_until(b'\n', &mut line)?;
        Ok(line.ends_with(b"\n").then_some(line))
    }
}

/// csv counts lines by their line feeds, and sees the one of a CRLF only after the row. So CR
/// becomes LF here, and CRLF becomes LF and a CR that csv skips.
struct LineFeeds {
    text: DecodeReaderBytes<Window, Vec<u8>>,
    last: u8,
    has_ended: bool,
}

impl Read for LineFeeds {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        let Some(&last) = buffer[..count].last() else {
            self.has_ended = matches!(self.last, b'\n' | b'\r');
            self.last = b'\n';
            return if self.has_ended {
                Ok(0)
            } else {
                b"\n".as_slice().read(buffer)
            };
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

pub struct Rows {
    csv: csv::Reader<Take<BufReader<LineFeeds>>>,
    header_line: u64,
    /// Whether the latest row was read up to and including its line feed.
    is_row_whole: bool,
}

impl Rows {
    pub fn new(text: Text, header: &Header) -> Self {
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(header.separator)
            .escape(header.escape())
            .buffer_capacity(BUFFER)
            .from_reader(text.0.take(0));
        Self {
            csv,
            header_line: header.line,
            is_row_whole: false,
        }
    }

    /// Reads the next row, if there is one.
    #[inline]
    pub fn read(&mut self, row: &mut ByteRecord) -> Result<bool, TableFault> {
        self.is_row_whole = false;
        // csv would let a row grow without bound. The allowance covers its reading ahead.
        self.csv
            .get_mut()
            .set_limit(limits::ROW_BYTES + BUFFER as u64);
        let is_row = self.csv.read_byte_record(row).map_err(stream_fault)?;
        let text = self.csv.get_ref();
        if text.limit() == 0 {
            return Err(TableFault::RowTooLong);
        }
        if is_row && text.get_ref().get_ref().has_ended {
            return Err(TableFault::UnclosedQuote);
        }
        self.is_row_whole = true;
        Ok(is_row)
    }

    /// The line on which `row`, the latest one, starts.
    pub fn line_of(&self, row: &ByteRecord) -> u64 {
        let line_feeds = memchr::memchr_iter(b'\n', row.as_slice()).count() as u64
            + u64::from(self.is_row_whole);
        self.header_line + self.csv.position().line() - line_feeds
    }
}

fn stream_fault(error: csv::Error) -> StreamFault {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
    .into()
}
