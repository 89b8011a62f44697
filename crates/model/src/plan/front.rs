//! What lies around a search's answer: the trade of cost for latency, and the room to grow.

use flexmesh_scheduler::Policy;
use itertools::Itertools;
use rayon::prelude::*;

use super::{Obstacle, Planner};
use crate::{CoreSet, Design, SimulationError, Trial, balance::Work};

const RUNGS: usize = 10;
/// A dearer design has to cut the p99 to this share to count as better.
pub(super) const WORTHWHILE: f64 = 0.98;

/// The designs that were replayed in full and that no cheaper one of them matches in p99.
#[derive(Clone, Debug)]
pub struct Front<'a> {
    /// Cheapest first, and never empty. They carry the load, unless none does and there is only one.
    pub trials: Vec<Trial<'a>>,
}

impl<'a> Front<'a> {
    /// The design of least p99.
    pub fn quickest(&self) -> &Trial<'a> {
        self.trials.last().expect("a front is never empty")
    }
}

impl<'a> Planner<'a> {
    /// Replays a ladder of mixes within the limits, each the one of most capacity at its cost, and
    /// keeps those that are worth their cost. `best` is among them. Without one, the top of the
    /// ladder is tried under every policy.
    pub fn front(&self, best: Option<&Trial<'a>>) -> Result<Front<'a>, SimulationError> {
        let ladder = self.ladder();
        let is_best = |cores: &CoreSet| best.is_some_and(|best| best.design.cores == *cores);
        // Where requests are committed ahead, `round-robin` often spreads them better than `match`.
        let policies = [Policy::default(), Policy::RoundRobin];
        let policies = &policies[..self.depth.min(2)];
        let top = ladder[ladder.len() - 1];
        let designs_for = |cores: &CoreSet<'a>| match best {
            None if cores == top => self.designs(cores),
            _ => (policies.iter().cloned())
                .map(|policy| Design { cores: cores.clone(), policy, depth: self.depth })
                .collect(),
        };
        let rungs = ladder.iter().copied().filter(|cores| !is_best(cores));
        let designs = rungs.flat_map(designs_for).collect_vec();
        let replay = |design: Design<'a>| {
            let trial = design.replay(self.requests, ())?;
            Ok((trial.carries_load(), trial))
        };
        let mut tried: Vec<_> =
            designs.into_par_iter().with_max_len(1).map(replay).collect::<Result<_, _>>()?;
        tried.extend(best.map(|best| (true, best.clone())));
        let any_carries = tried.iter().any(|&(carries, _)| carries);

        let mut trials = Vec::<Trial>::new();
        let by_cost = (tried.into_iter().filter(|&(carries, _)| carries == any_carries))
            .map(|(_, trial)| trial)
            .sorted_by(|a, b| a.design.cores.by_cost(&b.design.cores).then(a.p99().cmp(&b.p99())));
        for trial in by_cost {
            let beats =
                |cheaper: &Trial| trial.p99().seconds() < WORTHWHILE * cheaper.p99().seconds();
            if is_best(&trial.design.cores) || trials.last().is_none_or(beats) {
                trials.push(trial);
            }
        }
        if !any_carries {
            trials.drain(..trials.len() - 1);
        }
        Ok(Front { trials })
    }

    /// Why a search found nothing, judged by the strongest mix within the limits.
    pub fn obstacle(&self, front: &Front) -> Obstacle {
        let ladder = self.ladder();
        let strongest = ladder[ladder.len() - 1];
        if !self.goal.affords(strongest) {
            return Obstacle::Limits;
        }
        self.obstacle_for(strongest).unwrap_or(match front.quickest().carries_load() {
            true => Obstacle::CoreBursts,
            false => Obstacle::CoreCapacity,
        })
    }

    /// Up to [`RUNGS`] mixes, at even ratios of cost from the first that may carry the load to the
    /// strongest. It is the cheapest mix alone if none is within the limits.
    fn ladder(&self) -> Vec<&CoreSet<'a>> {
        let work = Work::new(self.profile, &self.sizes.coarsened());
        let mut shortest = f64::INFINITY;
        let mut stronger = self.affordable();
        stronger.retain(|mix| {
            let seconds = work.shortest_time(&mix.counts());
            let is_stronger = seconds < shortest;
            shortest = shortest.min(seconds);
            is_stronger
        });
        let Some(&strongest) = stronger.last() else { return vec![&self.mixes[0]] };
        let overloaded =
            |mix: &&CoreSet| matches!(self.obstacle_for(mix), Some(Obstacle::CoreCapacity));
        let carrying = stronger.into_iter().skip_while(overloaded).collect_vec();
        let Some(first) = carrying.first() else { return vec![strongest] };
        let ratio = (strongest.cost() / first.cost()).powf(1.0 / (RUNGS - 1) as f64);
        let rung = |step: i32| {
            let most = first.cost() * ratio.powi(step);
            carrying.iter().rfind(|mix| mix.cost() <= most).copied()
        };
        (0..RUNGS as i32 - 1).filter_map(rung).chain([strongest]).dedup().collect()
    }
}
