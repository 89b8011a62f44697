//! Discovers a card, and brings it from reset to taking requests.

use std::time::Instant;

use flexmesh_types::Nanos;

use super::Error;
use crate::{
    Bus, CoreIdentity, Memory,
    interface::{limit, register},
};

/// Half of the 8 MiB that Linux lets a user lock by default.
pub const POOL_BYTES: usize = 4 << 20;
pub const RING_ENTRIES: usize = 1024;
pub const ENTRY_BYTES: usize = limit::BEAT_BYTES as usize;
pub const SUBMISSIONS: usize = 0;
pub const COMPLETIONS: usize = RING_ENTRIES * ENTRY_BYTES;
pub const FRAMES: usize = 2 * COMPLETIONS;
/// 2 us at 240 MHz.
const INTERRUPT_DELAY: u32 = 480;

/// The clock by which a card is judged to be stuck.
pub struct Clock(Instant);

impl Clock {
    pub fn start() -> Self {
        Self(Instant::now())
    }

    pub fn now(&self, bus: &dyn Bus) -> Nanos {
        bus.simulated_time().unwrap_or_else(|| Nanos(self.0.elapsed().as_nanos() as u64))
    }
}

/// Only reads, since it may not be our card.
pub fn identify(bus: &mut dyn Bus) -> Result<(), Error> {
    match bus.read(register::IDENTITY)? {
        limit::IDENTITY => {}
        other => return Err(Error::Identity(other)),
    }
    match bus.read(register::VERSION)? {
        limit::VERSION => Ok(()),
        other => Err(Error::Version(other)),
    }
}

/// Stops all DMA, and waits until the card has swept its keys.
pub fn reset(bus: &mut dyn Bus) -> Result<(), Error> {
    bus.reset()?;
    let (clock, patience) = (Clock::start(), bus.patience());
    let deadline = clock.now(bus) + patience;
    loop {
        match bus.read(register::READY)? {
            1 => return Ok(()),
            0 if clock.now(bus) < deadline => bus.wait(Nanos(patience.0 / 4096))?,
            _ => return Err(Error::NotReady),
        }
    }
}

pub fn slots(bus: &mut dyn Bus) -> Result<Vec<Option<CoreIdentity>>, Error> {
    let count = bus.read(register::SLOTS)?;
    if count > limit::SLOTS {
        return Err(Error::Slots(count));
    }
    let identity = |slot| bus.read(register::SLOT_IDENTITY + slot * limit::SLOT_STRIDE);
    (0..count).map(identity).map(|value| Ok(CoreIdentity::from_register(value?))).collect()
}

/// The clock in MHz, if the card has a scheduler.
pub fn scheduler_clock(bus: &mut dyn Bus) -> Result<Option<u32>, Error> {
    Ok(if bus.read(register::HAS_SCHEDULER)? == 1 {
        Some(bus.read(register::CLOCK_MHZ)?)
    } else {
        None
    })
}

pub fn configure(bus: &mut dyn Bus, memory: &Memory) -> Result<(), Error> {
    for (offset, value) in [
        (register::WINDOW_LOW, memory.address() as u32),
        (register::WINDOW_HIGH, (memory.address() >> 32) as u32),
        (register::WINDOW_BYTES, POOL_BYTES as u32),
        (register::SUBMISSION_RING, SUBMISSIONS as u32),
        (register::COMPLETION_RING, COMPLETIONS as u32),
        (register::RING_ENTRIES, RING_ENTRIES as u32),
        (register::INTERRUPT_DELAY, INTERRUPT_DELAY),
    ] {
        bus.write(offset, value)?;
    }
    Ok(())
}
