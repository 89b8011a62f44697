//! Keeps the requests of one pass for later ones, in a temporary file unless they are few.

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;

use super::{
    Requests, Stage,
    packed::{Packed, pack, unpack},
};
use crate::{Error, ShapingFault, Source, ahead::Supply, batch::BATCH_LENGTH};

const BYTES_IN_MEMORY: usize = 4 << 20;

pub struct Spool {
    source: Source,
    file: SpooledTempFile,
    buffer: Vec<Packed>,
    written: u64,
    unread: u64,
}

impl Spool {
    pub fn new(source: &Source) -> Self {
        Self {
            source: source.clone(),
            file: SpooledTempFile::new(BYTES_IN_MEMORY),
            buffer: Vec::new(),
            written: 0,
            unread: 0,
        }
    }

    pub fn write(&mut self, requests: &Requests) -> Result<(), Error> {
        self.buffer.clear();
        self.buffer.extend(requests.iter().map(pack));
        self.written += self.buffer.len() as u64;
        self.file
            .write_all(self.buffer.as_flattened().as_flattened())
            .map_err(|error| self.failed(error))
    }

    pub fn requests(&self) -> u64 {
        self.written
    }

    /// Makes it a stage that gives all that was written.
    pub fn rewind(&mut self) -> Result<(), Error> {
        self.unread = self.written;
        self.file.rewind().map_err(|error| self.failed(error))
    }

    fn failed(&self, error: io::Error) -> Error {
        ShapingFault::Spool(error.into()).of(&self.source)
    }
}

impl Stage for Spool {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let count = self.unread.min(BATCH_LENGTH as u64);
        self.buffer.resize(count as usize, Packed::default());
        self.file
            .read_exact(self.buffer.as_flattened_mut().as_flattened_mut())
            .map_err(|error| self.failed(error))?;
        for (request, group) in self.buffer.iter().map(unpack) {
            requests.push(request, group);
        }
        self.unread -= count;
        Ok(if self.unread == 0 { Supply::Ended } else { Supply::More })
    }
}
