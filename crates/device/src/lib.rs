//! The driver of the FlexMesh card, over any [`Bus`].
//!
//! A [`Driver`] takes [`Task`]s, has a card's cores serve them, and gives each back exactly once.
//! [`interface`] describes the card, and [`Memory`] is what the two share. Host applications use
//! all this through the `flexmesh` crate.

mod bus;
mod driver;
mod identity;
pub mod interface;
mod memory;

pub use bus::{Bus, BusError};
pub use driver::{Counters, Driver, Ending, Error, Parts, SlotCounters, Task};
pub use identity::{CoreIdentity, CoreSize};
pub use memory::Memory;
