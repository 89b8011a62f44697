//! What the kernels that run several messages at once share.
//!
//! SNOW 3G and ZUC each give 32-bit words, for up to eight keys and IVs.

#[cfg(target_arch = "x86_64")]
pub mod round_keys;
#[cfg(target_arch = "x86_64")]
pub mod x86;

use arrayvec::ArrayVec;

pub const LANES: usize = 8;
/// The bytes that a lane gives at a time.
pub const CHUNK: usize = 32;

pub type Chunk = [u8; CHUNK];

#[derive(Clone, Copy, Default)]
pub struct Seed {
    pub key: [u8; 16],
    pub iv: [u8; 16],
}

/// Takes an offset in the keystream, and the chunk there of each lane.
pub trait Sink: FnMut(usize, &[Chunk; LANES]) {}

impl<F: FnMut(usize, &[Chunk; LANES])> Sink for F {}

pub trait Generator: 'static {
    /// Hands `sink` at least `len` bytes of each seed's keystream.
    fn generate(seeds: &[Seed], len: usize, sink: impl Sink);
}

/// [`Generator::generate`] without SIMD. `start` gives the source of a seed's words.
pub fn one_by_one<W: FnMut() -> u32>(
    seeds: &[Seed],
    len: usize,
    mut sink: impl Sink,
    start: impl Fn(&Seed) -> W,
) {
    let mut sources: ArrayVec<W, LANES> = seeds.iter().map(start).collect();
    let mut chunks = [[0; CHUNK]; LANES];
    for at in (0..len).step_by(CHUNK) {
        for (next, chunk) in sources.iter_mut().zip(&mut chunks) {
            for word in chunk.as_chunks_mut().0 {
                *word = next().to_be_bytes();
            }
        }
        sink(at, &chunks);
    }
}
