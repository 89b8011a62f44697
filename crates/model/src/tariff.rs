//! What a [`Gate`](flexmesh_scheduler::Gate) needs to know of some cores.

use flexmesh_scheduler::Allowance;
use flexmesh_types::{Bytes, Picos};
use itertools::Itertools;

use crate::CoreKind;

/// How much work each core has past the gate: two round trips to a card,
const HORIZON: Picos = Picos(5_000_000);
/// or this many empty requests if that is more, so that the policy has a choice.
const CHOICE: u64 = 16;
const TYPICAL: Bytes = Bytes(1024);
const LONG: u64 = 8000;

/// A kind's service time as a straight line, which is quick to work out for every request.
#[derive(Clone, Copy, Debug)]
pub struct Tariff {
    fixed: Picos,
    /// For [`LONG`] bytes.
    slope: u64,
}

impl Tariff {
    /// That of `kind`.
    pub fn of(kind: &CoreKind) -> Self {
        let [fixed, long] = [0, LONG].map(|size| kind.service_time(Bytes(size)));
        Self { fixed, slope: long.0.saturating_sub(fixed.0) }
    }

    /// About how long a request takes.
    #[inline]
    pub fn work(self, size: Bytes) -> Picos {
        Picos(self.fixed.0.saturating_add(self.slope.saturating_mul(size.0) / LONG))
    }

    /// What keeps `cores` busy, as this tariff counts work. Each comes with the number of requests
    /// that it runs at once.
    pub fn allowance(self, cores: impl IntoIterator<Item = (Self, usize)>) -> Allowance {
        let mut allowance = Allowance { requests: usize::MAX, work: Picos(1), servers: 0 };
        // While no core serves, requests pass as if for one.
        for (core, tasks) in cores.into_iter().pad_using(1, |_| (self, 1)) {
            let horizon = HORIZON.0.max(core.fixed.0.saturating_mul(CHOICE)) as f64;
            let speed = self.work(TYPICAL).0 as f64 / core.work(TYPICAL).0.max(1) as f64;
            allowance.work.0 = allowance.work.0.saturating_add((horizon * speed) as u64);
            allowance.servers += tasks;
        }
        allowance
    }
}
