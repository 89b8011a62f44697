//! The settings of a card's own scheduler.

use flexmesh_types::{Bytes, Picos};

use crate::{
    CoreIdentity,
    interface::{CardPolicy, limit, register},
};

/// How the card is to choose slots for the requests that name none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// The policy.
    pub policy: CardPolicy,
    /// The slots that take part, each with its core. All have one cipher.
    pub slots: Vec<(u8, CoreIdentity)>,
    /// One for each boundary between the sizes of those cores, if the policy splits by size.
    pub thresholds: Vec<Bytes>,
    /// How many requests compete, from 1. The card never holds more than 256.
    pub window: usize,
    /// How long a request waits on the card before its rank counts.
    pub age: Picos,
}

impl Schedule {
    /// The register writes that set it, for a card with this clock.
    pub fn writes(&self, clock_mhz: u32) -> [(u32, u32); 7] {
        let mut sizes: Vec<_> = self.slots.iter().map(|(_, core)| core.size).collect();
        sizes.sort();
        sizes.dedup();
        let (mut slots, mut tiers) = (0, 0);
        for &(slot, core) in &self.slots {
            slots |= 1 << slot | (core.cipher as u32) << 16;
            tiers |= (sizes.partition_point(|&size| size < core.size) as u32) << (2 * slot);
        }
        let largest = u64::from(limit::REQUEST_BYTES);
        let threshold =
            |index| self.thresholds.get(index).map_or(largest, |size: &Bytes| size.0.min(largest));
        let age = (u128::from(self.age.0) * u128::from(clock_mhz)).div_ceil(1_000_000);
        [
            (register::SCHEDULE_POLICY, self.policy as u32),
            (register::SCHEDULE_WINDOW, self.window.min(256) as u32),
            // Half of the timestamps' range, so that no request ages unnoticed.
            (register::SCHEDULE_AGE, age.min(1 << 31) as u32),
            (register::SCHEDULE_LOWER, threshold(0) as u32),
            (register::SCHEDULE_UPPER, threshold(1) as u32),
            (register::SCHEDULE_TIERS, tiers),
            (register::SCHEDULE_SLOTS, slots),
        ]
    }
}
