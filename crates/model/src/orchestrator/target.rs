//! Which cores the recent load calls for, and which thresholds.

use std::collections::VecDeque;

use flexmesh_histogram::Sizes;
use flexmesh_types::Bytes;
use itertools::Itertools;

use super::{
    Adaptation, Card,
    demand::{Demand, top_of},
};
use crate::{CoreSet, Profile, TooManyMixes};

/// New cores must carry the load at this share of the utilisation that makes it add more, so that a
/// load at the edge causes one change and not many.
const MARGIN: f64 = 0.9;
/// A change that is not needed must cut the cost, or the busiest core's work, to this share.
const WORTHWHILE: f64 = 0.95;

pub(super) struct Target {
    profile: Profile,
    settings: Adaptation,
    /// Cheapest first.
    mixes: Vec<Mix>,
    /// A place in `mixes`.
    chosen: usize,
    /// The last intervals, newest first.
    recent: VecDeque<Demand>,
    /// The sizes of the last interval that had any.
    sizes: Sizes,
}

struct Mix {
    /// How many cores of each kind.
    counts: Vec<usize>,
    cost: f64,
    /// Whether no core can be added.
    is_full: bool,
}

impl Target {
    pub fn new(cores: &CoreSet, settings: &Adaptation) -> Result<Self, TooManyMixes> {
        let (sets, slots) = match settings.card {
            Card::Reconfigurable { slots, .. } => (CoreSet::mixes(cores.profile(), slots)?, slots),
            Card::Fixed => (cores.subsets()?, cores.places().len()),
        };
        let mix = |set: &CoreSet| Mix {
            counts: set.counts(),
            cost: set.cost(),
            is_full: set.places().len() == slots,
        };
        Ok(Self {
            profile: cores.profile().clone(),
            settings: *settings,
            mixes: sets.iter().map(mix).collect(),
            chosen: sets.iter().position(|set| set == cores).expect("the cores fit the slots"),
            recent: VecDeque::new(),
            sizes: Sizes::default(),
        })
    }

    pub fn profile(&self) -> &Profile {
        &self.profile
    }

    /// How many cores of each kind there should be.
    pub fn counts(&self) -> &[usize] {
        &self.mixes[self.chosen].counts
    }

    /// Whether more intervals without requests would change nothing.
    pub fn is_idle(&self) -> bool {
        self.has_waited() && self.recent.iter().all(|demand| demand.sizes.is_empty())
    }

    pub fn follow(&mut self, latest: Demand) {
        if !latest.sizes.is_empty() {
            self.sizes = latest.sizes.clone();
        }
        let utilisation = self.settings.utilisation;
        let is_strained = !latest.fits(self.counts(), utilisation);
        self.recent.push_front(latest);
        self.recent.truncate(self.settings.patience.get());

        let is_enough = |mix: &Mix| {
            self.recent.iter().all(|demand| demand.fits(&mix.counts, MARGIN * utilisation))
        };
        if is_strained {
            self.chosen = self.mixes.iter().position(is_enough).unwrap_or_else(|| self.strongest());
        } else if self.has_waited() {
            let most = WORTHWHILE * self.mixes[self.chosen].cost;
            let mut cheaper = self.mixes.iter().take_while(|mix| mix.cost < most);
            self.chosen = cheaper.position(is_enough).unwrap_or(self.chosen);
        }
    }

    /// Thresholds for cores of the `serving` kinds, if they are `needed` or beat the `present` ones.
    pub fn retune(
        &self,
        serving: Vec<usize>,
        present: &[Bytes],
        needed: bool,
    ) -> Option<Vec<Bytes>> {
        if serving.iter().all_equal() {
            return needed.then(Vec::new);
        }
        let cores = CoreSet::of(&self.profile, serving);
        // The counts cannot tell the sizes of a bin apart, so a threshold goes at its top.
        let at_top = |size: Bytes| size.max(Bytes(top_of(size.rank_bin())));
        let balanced = cores.balanced_thresholds(&self.sizes).into_iter().map(at_top).collect_vec();
        let busiest = |thresholds| cores.busiest_under(thresholds, &self.sizes);
        (needed || busiest(&balanced) < WORTHWHILE * busiest(present)).then_some(balanced)
    }

    fn has_waited(&self) -> bool {
        self.recent.len() == self.settings.patience.get()
    }

    /// The mix that does the latest work soonest, unless the chosen one nearly does.
    fn strongest(&self) -> usize {
        let work = &self.recent[0].work;
        let mut best = (self.chosen, WORTHWHILE * work.shortest_time(self.counts()));
        // The dearest are likely the strongest, which spares measuring the others.
        for (place, mix) in self.mixes.iter().enumerate().rev() {
            if mix.is_full && work.fits(&mix.counts, best.1) {
                best = (place, work.shortest_time(&mix.counts));
            }
        }
        best.0
    }
}
