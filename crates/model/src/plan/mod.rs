//! Finds the cheapest cores that meet a goal: bounds rule mixes out, and replays confirm the rest.

mod bounds;
mod front;
mod judge;
mod mix;
mod paper;
mod screen;

use std::num::NonZeroUsize;

use flexmesh_histogram::{Quantile, Sizes};
use flexmesh_scheduler::Policy;
use flexmesh_types::{BitRate, Bytes, Picos, Request};
use itertools::Itertools;
use rayon::prelude::*;

use self::{bounds::Bounds, judge::Judge, screen::Screen};
pub use self::{
    bounds::Obstacle,
    front::Front,
    mix::{MixError, MixPlan},
    paper::{PaperChoice, PaperError, Tolerances},
};
use crate::{CoreSet, Design, Profile, SimulationError, TooManyMixes, Trial};

/// What a design must do, besides carrying the load.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The most that the 99th percentile of in-order latency may be.
    pub p99: Option<Picos>,
    /// The most area, in the profile's unit.
    pub max_area: Option<f64>,
    /// The most watts, static ones included. No design meets it if the profile has no watts.
    pub max_watts: Option<f64>,
    /// The most cores.
    pub max_cores: NonZeroUsize,
}

impl Default for Goal {
    fn default() -> Self {
        let max_cores = NonZeroUsize::new(16).expect("it is not zero");
        Self { p99: None, max_area: None, max_watts: None, max_cores }
    }
}

impl Goal {
    /// Whether `cores` are within the limits of area and watts.
    pub fn affords(&self, cores: &CoreSet) -> bool {
        // A sum such as 3.4 + 1.1 + 1.25 must not miss a limit of 5.75 by its rounding.
        let within = |value: Option<f64>, limit: Option<f64>| {
            limit.is_none_or(|limit| value.is_some_and(|value| value <= limit * (1.0 + 1e-12)))
        };
        within(Some(cores.area()), self.max_area) && within(cores.watts(), self.max_watts)
    }

    /// Whether `trial` is within the limits, meets the p99 and carries the load.
    pub fn is_met_by(&self, trial: &Trial) -> bool {
        self.affords(&trial.design.cores)
            && self.p99.is_none_or(|target| trial.p99() <= target)
            && trial.carries_load()
    }

    /// A latency past which a request is late, however the histogram rounds it.
    fn late_after(&self) -> Picos {
        self.p99.map_or(Picos::MAX, |target| Picos(target.0.saturating_add(target.0 / 1000 + 1)))
    }
}

/// What a search found, and what it took.
#[derive(Clone, Debug, Default)]
pub struct Search<'a> {
    /// The cheapest mix that meets the goal, under the policy of least p99.
    pub best: Option<Trial<'a>>,
    /// How many mixes are within the goal's limits.
    pub mixes: usize,
    /// How many of those up to the best a bound ruled out.
    pub ruled_out: usize,
    /// How many failed under every policy in a long trace's worst bursts alone.
    pub screened: usize,
    /// How many were replayed from the start.
    pub replayed: usize,
}

/// Plans the cores of one cipher for a trace. It replays on rayon's threads, and its results do not depend on them.
pub struct Planner<'a> {
    profile: &'a Profile,
    requests: &'a [Request],
    sizes: &'a Sizes,
    goal: Goal,
    depth: usize,
    /// Cheapest first.
    mixes: Vec<CoreSet<'a>>,
    bounds: Bounds<'a>,
    screen: Option<Screen<'a>>,
}

impl<'a> Planner<'a> {
    /// A planner for `requests`, which are in order and have `sizes`.
    pub fn new(
        profile: &'a Profile,
        (requests, sizes): (&'a [Request], &'a Sizes),
        goal: Goal,
        depth: NonZeroUsize,
    ) -> Result<Self, TooManyMixes> {
        let mixes = CoreSet::mixes(profile, goal.max_cores.get())?;
        let bounds = Bounds::new(profile, requests, sizes, &goal);
        let screen = Screen::new(profile, requests, goal.late_after());
        Ok(Self { profile, requests, sizes, goal, depth: depth.get(), mixes, bounds, screen })
    }

    /// Replays every design that no bound rules out from the trace's start, and rejects none for
    /// failing in the worst bursts alone. That proves the answer, and can take ten times as long.
    pub fn exact(self) -> Self {
        Self { screen: None, ..self }
    }

    /// Finds the mix of least power, or else of least area, that meets the goal.
    pub fn search(&self) -> Result<Search<'a>, SimulationError> {
        self.search_among(&self.affordable(), &self.goal)
    }

    /// The cheapest design past the goal's limits of area and watts that meets the rest of it.
    pub fn search_past_limits(&self) -> Result<Option<Trial<'a>>, SimulationError> {
        let dearer = self.mixes.iter().filter(|mix| !self.goal.affords(mix)).collect_vec();
        Ok(self.search_among(&dearer, &Goal { max_area: None, max_watts: None, ..self.goal })?.best)
    }

    /// What the search tries for one mix: [`Design::each_policy`], and `steal` again with a tenth of
    /// the requests moved to the smaller kinds and to the larger.
    pub fn designs(&self, cores: &CoreSet<'a>) -> Vec<Design<'a>> {
        let mut designs = Design::each_policy(cores, self.depth, self.sizes);
        let steal = designs.iter().find(|design| matches!(design.policy, Policy::Steal { .. }));
        let Some(steal) = steal.cloned() else { return designs };
        let balanced = steal.policy.thresholds().unwrap_or_default();
        let moved =
            [-100, 100].map(|by| balanced.iter().map(|&at| self.moved(at, by)).collect_vec());
        let others = moved.into_iter().dedup().filter(|thresholds| thresholds != balanced);
        designs.extend(
            others
                .map(|thresholds| Design { policy: Policy::Steal { thresholds }, ..steal.clone() }),
        );
        designs
    }

    /// Why `cores` cannot meet the goal under any policy, if a bound shows it.
    pub fn obstacle_for(&self, cores: &CoreSet) -> Option<Obstacle> {
        self.bounds.rule_out(cores)
    }

    /// The highest rate, to 2%, to which the trace can be scaled with `best` still meeting the goal.
    /// `None` if the trace has no rate.
    pub fn headroom(&self, best: &Trial) -> Result<Option<BitRate>, SimulationError> {
        self.judge(self.goal).headroom(best)
    }

    fn judge(&self, goal: Goal) -> Judge<'a> {
        Judge { requests: self.requests, goal }
    }

    fn affordable(&self) -> Vec<&CoreSet<'a>> {
        self.mixes.iter().filter(|mix| self.goal.affords(mix)).collect()
    }

    fn search_among(
        &self,
        mixes: &[&CoreSet<'a>],
        goal: &Goal,
    ) -> Result<Search<'a>, SimulationError> {
        let mut search = Search { mixes: mixes.len(), ..Search::default() };
        for mix in mixes {
            if self.obstacle_for(mix).is_some() {
                search.ruled_out += 1;
                continue;
            }
            let stretches = self.screen.as_ref().map(|screen| (screen, screen.stretches(mix)));
            let stretches = stretches.filter(|(_, stretches)| !stretches.is_empty());
            let try_out = |design| match &stretches {
                Some((screen, stretches)) if screen.rejects(&design, stretches)? => {
                    Ok((true, None))
                }
                _ => Ok((false, self.judge(*goal).confirm(design, 1.0)?)),
            };
            let designs = self.designs(mix).into_par_iter().with_max_len(1);
            let (screened, trials): (Vec<bool>, Vec<_>) =
                designs.map(try_out).collect::<Result<_, _>>()?;
            *(if screened.contains(&false) {
                &mut search.replayed
            } else {
                &mut search.screened
            }) += 1;
            search.best = trials.into_iter().flatten().min_by_key(Trial::p99);
            if search.best.is_some() {
                break;
            }
        }
        Ok(search)
    }

    /// The threshold below which lie so many `thousandths` more of the requests.
    fn moved(&self, threshold: Bytes, thousandths: i64) -> Bytes {
        let below = self.sizes.iter().take_while(|&&(size, _)| size <= threshold);
        let share =
            1000 * below.map(|&(_, count)| count).sum::<u64>() / self.sizes.requests().max(1);
        match (share as i64 + thousandths).min(1000) {
            ..=0 => Bytes(0),
            share => self.sizes.quantile(Quantile(share as u16)).unwrap_or_default(),
        }
    }
}
