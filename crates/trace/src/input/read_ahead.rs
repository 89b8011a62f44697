//! Runs a slow stream, such as a decompressor, on another thread.

use std::{
    io::{self, Cursor, Read},
    sync::Arc,
};

use crate::ahead::{Ahead, Supply};

const CHUNK: usize = 256 << 10;

pub struct ReadAhead(Ahead<Cursor<Vec<u8>>, Arc<io::Error>>);

impl ReadAhead {
    pub fn new(mut stream: impl Read + Send + 'static) -> Self {
        Self(Ahead::spawn(move |chunk: &mut Cursor<Vec<u8>>| {
            chunk.set_position(0);
            let bytes = chunk.get_mut();
            bytes.resize(CHUNK, 0);
            let count = stream.read(bytes);
            bytes.truncate(*count.as_ref().unwrap_or(&0));
            Ok(if count? == 0 { Supply::Ended } else { Supply::More })
        }))
    }
}

impl Read for ReadAhead {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.current_mut().read(buffer)?;
            if count > 0
                || buffer.is_empty()
                || !self.0.advance().map_err(|error| io::Error::new(error.kind(), error))?
            {
                return Ok(count);
            }
        }
    }
}
