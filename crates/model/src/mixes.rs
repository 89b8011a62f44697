//! The sets of cores among which the planner and the orchestrator choose.

use std::{cmp::Ordering, iter};

use itertools::Itertools;

use crate::{CoreSet, Profile};

const MOST_MIXES: usize = 100_000;

/// There are too many sets of cores to choose among.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a choice may span {MOST_MIXES} mixes of {} cores at most; allow fewer cores, or fewer kinds",
    CoreSet::MOST
)]
pub struct TooManyMixes;

impl<'a> CoreSet<'a> {
    /// Every mix of up to `most` cores of the first cipher, cheapest first.
    pub fn mixes(profile: &'a Profile, most: usize) -> Result<Vec<Self>, TooManyMixes> {
        Self::mixes_of_class(profile, 0, most)
    }

    pub(crate) fn mixes_of_class(
        profile: &'a Profile,
        class: usize,
        most: usize,
    ) -> Result<Vec<Self>, TooManyMixes> {
        if most > Self::MOST {
            return Err(TooManyMixes);
        }
        let of_length = |cores| profile.kinds_of(class).combinations_with_replacement(cores);
        Self::cheapest_first(profile, (1..=most).flat_map(of_length))
    }

    /// What planning keeps low: the cores' watts, or their area if the profile lacks any watts.
    pub fn cost(&self) -> f64 {
        match self.profile().has_watts() {
            true => self.iter().filter_map(|kind| kind.watts).sum(),
            false => self.area(),
        }
    }

    /// Orders by cost, and then by area.
    pub fn by_cost(&self, other: &Self) -> Ordering {
        self.cost().total_cmp(&other.cost()).then_with(|| self.area().total_cmp(&other.area()))
    }

    /// Every choice of some of these cores, cheapest first.
    pub(crate) fn subsets(&self) -> Result<Vec<Self>, TooManyMixes> {
        let choices = self.counts().into_iter().map(|most| 0..=most).multi_cartesian_product();
        let kinds = |counts: Vec<usize>| {
            (0..).zip(counts).flat_map(|(kind, count)| iter::repeat_n(kind, count)).collect_vec()
        };
        Self::cheapest_first(self.profile(), choices.map(kinds).filter(|kinds| !kinds.is_empty()))
    }

    fn cheapest_first(
        profile: &'a Profile,
        mixes: impl Iterator<Item = Vec<usize>> + Clone,
    ) -> Result<Vec<Self>, TooManyMixes> {
        if mixes.clone().nth(MOST_MIXES).is_some() {
            return Err(TooManyMixes);
        }
        Ok(mixes.map(|kinds| Self::of(profile, kinds)).sorted_by(Self::by_cost).collect())
    }
}
