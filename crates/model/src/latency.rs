use flexmesh_types::Picos;
use hdrhistogram::Histogram;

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

pub(crate) struct LatencyHistogram {
    histogram: Histogram<u64>,
    sum: u128,
    max: u64,
}

impl LatencyHistogram {
    pub fn new() -> Self {
        let histogram = Histogram::new(3).expect("three digits are a valid precision");
        Self { histogram, sum: 0, max: 0 }
    }

    #[inline]
    pub fn record(&mut self, Picos(latency): Picos) {
        if self.histogram.record(latency).is_err() {
            self.histogram.saturating_record(latency);
        }
        self.sum += u128::from(latency);
        self.max = self.max.max(latency);
    }

    pub fn summary(&self) -> Latency {
        let count = self.histogram.len().max(1);
        let quantile = |thousandths: u64| {
            // Aiming between two ranks keeps floating point from tipping into the next.
            let rank = (count * thousandths).div_ceil(1000) as f64 - 0.5;
            Picos(self.histogram.value_at_quantile(rank / count as f64).min(self.max))
        };
        Latency {
            p50: quantile(500),
            p99: quantile(990),
            p999: quantile(999),
            max: Picos(self.max),
            mean: Picos(((self.sum + u128::from(count / 2)) / u128::from(count)) as u64),
        }
    }
}
