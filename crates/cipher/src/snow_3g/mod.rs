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

pub use portable::Portable;

use crate::lanes::{Generator, Seed, Sink};

/// The fastest path that this CPU supports.
pub struct Snow3g;

impl Generator for Snow3g {
    #[inline]
    fn generate(seeds: &[Seed], len: usize, sink: impl Sink) {
        #[cfg(target_arch = "x86_64")]
        if crate::lanes::x86::is_supported() {
            return x86::generate(seeds, len, sink);
        }
        Portable::generate(seeds, len, sink);
    }
}
