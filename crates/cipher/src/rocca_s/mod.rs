//! Rocca-S, written once over a vector of AES blocks that holds one message in each lane.
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps |
//! | `chunks` | Cutting bytes into padded chunks |
//! | `group` | Taking as many messages as a vector has lanes through those steps |
//! | `grouping` | Finding messages of like length in a burst |
//! | `traits` | RustCrypto's interface |

mod chunks;
mod group;
mod grouping;
mod state;
mod traits;

pub(crate) use group::Job;
pub(crate) use grouping::Grouping;
pub use traits::RoccaS;
