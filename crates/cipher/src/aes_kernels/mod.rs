//! AES over a vector, for the modes that this crate runs itself.
//!
//! | Module | Job |
//! | --- | --- |
//! | `round_keys` | The key schedule, and the rounds with one key |
//! | `pass` | The modes whose blocks do not wait for each other, on one message |
//! | `lane_keys` | The rounds with a key for each lane, for the modes whose blocks do |

mod lane_keys;
pub mod pass;
mod round_keys;

pub use lane_keys::LaneKeys;
pub use round_keys::RoundKeys;

use crate::simd::{MAX_LANES, Simd};

/// Enough vectors in flight to hide a round's latency.
pub const IN_FLIGHT: usize = 8;
pub const MAX_BLOCKS_IN_FLIGHT: usize = IN_FLIGHT * MAX_LANES;

/// The narrower vectors, if they have a lane for each of so many messages.
#[inline]
pub fn sized_for(simd: Simd, messages: usize) -> Simd {
    if messages <= MAX_BLOCKS_IN_FLIGHT / 2 { simd.at_most_256_bits() } else { simd }
}
