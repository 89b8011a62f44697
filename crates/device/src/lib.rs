//! The driver of the FlexMesh card, over any [`Bus`].
//!
//! A [`Driver`] takes [`Task`]s, has a card's cores serve them, and gives each back exactly once.
//! [`interface`] describes the card, and [`Memory`] is what the two share. Host applications use
//! all this through the `flexmesh` crate.

mod bus;
pub mod doctor;
mod driver;
mod identity;
pub mod interface;
mod link;
mod memory;
mod open;
pub mod pci;
mod schedule;
#[cfg(target_os = "linux")]
mod vfio;
#[cfg(target_os = "linux")]
pub mod vfio_user;

pub use bus::{Bus, BusError};
pub use driver::{Counters, Driver, Ending, Error, Parts, SlotCounters, Task};
pub use identity::{CoreIdentity, CoreSize};
pub use link::Link;
pub use memory::Memory;
pub use open::{Cause, OpenError, open};
pub use schedule::Schedule;
