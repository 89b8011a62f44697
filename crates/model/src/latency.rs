use flexmesh_histogram::{Quantile, Times};
use flexmesh_types::Picos;

/// A summary of latencies. Quantiles are nearest-rank, within 0.1%; the rest is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Latency {
    /// The median.
    pub p50: Picos,
    /// The 99th percentile.
    pub p99: Picos,
    /// The 99.9th percentile.
    pub p999: Picos,
    /// The longest.
    pub max: Picos,
    /// The mean.
    pub mean: Picos,
}

impl Latency {
    /// Sums up a histogram of picoseconds; all zeros if it is empty.
    pub(crate) fn of(times: &Times) -> Self {
        let picos = |time: Option<u64>| Picos(time.unwrap_or(0));
        Self {
            p50: picos(times.quantile(Quantile::MEDIAN)),
            p99: picos(times.quantile(Quantile::P99)),
            p999: picos(times.quantile(Quantile::P999)),
            max: picos(times.max()),
            mean: picos(times.mean()),
        }
    }
}
