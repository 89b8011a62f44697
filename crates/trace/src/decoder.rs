//! Tells the formats apart by content, and decodes any of them in batches.

use flexmesh_types::Nanos;

use crate::{
    Batch, Columns, Error, FileFault, Progress, ReadOptions, Source,
    ahead::Supply,
    batch::BATCH_LENGTH,
    capture::{Capture, Container, Pcap, PcapNg},
    input::{Input, MAGIC_BYTES},
    table::Table,
};

/// A file format, ready to give its records.
pub trait Format: Send {
    /// Adds records to `batch`, up to `length` of them. On an error, those before it stay.
    fn fill(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, Error>;
}

pub struct Decoder {
    format: Box<dyn Format>,
    cheap_to_reread: bool,
    wanted: u64,
    latest: Nanos,
}

impl Decoder {
    pub fn open(
        source: &Source,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let Input { mut bytes, is_plain_file } =
            Input::open(source, progress).map_err(|fault| fault.of(source))?;
        let magic = bytes.peek(MAGIC_BYTES).map_err(|error| FileFault::io(error).of(source))?;
        let (format, is_capture): (Box<dyn Format>, _) = if magic.is_empty() {
            return Err(FileFault::Empty.of(source));
        } else if Pcap::starts(magic) {
            (Box::new(Capture::<Pcap>::new(source, bytes, options.size)), true)
        } else if PcapNg::starts(magic) {
            (Box::new(Capture::<PcapNg>::new(source, bytes, options.size)), true)
        } else {
            (Box::new(Table::open(source, bytes, options)?), false)
        };
        if is_capture && options.columns != Columns::default() {
            return Err(FileFault::ColumnsOfCapture.of(source));
        }
        Ok(Self {
            format,
            cheap_to_reread: is_capture && is_plain_file,
            wanted: u64::MAX,
            latest: Nanos(0),
        })
    }

    /// Whether decoding the source again is possible, and faster than keeping a copy.
    pub fn is_cheap_to_reread(&self) -> bool {
        self.cheap_to_reread
    }

    /// Ends after `records`, so that nothing past them is waited for, counted or refused.
    pub fn stop_after(&mut self, records: u64) {
        self.wanted = records;
    }

    /// Replaces the content of `batch`. On an error, it holds the records before the fault.
    pub fn refill(&mut self, batch: &mut Batch) -> Result<Supply, Error> {
        batch.clear();
        let supply = self.format.fill(batch, self.wanted.min(BATCH_LENGTH as u64) as usize);
        batch.check_times(&mut self.latest);
        self.wanted -= batch.records.len() as u64;
        if self.wanted == 0 { Ok(Supply::Ended) } else { supply }
    }
}
