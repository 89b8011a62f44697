//! What a first pass learns about a workload.

use std::collections::BTreeMap;

use flexmesh_types::{BitRate, Bytes, Nanos};

/// Exact totals of the shaped requests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// How many there are.
    pub requests: u64,
    /// Their summed size.
    pub bytes: Bytes,
    /// From the first arrival to the last.
    pub span: Nanos,
    /// Each size that occurs and how often, ascending.
    pub histogram: Vec<(Bytes, u64)>,
}

impl Survey {
    /// The mean bit rate, or `None` if the requests span no time.
    pub fn rate(&self) -> Option<BitRate> {
        BitRate::of(self.bytes, self.span.seconds())
    }

    pub(crate) fn new(histogram: Vec<(Bytes, u64)>, span: Nanos) -> Self {
        let bytes = histogram.iter().map(|&(size, count)| size.0.saturating_mul(count));
        Self {
            requests: histogram.iter().map(|&(_, count)| count).sum(),
            bytes: Bytes(bytes.fold(0, u64::saturating_add)),
            span,
            histogram,
        }
    }
}

/// Counts sizes exactly: those of packets in an array, and the rare larger ones in a map.
#[derive(Default)]
pub struct SizeCounts {
    small: Vec<u64>,
    large: BTreeMap<Bytes, u64>,
}

impl SizeCounts {
    const LARGEST_SMALL: Bytes = Bytes(1 << 17);

    #[inline]
    pub fn add(&mut self, size: Bytes, count: u64) {
        if size > Self::LARGEST_SMALL {
            *self.large.entry(size).or_default() += count;
            return;
        }
        let index = size.0 as usize;
        if index >= self.small.len() {
            self.small.resize(index + 1, 0);
        }
        self.small[index] += count;
    }

    pub fn into_histogram(self) -> Vec<(Bytes, u64)> {
        let small = (0..).map(Bytes).zip(self.small).filter(|&(_, count)| count > 0);
        small.chain(self.large).collect()
    }
}
