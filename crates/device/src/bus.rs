//! What the driver needs of the path to a card.

use std::{error::Error, hint, task::Waker};

use flexmesh_types::Nanos;

use crate::{CoreIdentity, Memory};

/// Why a bus failed. Its text names the device and the cause.
pub type BusError = Box<dyn Error + Send + Sync>;

/// The path to one card. No method may block for more than a few seconds.
pub trait Bus: Send {
    /// Reads the register at `offset`, after all earlier writes have reached the card.
    fn read(&mut self, offset: u32) -> Result<u32, BusError>;

    /// Writes the register at `offset`. Writes reach the card in their order.
    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError>;

    /// Gives `len` zeroed bytes that the card can read and write, at an address that is a multiple
    /// of 4 KiB. They stay mapped through resets, until the bus is dropped.
    fn map(&mut self, len: usize) -> Result<Memory, BusError>;

    /// Resets the card. Once this succeeds, no earlier DMA can still arrive, and the card may
    /// master the bus and interrupt again.
    fn reset(&mut self) -> Result<(), BusError>;

    /// Sleeps until the card interrupts, [`Self::waker`] is woken or `at_most` has passed. An
    /// interrupt or a wake since the last call ends it at once.
    fn wait(&mut self, at_most: Nanos) -> Result<(), BusError>;

    /// Lets another thread end a [`Self::wait`].
    fn waker(&self) -> Waker;

    /// The pause between two looks at memory. A simulated card runs until it has written some,
    /// or for `at_most`.
    fn pause(&mut self, _at_most: Nanos) {
        hint::spin_loop();
    }

    /// How long the oldest request may take before the card counts as stuck. The slowest core
    /// needs 460,000 cycles for a full buffer, and it may be emulated.
    fn patience(&self) -> Nanos {
        Nanos(3_000_000_000)
    }

    /// Whether [`Self::load_core`] works.
    fn can_load_cores(&self) -> bool {
        false
    }

    /// Puts another core, or none, into a slot that has no request.
    fn load_core(&mut self, _slot: u8, _core: Option<CoreIdentity>) -> Result<(), BusError> {
        Err("this card cannot be reconfigured".into())
    }

    /// The time of a card that runs only in [`Self::wait`] and [`Self::pause`]. Every other card
    /// goes by the wall clock.
    fn simulated_time(&self) -> Option<Nanos> {
        None
    }
}
