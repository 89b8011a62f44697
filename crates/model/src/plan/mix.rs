//! Plans a card for several ciphers: each as if it had the card to itself, and then all together,
//! since they share the link and one policy.

use std::num::NonZeroUsize;

use flexmesh_histogram::{SizeCounter, Sizes};
use flexmesh_types::{BitRate, Picos, Request};
use itertools::Itertools;
use rayon::prelude::*;

use super::{Goal, Obstacle, Planner, Search, front::WORTHWHILE, judge::Judge};
use crate::{CoreSet, Design, Profile, SimulationError, TooManyMixes, Trial};

/// How often the cores of a cipher that misses the goal in company are planned again.
const ROUNDS: usize = 24;
/// The most designs on the front that are dearer than the best.
const RUNGS: usize = 8;

/// The cores for a [mix](Profile::mix) of ciphers.
pub struct MixPlan<'a> {
    /// The answer, if there is one, and what it took over all the ciphers.
    pub search: Search<'a>,
    /// The answer or the closest design, and then dearer ones of lower p99.
    pub front: Vec<Trial<'a>>,
    /// As [`Planner::headroom`].
    pub headroom: Option<BitRate>,
    /// Why there is no answer, with the class of the cipher that fails even alone.
    pub obstacle: Option<(Option<usize>, Obstacle)>,
}

/// Why a mix cannot be planned.
#[derive(Debug, thiserror::Error)]
pub enum MixError {
    /// The trace has too few flows.
    #[error("none of the trace's flows falls to {0}")]
    NoFlow(String),
    /// Each cipher needs a core.
    #[error("there are more ciphers than there may be cores")]
    TooFewCores,
    /// One cipher has too many kinds.
    #[error(transparent)]
    Mixes(#[from] TooManyMixes),
    /// A replay failed.
    #[error(transparent)]
    Simulation(#[from] SimulationError),
}

/// One cipher's cores and requests.
struct Part {
    profile: Profile,
    requests: Vec<Request>,
    sizes: Sizes,
    goal: Goal,
    /// Its cheapest cores, or else the closest, and then dearer ones: their kinds and their p99.
    ladder: Vec<(Vec<usize>, Picos)>,
    obstacle: Option<Obstacle>,
}

struct MixPlanner<'a, 'r> {
    profile: &'a Profile,
    judge: Judge<'r>,
    sizes: &'r Sizes,
    depth: NonZeroUsize,
    is_exact: bool,
    effort: Search<'a>,
}

impl<'a> MixPlan<'a> {
    /// Finds cheap cores with which every cipher meets `goal`. `is_exact` is [`Planner::exact`].
    pub fn new(
        profile: &'a Profile,
        (requests, sizes): (&[Request], &Sizes),
        goal: Goal,
        depth: NonZeroUsize,
        is_exact: bool,
    ) -> Result<Self, MixError> {
        let judge = Judge { requests, goal };
        MixPlanner { profile, judge, sizes, depth, is_exact, effort: Search::default() }.plan()
    }
}

impl<'a> MixPlanner<'a, '_> {
    fn plan(mut self) -> Result<MixPlan<'a>, MixError> {
        let classes = 0..self.profile.ciphers().len();
        let mut parts: Vec<_> = classes.map(|class| self.part(class)).try_collect()?;
        parts.iter_mut().try_for_each(|part| self.plan_alone(part))?;
        self.fit_slots(&mut parts)?;
        let mut trial = self.replay(&parts)?;
        for _ in 0..ROUNDS {
            if parts.iter().any(|part| part.obstacle.is_some())
                || !self.strengthen_late(&mut parts, &trial)?
            {
                break;
            }
            self.fit_slots(&mut parts)?;
            trial = self.replay(&parts)?;
        }

        let goal = self.judge.goal;
        let best = Some(&trial).filter(|trial| goal.is_met_by(trial));
        let alone = (0..).zip(&parts).find_map(|(class, part)| Some((Some(class), part.obstacle?)));
        let together = match () {
            () if !goal.affords(&trial.design.cores) => Obstacle::Limits,
            () if !trial.carries_load() => Obstacle::LinkCapacity,
            () if self.profile.link.is_some() => Obstacle::LinkBursts,
            () => Obstacle::CoreBursts,
        };
        Ok(MixPlan {
            headroom: best.map(|best| self.judge.headroom(best)).transpose()?.flatten(),
            obstacle: best.is_none().then(|| alone.unwrap_or((None, together))),
            search: Search { best: best.cloned(), ..self.effort.clone() },
            front: self.front(parts, trial)?,
        })
    }

    fn part(&self, class: usize) -> Result<Part, MixError> {
        let (profile, Judge { requests, goal }) = (self.profile, self.judge);
        let is_own = |request: &Request| profile.deal().of(request.flow) == class;
        let requests = requests.iter().copied().filter(is_own).collect_vec();
        if requests.is_empty() {
            return Err(MixError::NoFlow(profile.ciphers()[class].clone()));
        }
        let mut sizes = SizeCounter::default();
        requests.iter().for_each(|request| sizes.add(request.size));
        let room = (goal.max_cores.get() + 1).saturating_sub(profile.ciphers().len());
        let max_cores = NonZeroUsize::new(room).ok_or(MixError::TooFewCores)?;
        Ok(Part {
            profile: profile.part(class),
            requests,
            sizes: sizes.sizes(),
            goal: Goal { p99: goal.p99, max_cores, ..Goal::default() },
            ladder: Vec::new(),
            obstacle: None,
        })
    }

    fn plan_alone(&mut self, part: &mut Part) -> Result<(), MixError> {
        let planner =
            Planner::new(&part.profile, (&part.requests, &part.sizes), part.goal, self.depth)?;
        let planner = if self.is_exact { planner.exact() } else { planner };
        let search = planner.search()?;
        self.effort.mixes += search.mixes;
        self.effort.ruled_out += search.ruled_out;
        self.effort.screened += search.screened;
        self.effort.replayed += search.replayed;
        let front = planner.front(search.best.as_ref())?;
        let first = search.best.as_ref().unwrap_or(front.quickest());
        let from_first = front.trials.iter().skip_while(|it| it.design.cores != first.design.cores);
        part.ladder = from_first.map(|it| (it.design.cores.places().into(), it.p99())).collect();
        part.obstacle = search.best.is_none().then(|| planner.obstacle(&front));
        Ok(())
    }

    /// Takes slots from whichever cipher has most, until all fit.
    fn fit_slots(&mut self, parts: &mut [Part]) -> Result<(), MixError> {
        let count = |part: &Part| part.ladder[0].0.len();
        while parts.iter().map(count).sum::<usize>() > self.judge.goal.max_cores.get() {
            let part = parts.iter_mut().max_by_key(|part| count(part)).expect("there are ciphers");
            part.goal.max_cores =
                NonZeroUsize::new(count(part) - 1).ok_or(MixError::TooFewCores)?;
            self.plan_alone(part)?;
        }
        Ok(())
    }

    /// Gives each cipher that is late in `trial` the next cores that are quicker alone. Says
    /// whether any has got some.
    fn strengthen_late(&mut self, parts: &mut [Part], trial: &Trial) -> Result<bool, MixError> {
        let Some(target) = self.judge.goal.p99 else { return Ok(false) };
        let mut any = false;
        for (part, group) in parts.iter_mut().zip(&trial.metrics.ciphers) {
            if group.in_order_latency.p99 > target && part.ladder.len() > 1 {
                part.goal.p99 = Some(Picos((WORTHWHILE * part.ladder[0].1.0 as f64) as u64));
                self.plan_alone(part)?;
                part.obstacle = None;
                any = true;
            }
        }
        Ok(any)
    }

    /// The first cores of every ladder together, under the policy that suits them best.
    fn replay(&self, parts: &[Part]) -> Result<Trial<'a>, SimulationError> {
        let designs = Design::each_policy(&self.cores(parts), self.depth.get(), self.sizes);
        let replay = |design: Design<'a>| design.replay(self.judge.requests, ());
        let trials: Vec<_> =
            designs.into_par_iter().with_max_len(1).map(replay).collect::<Result<_, _>>()?;
        let best = trials.into_iter().min_by_key(|trial| (!trial.carries_load(), trial.p99()));
        Ok(best.expect("there are policies"))
    }

    fn cores(&self, parts: &[Part]) -> CoreSet<'a> {
        let kinds = parts.iter().enumerate().flat_map(|(class, part)| {
            part.ladder[0].0.iter().map(move |kind| self.profile.kinds_of(class).start + kind)
        });
        CoreSet::of(self.profile, kinds.collect())
    }

    /// Moves the slowest cipher up its ladder, again and again.
    fn front(&self, mut parts: Vec<Part>, first: Trial<'a>) -> Result<Vec<Trial<'a>>, MixError> {
        let mut front = vec![first];
        for _ in 0..RUNGS {
            let slowest = parts.iter_mut().max_by_key(|part| part.ladder[0].1);
            let Some(slowest) = slowest.filter(|part| part.ladder.len() > 1) else { break };
            slowest.ladder.remove(0);
            let cores = self.cores(&parts);
            if cores.places().len() > self.judge.goal.max_cores.get()
                || !self.judge.goal.affords(&cores)
            {
                break;
            }
            let (trial, cheaper) = (self.replay(&parts)?, &front[front.len() - 1]);
            if trial.carries_load() && trial.p99().seconds() < WORTHWHILE * cheaper.p99().seconds()
            {
                front.push(trial);
            }
        }
        Ok(front)
    }
}
