//! What a card has counted since its reset.

use flexmesh_types::Bytes;

use crate::{
    Bus, BusError, CoreIdentity,
    interface::{limit, register},
};

/// A card's counters. They are read one after another, so not at quite one instant.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// The cycles of its clock.
    pub cycles: u64,
    /// For each slot, up to the last that has a core.
    pub slots: Vec<SlotCounters>,
    /// The requests that have reached its scheduler, by [`Bytes::rank_bin`]. They wrap.
    pub rank_bins: [u32; Bytes::RANK_BINS],
    /// Their summed size.
    pub scheduled_bytes: Bytes,
}

/// The counters of one slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SlotCounters {
    /// The requests that its core has ended.
    pub requests: u32,
    /// The cycles in which its core neither lacked a command nor waited to respond, or in which a
    /// block core had a request.
    pub busy_cycles: u64,
    /// How many times a key has been loaded into its core. It wraps.
    pub key_switches: u32,
}

pub fn read(
    bus: &mut dyn Bus,
    slots: &[Option<CoreIdentity>],
    is_scheduling: bool,
) -> Result<Counters, BusError> {
    let mut counters = Counters::default();
    if is_scheduling {
        for (offset, count) in (register::RANK_BINS..).step_by(4).zip(&mut counters.rank_bins) {
            *count = bus.read(offset)?;
        }
        counters.scheduled_bytes =
            Bytes(read_long(bus, register::SCHEDULED_BYTES_LOW, register::SCHEDULED_BYTES_HIGH)?);
    }
    // Each read stalls the driver for a round trip, so the empty slots at the end are left out.
    let used = slots.iter().rposition(Option::is_some).map_or(0, |last| last as u32 + 1);
    for base in (0..used).map(|slot| slot * limit::SLOT_STRIDE) {
        let (low, high) = (base + register::SLOT_BUSY_LOW, base + register::SLOT_BUSY_HIGH);
        let requests = bus.read(base + register::SLOT_REQUESTS)?;
        let key_switches = bus.read(base + register::SLOT_KEY_SWITCHES)?;
        let busy_cycles = read_long(bus, low, high)?;
        counters.slots.push(SlotCounters { requests, busy_cycles, key_switches });
    }
    counters.cycles = read_long(bus, register::CYCLES_LOW, register::CYCLES_HIGH)?;
    Ok(counters)
}

/// If the low half wraps between the reads, the count has passed through the new high half and zero.
fn read_long(bus: &mut dyn Bus, low: u32, high: u32) -> Result<u64, BusError> {
    let (before, low, after) = (bus.read(high)?, bus.read(low)?, bus.read(high)?);
    Ok(u64::from(after) << 32 | u64::from(if before == after { low } else { 0 }))
}
