use serde::{Deserialize, Serialize};

use crate::Quantile;

/// A high-dynamic-range histogram of durations in any one unit. The extremes and the mean are exact.
///
/// The `hdrhistogram` crate would take a seventh of a simulation's time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Saved", into = "Saved")]
pub struct Times {
    counts: Vec<u64>,
    sum: u128,
    min: u64,
    max: u64,
}

/// Each power of two has 2^10 buckets, so the middle of one is within 0.05% of all of it.
const PRECISION: u32 = 10;

#[inline]
fn bucket_of(time: u64) -> usize {
    let dropped = (time >> PRECISION | 1).ilog2();
    ((dropped as usize) << PRECISION) + (time >> dropped) as usize
}

fn middle_of(bucket: usize) -> u64 {
    let dropped = (bucket >> PRECISION).saturating_sub(1);
    let start = ((bucket - (dropped << PRECISION)) as u64) << dropped;
    start + (1 << dropped) / 2
}

impl Default for Times {
    fn default() -> Self {
        Self { counts: vec![0; bucket_of(u64::MAX) + 1], sum: 0, min: u64::MAX, max: 0 }
    }
}

impl Times {
    /// Counts one duration.
    #[inline]
    pub fn add(&mut self, time: u64) {
        self.add_many(time, 1);
    }

    /// Counts a duration `count` times, which must be at least once.
    #[inline]
    pub fn add_many(&mut self, time: u64, count: u64) {
        self.counts[bucket_of(time)] += count;
        self.sum += u128::from(time) * u128::from(count);
        self.min = self.min.min(time);
        self.max = self.max.max(time);
    }

    /// Counts all of `other` too.
    pub fn merge(&mut self, other: &Self) {
        self.add_counts(other.buckets());
        self.sum = self.sum.saturating_add(other.sum);
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
    }

    /// The shortest duration.
    pub fn min(&self) -> Option<u64> {
        (self.min <= self.max).then_some(self.min)
    }

    /// The longest duration.
    pub fn max(&self) -> Option<u64> {
        self.min().and(Some(self.max))
    }

    /// The mean, rounded.
    pub fn mean(&self) -> Option<u64> {
        let count = u128::from(self.count());
        Some(self.sum.saturating_add(count / 2).checked_div(count)? as u64)
    }

    /// The duration at a quantile.
    pub fn quantile(&self, quantile: Quantile) -> Option<u64> {
        quantile.among(self.count(), self.buckets()).map(|time| time.max(self.min).min(self.max))
    }

    fn count(&self) -> u64 {
        self.buckets().map(|(_, count)| count).fold(0, u64::saturating_add)
    }

    /// The middle and the count of each bucket in use, ascending.
    pub fn buckets(&self) -> impl Iterator<Item = (u64, u64)> {
        let counts = self.counts[..=bucket_of(self.max)].iter().enumerate();
        (counts.skip(bucket_of(self.min)))
            .filter(|&(_, &count)| count > 0)
            .map(|(bucket, &count)| (middle_of(bucket), count))
    }

    fn add_counts(&mut self, counts: impl IntoIterator<Item = (u64, u64)>) {
        for (time, more) in counts {
            let count = &mut self.counts[bucket_of(time)];
            *count = count.saturating_add(more);
        }
    }
}

/// The quantiles and the mean are there for readers of the JSON; the rest restores the histogram.
#[derive(Serialize, Deserialize)]
struct Saved {
    min: Option<u64>,
    p50: Option<u64>,
    p99: Option<u64>,
    p999: Option<u64>,
    max: Option<u64>,
    mean: Option<u64>,
    sum: u64,
    histogram: Vec<(u64, u64)>,
}

impl From<Times> for Saved {
    fn from(times: Times) -> Self {
        Self {
            min: times.min(),
            p50: times.quantile(Quantile::MEDIAN),
            p99: times.quantile(Quantile::P99),
            p999: times.quantile(Quantile::P999),
            max: times.max(),
            mean: times.mean(),
            sum: times.sum.try_into().unwrap_or(u64::MAX),
            histogram: times.buckets().collect(),
        }
    }
}

impl TryFrom<Saved> for Times {
    type Error = &'static str;

    fn try_from(saved: Saved) -> Result<Self, Self::Error> {
        let (min, max) = (saved.min.unwrap_or(u64::MAX), saved.max.unwrap_or(0));
        let in_range =
            |&(time, _): &_| (bucket_of(min)..=bucket_of(max)).contains(&bucket_of(time));
        if !saved.histogram.iter().all(in_range) {
            return Err("a histogram of times goes past its min or max");
        }
        let mut times = Self { sum: saved.sum.into(), min, max, ..Self::default() };
        times.add_counts(saved.histogram);
        Ok(times)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_magnitude_comes_back_within_a_twentieth_of_a_percent() {
        let edges = (0..64).flat_map(|power| [(1 << power) - 1, 1 << power, u64::MAX >> power]);
        for time in edges.chain(0..5000) {
            assert!(middle_of(bucket_of(time)).abs_diff(time) <= time / 2000, "{time}");
        }
    }
}
