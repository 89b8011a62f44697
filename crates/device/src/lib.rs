//! The driver of the FlexMesh card, over any [`Bus`].

mod bus;
pub mod interface;
mod memory;

pub use bus::{Bus, BusError};
pub use memory::Memory;
