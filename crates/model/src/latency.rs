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

/// A high-dynamic-range histogram. The `hdrhistogram` crate would take a seventh of a simulation.
pub(crate) struct LatencyHistogram {
    counts: Vec<u64>,
    sum: u128,
    min: u64,
    max: u64,
}

/// Each power of two has 2^10 buckets, so the middle of one is within 0.05% of all of it.
const PRECISION: u32 = 10;

#[inline]
fn bucket_of(value: u64) -> usize {
    let dropped = (value >> PRECISION | 1).ilog2();
    ((dropped as usize) << PRECISION) + (value >> dropped) as usize
}

fn middle_of(bucket: usize) -> u64 {
    let dropped = (bucket >> PRECISION).saturating_sub(1);
    let start = ((bucket - (dropped << PRECISION)) as u64) << dropped;
    start + (1 << dropped) / 2
}

impl LatencyHistogram {
    pub fn new() -> Self {
        Self { counts: vec![0; bucket_of(u64::MAX) + 1], sum: 0, min: u64::MAX, max: 0 }
    }

    #[inline]
    pub fn record(&mut self, Picos(latency): Picos) {
        self.counts[bucket_of(latency)] += 1;
        self.sum += u128::from(latency);
        self.min = self.min.min(latency);
        self.max = self.max.max(latency);
    }

    pub fn summary(&self) -> Latency {
        let counts = &self.counts[..=bucket_of(self.max)];
        let total = counts.iter().sum::<u64>().max(1);
        let quantile = |thousandths: u64| {
            let (rank, mut seen) = ((total * thousandths).div_ceil(1000), 0);
            let bucket = counts.iter().position(|count| {
                seen += count;
                seen >= rank
            });
            Picos(bucket.map_or(0, |bucket| middle_of(bucket).clamp(self.min, self.max)))
        };
        Latency {
            p50: quantile(500),
            p99: quantile(990),
            p999: quantile(999),
            max: Picos(self.max),
            mean: Picos(((self.sum + u128::from(total / 2)) / u128::from(total)) as u64),
        }
    }
}
