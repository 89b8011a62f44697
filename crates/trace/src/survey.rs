//! What a first pass learns about a workload.

use flexmesh_histogram::Sizes;
use flexmesh_types::{BitRate, Nanos};

/// Exact totals of the shaped requests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Survey {
    /// Each size that occurs and how often.
    pub sizes: Sizes,
    /// From the first arrival to the last.
    pub span: Nanos,
}

impl Survey {
    /// The mean bit rate, or `None` if the requests span no time.
    pub fn rate(&self) -> Option<BitRate> {
        BitRate::of(self.sizes.bytes(), self.span.seconds())
    }
}
