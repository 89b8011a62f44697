//! Splits text into rows of bounded length, and knows the line of each.

use std::io::{self, BufReader, Read, Take};

use csv::ByteRecord;

use super::{
    header::Header,
    text::{LineFeeds, Text},
};
use crate::{
    Error, Source, StreamFault, TableFault,
    ahead::{Ahead, Supply},
    limits,
};

const BUFFER: usize = 32 << 10;
const BLOCK_ROWS: usize = 2048;
/// In bytes, and longer than any row of a usual trace.
const LONG_ROW: usize = 512;

#[derive(Default)]
pub struct Row {
    pub cells: ByteRecord,
    last_line: u64,
}

impl Row {
    /// The line on which the row starts.
    pub fn line(&self) -> u64 {
        self.last_line - memchr::memchr_iter(b'\n', self.cells.as_slice()).count() as u64
    }
}

/// The rows below the header. Splitting them is half the work, so it runs on a thread of its own.
pub struct Rows {
    blocks: Ahead<Block, Error>,
    position: usize,
}

/// Rows past `filled` are kept for their buffers.
#[derive(Default)]
struct Block {
    rows: Vec<Row>,
    filled: usize,
    has_long_row: bool,
}

impl Rows {
    pub fn new(source: &Source, text: Text, header: &Header) -> Self {
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(header.separator)
            .escape(header.escape())
            .buffer_capacity(BUFFER)
            .from_reader(text.into_reader().take(0));
        let mut splitter = Splitter { source: source.clone(), csv, header_line: header.line };
        Self { blocks: Ahead::spawn(move |block| splitter.refill(block)), position: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<&Row>, Error> {
        while self.position == self.blocks.current().filled {
            if !self.blocks.advance()? {
                return Ok(None);
            }
            self.position = 0;
        }
        self.position += 1;
        Ok(Some(&self.blocks.current().rows[self.position - 1]))
    }
}

struct Splitter {
    source: Source,
    csv: csv::Reader<Take<BufReader<LineFeeds>>>,
    header_line: u64,
}

impl Splitter {
    fn refill(&mut self, block: &mut Block) -> Result<Supply, Error> {
        // Long rows would otherwise leave a large buffer in every slot in turn.
        if block.has_long_row {
            *block = Block::default();
        }
        block.filled = 0;
        let start = self.csv.position().byte();
        while block.filled < BLOCK_ROWS && self.csv.position().byte() - start < limits::ROW_BYTES {
            if block.filled == block.rows.len() {
                block.rows.push(Row::default());
            }
            let row = &mut block.rows[block.filled];
            let outcome = self.read(&mut row.cells);
            row.last_line = self.header_line + self.csv.position().line();
            if !outcome.map_err(|fault| fault.at(&self.source, row.line()))? {
                return Ok(Supply::Ended);
            }
            // The count has passed the row's own line feed.
            row.last_line -= 1;
            block.has_long_row |= row.cells.as_slice().len() + row.cells.len() > LONG_ROW;
            block.filled += 1;
        }
        Ok(Supply::More)
    }

    /// Reads the next row, if there is one.
    #[inline]
    fn read(&mut self, cells: &mut ByteRecord) -> Result<bool, TableFault> {
        // csv would let a row grow without bound. The allowance covers its reading ahead.
        self.csv.get_mut().set_limit(limits::ROW_BYTES + BUFFER as u64);
        let is_row = self.csv.read_byte_record(cells).map_err(stream_fault)?;
        let text = self.csv.get_ref();
        if text.limit() == 0 {
            return Err(TableFault::RowTooLong);
        }
        if is_row && text.get_ref().get_ref().has_ended() {
            return Err(TableFault::UnclosedQuote);
        }
        Ok(is_row)
    }
}

fn stream_fault(error: csv::Error) -> StreamFault {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
    .into()
}
