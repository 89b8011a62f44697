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

/// That of one cipher.
pub(super) struct Target {
    profile: Profile,
    class: usize,
    pub thresholds: Vec<Bytes>,
    /// The most cores that any of `mixes` has.
    most: usize,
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
    slots: usize,
}

impl Target {
    pub fn new(
        cores: &CoreSet,
        class: usize,
        thresholds: Vec<Bytes>,
        settings: &Adaptation,
    ) -> Result<Self, TooManyMixes> {
        let (sets, most) = match settings.card {
            Card::Reconfigurable { slots, .. } => {
                (CoreSet::mixes_of_class(cores.profile(), class, slots)?, slots)
            }
            Card::Fixed => (cores.subsets()?, cores.places().len()),
        };
        let mix = |set: &CoreSet| Mix {
            counts: set.counts(),
            cost: set.cost(),
            slots: set.places().len(),
        };
        Ok(Self {
            profile: cores.profile().clone(),
            class,
            thresholds,
            most,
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

    /// How many cores there should be.
    pub fn slots(&self) -> usize {
        self.mixes[self.chosen].slots
    }

    pub fn give_up_a_slot(&mut self) {
        self.chosen = self.strongest(self.slots() - 1);
    }

    /// Whether more intervals without requests would change nothing.
    pub fn is_idle(&self) -> bool {
        self.has_waited() && self.recent.iter().all(|demand| demand.sizes.is_empty())
    }

    /// Chooses among the mixes of up to `room` cores.
    pub fn follow(&mut self, latest: Demand, room: usize) {
        if !latest.sizes.is_empty() {
            self.sizes = latest.sizes.clone();
        }
        let utilisation = self.settings.utilisation;
        let is_strained = !latest.fits(self.counts(), utilisation);
        self.recent.push_front(latest);
        self.recent.truncate(self.settings.patience.get());

        let is_enough = |mix: &Mix| {
            mix.slots <= room
                && self.recent.iter().all(|demand| demand.fits(&mix.counts, MARGIN * utilisation))
        };
        if is_strained {
            self.chosen = self
                .mixes
                .iter()
                .position(is_enough)
                .unwrap_or_else(|| self.strongest(room.min(self.most)));
        } else if self.has_waited() {
            let most = WORTHWHILE * self.mixes[self.chosen].cost;
            let mut cheaper = self.mixes.iter().take_while(|mix| mix.cost < most);
            self.chosen = cheaper.position(is_enough).unwrap_or(self.chosen);
        }
    }

    /// Sets thresholds for its own among the `serving` kinds, if they are `needed` or beat the
    /// present ones. Says whether it has.
    pub fn retune(&mut self, serving: &[usize], needed: bool) -> bool {
        let is_own = |&kind: &usize| self.profile.kinds[kind].class == self.class;
        let cores = CoreSet::of(&self.profile, serving.iter().copied().filter(is_own).collect());
        // The counts cannot tell the sizes of a bin apart, so a threshold goes at its top.
        let at_top = |size: Bytes| size.max(Bytes(top_of(size.rank_bin())));
        let balanced = cores.balanced_thresholds(&self.sizes).into_iter().map(at_top).collect_vec();
        let busiest = |thresholds| cores.busiest_under(thresholds, &self.sizes);
        let is_due = needed
            || (!balanced.is_empty()
                && busiest(&balanced) < WORTHWHILE * busiest(&self.thresholds));
        if is_due {
            self.thresholds = balanced;
        }
        is_due
    }

    fn has_waited(&self) -> bool {
        self.recent.len() == self.settings.patience.get()
    }

    /// The mix of `slots` cores that does the latest work soonest, unless the chosen one is no
    /// larger and nearly does.
    fn strongest(&self, slots: usize) -> usize {
        // The dearest are likely the strongest, which spares measuring the others.
        let mut full = self.mixes.iter().positions(|mix| mix.slots == slots).rev();
        let (first, lead) = match self.slots() <= slots {
            true => (self.chosen, WORTHWHILE),
            false => (full.next().expect("there are mixes of every size"), 1.0),
        };
        let Some(Demand { work, .. }) = self.recent.front() else { return first };
        let mut best = (first, lead * work.shortest_time(&self.mixes[first].counts));
        for place in full {
            if work.fits(&self.mixes[place].counts, best.1) {
                best = (place, work.shortest_time(&self.mixes[place].counts));
            }
        }
        best.0
    }
}
