use flexmesh_histogram::Sizes;
use flexmesh_types::{BitRate, Bytes, Picos};

use crate::{Group, Latency};

/// What a replay came to. Times count from the first arrival.
#[derive(Clone, Debug, PartialEq)]
pub struct Metrics {
    /// How many requests arrived.
    pub requests: u64,
    /// Their summed size.
    pub bytes: Bytes,
    /// Each size with its count.
    pub sizes: Sizes,
    /// When the last request arrived.
    pub last_arrival: Picos,
    /// When the last request finished.
    pub last_finish: Picos,
    /// From arrival to finish.
    pub latency: Latency,
    /// From arrival until the request and all earlier ones of its flow have finished.
    pub in_order_latency: Latency,
    /// The most bytes finished but not released.
    pub reorder_peak: Bytes,
    /// What each core did.
    pub cores: Vec<CoreUse>,
    /// What came of each cipher, if there are several.
    pub ciphers: Vec<Group>,
    /// What came of each tenant, if there are any.
    pub tenants: Vec<Group>,
    /// The sizes of each of `ciphers`.
    pub cipher_sizes: Vec<Sizes>,
}

/// What one core did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CoreUse {
    /// How many requests it served.
    pub requests: u64,
    /// Their summed size.
    pub bytes: Bytes,
    /// How long it worked.
    pub busy: Picos,
}

/// Whether a replay's latencies say anything about the scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Load {
    /// Under 5% of capacity, so requests meet only in bursts.
    Light,
    /// The cores are loaded and keep up.
    Carried,
    /// The cores fall behind, so latency only measures the backlog.
    Overloaded,
}

impl Metrics {
    /// The sizes that each class of cores had to serve.
    pub fn sizes_by_class(&self) -> &[Sizes] {
        if self.ciphers.is_empty() { std::slice::from_ref(&self.sizes) } else { &self.cipher_sizes }
    }

    /// The 99th percentile of in-order latency. In a mix, it is that of the cipher that fares worst.
    pub fn worst_p99(&self) -> Picos {
        let of_ciphers = self.ciphers.iter().map(|cipher| cipher.in_order_latency.p99);
        of_ciphers.max().unwrap_or(self.in_order_latency.p99)
    }

    /// The rate at which bits arrived; `None` if all came at one instant.
    pub fn offered(&self) -> Option<BitRate> {
        BitRate::of(self.bytes, self.last_arrival.seconds())
    }

    /// The rate at which bits finished; 0 if no time passed.
    pub fn throughput(&self) -> BitRate {
        BitRate::of(self.bytes, self.last_finish.seconds()).unwrap_or_default()
    }

    /// The share of the run for which `core` worked.
    pub fn utilisation(&self, core: &CoreUse) -> f64 {
        core.busy.0 as f64 / self.last_finish.0.max(1) as f64
    }

    /// Whether the throughput is under 95% of the offered load.
    pub fn fell_behind(&self) -> bool {
        self.offered().is_some_and(|offered| self.throughput().0 < 0.95 * offered.0)
    }

    /// Judges the offered load against `capacity`, and against what the policy made of it.
    pub fn load(&self, capacity: Option<BitRate>) -> Load {
        let (Some(offered), Some(capacity)) = (self.offered(), capacity) else {
            let queued = self.offered().is_none() && self.requests > self.cores.len() as u64;
            return if queued { Load::Overloaded } else { Load::Carried };
        };
        let saturated = self.cores.iter().any(|core| self.utilisation(core) > 0.95);
        if offered > capacity || (self.fell_behind() && saturated) {
            Load::Overloaded
        } else if offered.0 < 0.05 * capacity.0 {
            Load::Light
        } else {
            Load::Carried
        }
    }
}
