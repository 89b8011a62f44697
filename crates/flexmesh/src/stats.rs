use flexmesh_histogram::Times;
use flexmesh_types::{Bytes, Nanos};

use crate::{Cipher, Core, CoreKind, Scheduling};

/// A snapshot of a runtime. Counts run from its start, so subtract two for an interval.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// When it was taken, by [`Runtime::now`](crate::Runtime::now).
    pub uptime: Nanos,
    /// Requests that have ended, well or not.
    pub finished: u64,
    /// Those of them that ended in an error.
    pub failed: u64,
    /// Those of them that no core served; see [`Service::core`](crate::Service::core).
    pub inline: u64,
    /// Finished requests by [`Bytes::rank_bin`].
    pub rank_bins: [u64; Bytes::RANK_BINS],
    /// Nanoseconds from submission to finish.
    pub latency: Times,
    /// Requests that wait for their turn because the scheduler has enough.
    pub held_back: usize,
    /// Requests that wait in the scheduler for a core, and all that are left to a card's scheduler.
    pub waiting: usize,
    /// Where the policy runs.
    pub scheduling: Scheduling,
    /// The cores in use, in their order.
    pub cores: Vec<CoreStats>,
    /// Present if the back end has a card.
    pub card: Option<CardStats>,
}

/// How a card has fared.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CardStats {
    /// How many times a key has been written to it.
    pub key_loads: u64,
    /// How many times it has loaded a key into a core. It is read with [`CoreStats::busy`].
    pub key_switches: u64,
    /// The wall time that its driver has spent submitting and collecting, without waits.
    pub host_time: Nanos,
    /// How many times it has failed and been reset.
    pub resets: u64,
    /// Whether it has failed for good.
    pub is_lost: bool,
    /// Why it last failed.
    pub failure: Option<String>,
}

/// What one core has done and is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CoreStats {
    /// Its kind.
    pub kind: CoreKind,
    /// Its cipher, if the cores have several.
    pub cipher: Option<Cipher>,
    /// Requests committed to it now, the running ones included.
    pub committed: usize,
    /// Requests that it has finished.
    pub requests: u64,
    /// Their summed size.
    pub bytes: Bytes,
    /// How long it has worked. A card's counters are read every 100 ms, and at the shutdown.
    pub busy: Nanos,
}

impl Stats {
    /// The share of the uptime for which `core` worked.
    pub fn utilisation(&self, core: &CoreStats) -> f64 {
        core.busy.0 as f64 / self.uptime.0.max(1) as f64
    }
}

impl CoreStats {
    /// Its entry in a list of cores.
    pub fn core(&self) -> Core {
        Core { kind: self.kind, cipher: self.cipher }
    }

    pub(crate) fn new(kind: CoreKind) -> Self {
        Self { kind, cipher: None, committed: 0, requests: 0, bytes: Bytes(0), busy: Nanos(0) }
    }
}
