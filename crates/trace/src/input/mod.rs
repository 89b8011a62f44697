//! Opens a source as a stream of decompressed bytes.

mod compression;
mod read_ahead;
mod window;

use std::{
    fs::File,
    io::{self, Read},
};

use compression::Compression;
pub use window::Window;

use crate::{FileFault, Progress, Source};

/// How many bytes tell the formats apart.
pub const MAGIC_BYTES: usize = 12;

pub struct Input {
    pub bytes: Window,
    /// Neither a pipe nor compressed.
    pub is_plain_file: bool,
}

impl Input {
    pub fn open(source: &Source, progress: &Progress) -> Result<Self, FileFault> {
        let mut input = Self::open_raw(source, progress).map_err(FileFault::io)?;
        if let Some(compression) = Compression::of(input.magic()?) {
            let bytes = Window::new(compression.decompress(input.bytes).map_err(FileFault::io)?);
            input = Self { bytes, is_plain_file: false };
        }
        match compression::unsupported(input.magic()?) {
            Some(container) => Err(FileFault::Packed(container)),
            None => Ok(input),
        }
    }

    fn open_raw(source: &Source, progress: &Progress) -> io::Result<Self> {
        let Source::Path(path) = source else {
            return Ok(Self { bytes: Window::new(io::stdin()), is_plain_file: false });
        };
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        let bytes = if metadata.is_file() {
            Window::new(MeteredFile {
                file,
                done: 0,
                length: metadata.len(),
                progress: progress.clone(),
            })
        } else {
            Window::new(file)
        };
        Ok(Self { bytes, is_plain_file: metadata.is_file() })
    }

    fn magic(&mut self) -> Result<&[u8], FileFault> {
        self.bytes.peek(MAGIC_BYTES).map_err(FileFault::io)
    }
}

struct MeteredFile {
    file: File,
    done: u64,
    length: u64,
    progress: Progress,
}

impl Read for MeteredFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.done += count as u64;
        self.progress.reach(self.done, self.length);
        Ok(count)
    }
}
