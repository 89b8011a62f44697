//! Recognises and decompresses gzip, zstd and xz.

use std::io;

use liblzma::stream::{CONCATENATED, Stream};

use super::{Window, read_ahead::ReadAhead};
use crate::limits::DECOMPRESSION_WINDOW;

/// liblzma's limit covers its own state as well as the window.
const XZ_MEMORY: u64 = DECOMPRESSION_WINDOW + (1 << 20);

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
    Xz,
}

impl Compression {
    pub fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a skippable frame, which pzstd writes first.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    pub fn decompress(self, bytes: Window) -> io::Result<ReadAhead> {
        Ok(match self {
            Self::Gzip => ReadAhead::new(flate2::bufread::MultiGzDecoder::new(bytes)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(bytes)?;
                decoder.window_log_max(DECOMPRESSION_WINDOW.ilog2())?;
                ReadAhead::new(decoder)
            }
            Self::Xz => {
                let stream = Stream::new_stream_decoder(XZ_MEMORY, CONCATENATED)?;
                ReadAhead::new(liblzma::bufread::XzDecoder::new_stream(bytes, stream))
            }
        })
    }
}

/// Names a container that traces come in but that this crate does not open.
pub fn unsupported(magic: &[u8]) -> Option<&'static str> {
    match magic {
        [b'P', b'K', 3, 4, ..] => Some("a zip archive or a spreadsheet"),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some("a bzip2 file"),
        [0x04, 0x22, 0x4d, 0x18, ..] => Some("an LZ4 file"),
        _ => Compression::of(magic).map(|_| "a file compressed twice"),
    }
}
