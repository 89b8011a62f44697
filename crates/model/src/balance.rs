//! Splits a mix of sizes among kinds of core so that the busiest has least to do.

use flexmesh_types::{Bytes, Picos};

use crate::{CoreKind, Profile};

/// How finely work may be divided between kinds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grain {
    /// All requests of one size go to one kind, as under a threshold.
    Size,
    /// Neighbouring kinds may share a size in any proportion.
    Fluid,
}

pub(crate) struct Split {
    pub thresholds: Vec<Bytes>,
    /// How long the busiest kind works.
    pub seconds: f64,
}

/// `tiers` are the kinds with their numbers of cores, `sizes` ascend, and a request holds a core for
/// its `time`.
pub(crate) fn best_split(
    tiers: &[(usize, &CoreKind)],
    sizes: &[(Bytes, u64)],
    grain: Grain,
    time: impl Fn(&CoreKind, Bytes) -> Picos,
) -> Split {
    let work: Vec<Vec<f64>> = (tiers.iter())
        .map(|&(cores, kind)| {
            let seconds = |&(size, count): &(Bytes, u64)| {
                time(kind, size).seconds() * count as f64 / cores as f64
            };
            sizes.iter().map(seconds).collect()
        })
        .collect();
    let filled = |deadline| fill(work.iter().map(move |work| (&work[..], deadline)), grain);
    let total = work.iter().flatten().sum();
    let enough = least_deadline(total, |deadline| filled(deadline).last() == Some(sizes.len()));
    let largest_taken = |taken: usize| taken.checked_sub(1).map_or(Bytes(0), |last| sizes[last].0);
    let thresholds = filled(enough).take(tiers.len() - 1);
    Split { thresholds: thresholds.map(largest_taken).collect(), seconds: enough }
}

/// The seconds that one core of each of a profile's kinds takes over all the requests of each size.
/// It judges many mixes quickly, each given as a count for every kind, as [`Grain::Fluid`] has it.
pub(crate) struct Work(Vec<Vec<f64>>);

impl Work {
    pub fn new(profile: &Profile, sizes: &[(Bytes, u64)]) -> Self {
        let of_kind = |kind: &CoreKind| {
            sizes.iter().map(|&(size, n)| kind.service_time(size).seconds() * n as f64).collect()
        };
        Self(profile.kinds.iter().map(of_kind).collect())
    }

    pub fn total(&self, kind: usize) -> f64 {
        self.0[kind].iter().sum()
    }

    /// Whether `cores` can do it all in `seconds`.
    pub fn fits(&self, cores: &[usize], seconds: f64) -> bool {
        let present = self.0.iter().zip(cores).filter(|&(_, &count)| count > 0);
        let tiers = present.map(|(work, &count)| (&work[..], seconds * count as f64));
        fill(tiers, Grain::Fluid).last() == Some(self.0[0].len())
    }

    /// The fewest seconds in which `cores` can do it all.
    pub fn shortest_time(&self, cores: &[usize]) -> f64 {
        least_deadline(self.0.iter().flatten().sum(), |seconds| self.fits(cores, seconds))
    }
}

/// Filling each kind to a deadline is optimal for that deadline, so this bisects on it.
fn least_deadline(mut enough: f64, is_enough: impl Fn(f64) -> bool) -> f64 {
    let mut too_short = 0.0;
    for _ in 0..48 {
        let deadline = f64::midpoint(too_short, enough);
        *(if is_enough(deadline) { &mut enough } else { &mut too_short }) = deadline;
    }
    enough
}

/// Gives each kind in turn the smallest sizes left that it can finish in its spare seconds.
/// Yields how many sizes are wholly taken after each kind.
fn fill<'a>(
    tiers: impl Iterator<Item = (&'a [f64], f64)>,
    grain: Grain,
) -> impl Iterator<Item = usize> {
    let (mut taken, mut share_left) = (0, 1.0);
    tiers.map(move |(seconds_by_size, mut spare)| {
        while let Some(&seconds) = seconds_by_size.get(taken) {
            if seconds * share_left > spare {
                if grain == Grain::Fluid {
                    share_left -= spare / seconds;
                }
                break;
            }
            spare -= seconds * share_left;
            (taken, share_left) = (taken + 1, 1.0);
        }
        taken
    })
}
