//! Tells the formats apart by content, and decodes any of them in batches.

use flexmesh_types::Nanos;

use crate::{
    Batch, Columns, Distribution, Error, FileFault, Progress, ReadOptions, Shaping, SizeLayer,
    Source,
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

    /// Allows it to leave out flows, and the anomalies found on the way to them.
    fn skip_flows(&mut self) {}
}

/// What a file turned out to hold.
pub enum Opened {
    Records(Decoder),
    Saved(Box<Distribution>),
}

pub struct Decoder {
    format: Box<dyn Format>,
    cheap_to_reread: bool,
    wanted: u64,
    latest: Nanos,
}

impl Opened {
    pub fn open(
        source: &Source,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let Input { mut bytes, is_plain_file } =
            Input::open(source, progress).map_err(|fault| fault.of(source))?;
        let magic = bytes.peek(MAGIC_BYTES).map_err(|error| FileFault::io(error).of(source))?;
        let capture: Box<dyn Format> = if magic.is_empty() {
            return Err(FileFault::Empty.of(source));
        } else if Pcap::starts(magic) {
            Box::new(Capture::<Pcap>::new(source, bytes, options.size))
        } else if PcapNg::starts(magic) {
            Box::new(Capture::<PcapNg>::new(source, bytes, options.size))
        } else if Distribution::starts(magic) {
            let saved = Distribution::read(bytes).map_err(|fault| fault.of(source))?;
            if ![SizeLayer::default(), saved.layer].contains(&options.size) {
                return Err(FileFault::OtherLayer(saved.layer).of(source));
            }
            return Ok(Self::Saved(Box::new(saved)));
        } else {
            let table = Table::open(source, bytes, options)?;
            return Ok(Self::Records(Decoder::new(Box::new(table), false)));
        };
        if options.columns != Columns::default() {
            return Err(FileFault::ColumnsOfCapture.of(source));
        }
        Ok(Self::Records(Decoder::new(capture, is_plain_file)))
    }
}

impl Decoder {
    pub fn new(format: Box<dyn Format>, cheap_to_reread: bool) -> Self {
        Self { format, cheap_to_reread, wanted: u64::MAX, latest: Nanos(0) }
    }

    /// Decodes any trace. `shaping` has a say in how a saved distribution is drawn from.
    pub fn open(
        source: &Source,
        options: &ReadOptions,
        shaping: &Shaping,
        progress: &Progress,
    ) -> Result<Self, Error> {
        match Opened::open(source, options, progress)? {
            Opened::Records(decoder) => Ok(decoder),
            Opened::Saved(saved) => saved.decoder(shaping, source),
        }
    }

    /// Speeds up a pass that needs only times and sizes.
    pub fn skip_flows(&mut self) {
        self.format.skip_flows();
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
