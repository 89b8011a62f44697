//! Splits a mix of sizes among kinds of core so that the busiest has least to do.

use flexmesh_types::{Bytes, Picos};

use crate::CoreKind;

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
    // Filling each kind to a deadline is optimal for that deadline, so bisect on it.
    let (mut too_short, mut enough) = (0.0, work.iter().flatten().sum::<f64>());
    for _ in 0..48 {
        let deadline = f64::midpoint(too_short, enough);
        match fill(&work, deadline, grain).last() {
            Some(&taken) if taken == sizes.len() => enough = deadline,
            _ => too_short = deadline,
        }
    }
    let largest_taken = |taken: usize| taken.checked_sub(1).map_or(Bytes(0), |last| sizes[last].0);
    let thresholds = fill(&work, enough, grain).into_iter().take(tiers.len() - 1);
    Split { thresholds: thresholds.map(largest_taken).collect(), seconds: enough }
}

/// Gives each kind in turn the smallest sizes left that it can finish by `deadline`.
/// Returns how many sizes are wholly taken after each kind.
fn fill(work: &[Vec<f64>], deadline: f64, grain: Grain) -> Vec<usize> {
    let (mut taken, mut share_left) = (0, 1.0);
    let fill_one = |seconds_by_size: &Vec<f64>| {
        let mut spare = deadline;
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
    };
    work.iter().map(fill_one).collect()
}
