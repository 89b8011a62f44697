//! Turns the counts of one interval into work for each kind of core.

use std::array;

use flexmesh_histogram::Sizes;
use flexmesh_types::{Bytes, Picos};

use crate::{Profile, balance::Work};

/// What a driver has counted since the start, either as requests arrive or as they finish.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// Requests by [`Bytes::rank_bin`].
    pub rank_bins: [u64; Bytes::RANK_BINS],
    /// Their summed size. It says where in their bins they lie, which for the first has no end.
    pub bytes: Bytes,
    /// How many requests wait for a core now.
    pub waiting: usize,
}

impl Observation {
    /// Counts one request.
    #[inline]
    pub fn add(&mut self, size: Bytes) {
        self.rank_bins[size.rank_bin()] += 1;
        self.bytes += size;
    }
}

pub(super) struct Demand {
    /// One size for each bin.
    pub sizes: Sizes,
    pub work: Work,
    /// The time in which the cores should do the work.
    pub seconds: f64,
}

impl Demand {
    /// `None` if there is only a backlog, of which the counts say nothing.
    pub fn between(
        before: &Observation,
        after: &Observation,
        elapsed: Picos,
        profile: &Profile,
    ) -> Option<Self> {
        let counts =
            array::from_fn(|bin| after.rank_bins[bin].saturating_sub(before.rank_bins[bin]));
        let sizes = likely_sizes(&counts, after.bytes.0.saturating_sub(before.bytes.0));
        if sizes.is_empty() && after.waiting > 0 {
            return None;
        }
        // A backlog is more load, up to as much again. Cores need not outrun the link, though.
        let backlog = (after.waiting as f64 / sizes.requests().max(1) as f64).min(1.0);
        let link = profile.link.as_ref().map_or(0.0, |link| link.busy_seconds(&sizes));
        let seconds = link.max(elapsed.seconds() / (1.0 + backlog));
        Some(Self { work: Work::new(profile, &sizes), sizes, seconds })
    }

    pub fn fits(&self, cores: &[usize], utilisation: f64) -> bool {
        self.work.fits(cores, self.seconds * utilisation)
    }
}

/// The largest size of a bin, but for the first, which has none.
pub(super) fn top_of(bin: usize) -> u64 {
    8000 - 500 * bin as u64
}

/// Puts every bin's requests equally far into it, so that they add up to `bytes`. Whatever that
/// leaves over belongs to the first bin.
fn likely_sizes(counts: &[u64; Bytes::RANK_BINS], bytes: u64) -> Sizes {
    let bottom_of = |bin| top_of(bin).saturating_sub(499);
    let total = |size_of: &dyn Fn(usize) -> u64| {
        counts
            .iter()
            .enumerate()
            .map(|(bin, &count)| count as f64 * size_of(bin) as f64)
            .sum::<f64>()
    };
    let (least, most) = (total(&bottom_of), total(&top_of));
    let depth = ((bytes as f64 - least) / (most - least).max(1.0)).clamp(0.0, 1.0);
    let size_of = |bin| {
        let inside = depth * (top_of(bin) - bottom_of(bin)) as f64;
        let beyond = if bin == 0 { (bytes as f64 - most) / counts[0].max(1) as f64 } else { 0.0 };
        Bytes(bottom_of(bin) + (inside + beyond.max(0.0)).round() as u64)
    };
    counts.iter().enumerate().map(|(bin, &count)| (size_of(bin), count)).collect()
}
