//! The keystream of SNOW 3G, of 3GPP TS 35.216, for up to eight keys and IVs at once.
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps, written once over a vector of words |
//! | `tables` | Its S-boxes and linear maps, computed from their definitions |
//! | `x86` | Eight lanes, with no memory address that depends on a secret |
//! | `portable` | One lane, with tables |

mod portable;
mod state;
mod tables;
#[cfg(target_arch = "x86_64")]
mod x86;

pub const LANES: usize = 8;
/// The bytes that a lane gives at a time.
pub const CHUNK: usize = 32;

pub type Chunk = [u8; CHUNK];

#[derive(Clone, Copy, Default)]
pub struct Seed {
    pub key: [u8; 16],
    pub iv: [u8; 16],
}

/// Hands `sink` at least `len` bytes of each seed's keystream: an offset, and a chunk for each lane.
#[inline]
pub fn generate(
    portable: bool,
    seeds: &[Seed],
    len: usize,
    sink: impl FnMut(usize, &[Chunk; LANES]),
) {
    match portable {
        #[cfg(target_arch = "x86_64")]
        false if x86::is_supported() => x86::generate(seeds, len, sink),
        _ => portable::generate(seeds, len, sink),
    }
}
