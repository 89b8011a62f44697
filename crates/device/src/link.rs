//! The costs of the path between host and card.

use std::fmt;

use flexmesh_types::Nanos;

/// What the emulated link costs. The defaults are assumptions, and so is the clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Link {
    /// The card's clock, in MHz, from 1.
    pub clock_mhz: u32,
    /// From asking for a DMA read until its first beat.
    #[serde(rename = "read_delay_ns")]
    pub read_delay: Nanos,
    /// How long a posted write takes to arrive, in either direction.
    #[serde(rename = "write_delay_ns")]
    pub write_delay: Nanos,
    /// How many bits pass each way in a cycle, from 1 to 256.
    pub bits_per_cycle: u32,
}

impl Default for Link {
    fn default() -> Self {
        Self {
            clock_mhz: 240,
            read_delay: Nanos(900),
            write_delay: Nanos(300),
            bits_per_cycle: 256,
        }
    }
}

impl Link {
    /// Whether the emulator takes it: up to 10,000 MHz, and delays of up to 100 us.
    pub fn is_in_range(&self) -> bool {
        (1..=10_000).contains(&self.clock_mhz)
            && (1..=256).contains(&self.bits_per_cycle)
            && self.read_delay.max(self.write_delay) <= Nanos(100_000)
    }

    /// The fewest cycles that last `time`.
    pub fn cycles_in(&self, time: Nanos) -> u64 {
        time.0.saturating_mul(self.clock_mhz.into()).div_ceil(1000)
    }

    /// How long `cycles` last, rounded down.
    pub fn time_of(&self, cycles: u64) -> Nanos {
        Nanos((u128::from(cycles) * 1000 / u128::from(self.clock_mhz)) as u64)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { clock_mhz, read_delay, write_delay, bits_per_cycle } = self;
        write!(
            f,
            "{clock_mhz} MHz, {bits_per_cycle} bits a cycle, reads {read_delay}, posted writes {write_delay}"
        )
    }
}
