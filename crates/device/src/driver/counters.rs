//! What a card has counted since its reset.

use crate::{
    Bus, BusError,
    interface::{limit, register},
};

/// A card's counters. They are read one after another, so not at quite one instant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The cycles of its clock.
    pub cycles: u64,
    /// For each slot.
    pub slots: Vec<SlotCounters>,
}

/// The counters of one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotCounters {
    /// The requests that its core has ended.
    pub requests: u32,
    /// The cycles in which its core neither lacked a command nor waited to respond.
    pub busy_cycles: u64,
}

pub fn read(bus: &mut dyn Bus, slots: usize) -> Result<Counters, BusError> {
    let slot = |slot| {
        let base = slot * limit::SLOT_STRIDE;
        let (low, high) = (base + register::SLOT_BUSY_LOW, base + register::SLOT_BUSY_HIGH);
        let requests = bus.read(base + register::SLOT_REQUESTS)?;
        Ok(SlotCounters { requests, busy_cycles: read_long(bus, low, high)? })
    };
    let slots = (0..slots as u32).map(slot).collect::<Result<_, BusError>>()?;
    Ok(Counters { cycles: read_long(bus, register::CYCLES_LOW, register::CYCLES_HIGH)?, slots })
}

/// If the low half wraps between the reads, the count has passed through the new high half and zero.
fn read_long(bus: &mut dyn Bus, low: u32, high: u32) -> Result<u64, BusError> {
    let (before, low, after) = (bus.read(high)?, bus.read(low)?, bus.read(high)?);
    Ok(u64::from(after) << 32 | u64::from(if before == after { low } else { 0 }))
}
