//! Drives the [`Orchestrator`] in the simulator's virtual time.

use flexmesh_scheduler::Policy;
use flexmesh_types::{Picos, Request};

use crate::{
    Adaptation, AdaptationError, Command, CoreSet, Deal, Metrics, Observation, Orchestrator,
    Profile, SimulationError, Simulator, Sink, Slot, Tenants,
};

/// A [`Simulator`] whose cores an [`Orchestrator`] changes as it runs.
pub struct AdaptiveSimulator<'a, S> {
    simulator: Simulator<'a, S>,
    orchestrator: Orchestrator,
    depth: usize,
    interval: Picos,
    deal: Deal,
    /// For each cipher.
    seen: Vec<Observation>,
    /// When the slot that is draining will be done.
    draining: Option<(Picos, usize)>,
    stages: Vec<Stage>,
}

/// How a card stood from some time until the next stage.
#[derive(Clone, Debug)]
pub struct Stage {
    /// When it began.
    pub start: Picos,
    /// What each slot held.
    pub slots: Vec<Slot>,
    /// The policy.
    pub policy: Policy,
    /// Whether it began with a [`Command::Load`].
    pub loads: bool,
}

impl<'a, S: Sink> AdaptiveSimulator<'a, S> {
    /// Starts with `cores`. `sink` must have a core for each of the [slots](Adaptation::check).
    pub fn new(
        cores: &CoreSet<'a>,
        policy: Policy,
        depth: usize,
        tenants: Tenants,
        settings: Adaptation,
        sink: S,
    ) -> Result<Self, AdaptationError> {
        let orchestrator = Orchestrator::new(cores, policy.clone(), settings)?;
        let slots = orchestrator.slots().to_vec();
        Ok(Self {
            simulator: Simulator::for_tenants(cores, policy.clone(), depth, tenants, sink)?,
            orchestrator,
            depth,
            interval: settings.interval,
            deal: cores.profile().deal().clone(),
            seen: vec![Observation::default(); cores.profile().ciphers().len()],
            draining: None,
            stages: vec![Stage { start: Picos(0), slots, policy, loads: false }],
        })
    }

    /// As [`Simulator::feed`]. A request that arrives at the instant of a change comes after it.
    pub fn feed(&mut self, mut requests: &[Request]) -> Result<(), SimulationError> {
        while let Some(first) = requests.first() {
            let arrival = self.simulator.time_of(first)?;
            while self.next_event() <= arrival {
                self.handle(self.next_event() + self.skippable(arrival))?;
            }
            let next = self.next_event();
            let is_sooner =
                |request: &&Request| self.simulator.time_of(request).is_ok_and(|at| at < next);
            let sooner;
            (sooner, requests) = requests.split_at(requests.iter().take_while(is_sooner).count());
            for request in sooner {
                self.seen[self.deal.of(request.flow)].add(request.size);
            }
            self.simulator.feed(sooner)?;
        }
        Ok(())
    }

    /// Lets the cores work off the backlog, and sums up.
    pub fn finish(mut self) -> Result<(Metrics, Vec<Stage>), SimulationError> {
        while !self.is_empty() {
            self.handle(self.next_event())?;
        }
        let metrics = self.simulator.finish()?;
        let within = self.stages.partition_point(|stage| stage.start < metrics.last_finish);
        self.stages.truncate(within.max(1));
        Ok((metrics, self.stages))
    }

    /// Whether every request so far has finished.
    fn is_empty(&self) -> bool {
        !self.simulator.is_busy()
            && (0..self.seen.len()).all(|class| self.simulator.waiting(class) == 0)
    }

    fn next_event(&self) -> Picos {
        self.orchestrator.wake_at().min(self.draining.map_or(Picos::MAX, |(at, _)| at))
    }

    /// The whole intervals before `arrival` in which nothing would happen.
    fn skippable(&self, arrival: Picos) -> Picos {
        let rests = self.is_empty() && self.orchestrator.is_at_rest(&self.seen);
        let pause = if rests { (arrival - self.next_event()).0 } else { 0 };
        Picos(pause - pause % self.interval.0)
    }

    fn handle(&mut self, now: Picos) -> Result<(), SimulationError> {
        self.simulator.run_until(now)?;
        for (class, seen) in self.seen.iter_mut().enumerate() {
            seen.waiting = self.simulator.waiting(class);
        }
        let commands = match self.draining.take_if(|&mut (at, _)| at <= now) {
            Some((_, slot)) => self.orchestrator.drained(now, slot),
            None => self.orchestrator.wake(now, &self.seen),
        };
        let last = self.stages.last().expect("there is a first stage");
        if commands.is_empty() && last.slots == self.orchestrator.slots() {
            return Ok(());
        }
        let (slots, policy) = (self.orchestrator.slots().to_vec(), last.policy.clone());
        let mut stage = Stage { start: now, slots, policy, loads: false };
        for command in commands {
            match command {
                Command::Drain(slot) => self.draining = Some((self.simulator.done_at(slot), slot)),
                Command::Load { .. } => stage.loads = true,
                Command::Resume(_) => {}
                Command::SetPolicy(policy) => {
                    self.simulator
                        .rearrange(policy.clone(), &self.orchestrator.serving(self.depth))
                        .expect("the policy suits the slots");
                    stage.policy = policy;
                }
            }
        }
        self.stages.pop_if(|last| last.start == now && !last.loads);
        self.stages.push(stage);
        Ok(())
    }
}

impl Stage {
    /// The area of the cores in the slots, whether they serve or not.
    pub fn area(&self, profile: &Profile) -> f64 {
        self.slots.iter().filter_map(|slot| Some(profile.kinds[slot.kind()?].area)).sum()
    }

    /// The watts of all the cores but the parked ones, if the profile has them.
    pub fn core_watts(&self, profile: &Profile) -> Option<f64> {
        let running = self.slots.iter().filter(|slot| !matches!(slot, Slot::Parked(_)));
        let kinds = running.filter_map(|slot| slot.kind());
        kinds
            .map(|kind| profile.kinds[kind].watts)
            .sum::<Option<f64>>()
            .filter(|_| profile.has_watts())
    }

    /// The cores that take requests, if any do.
    pub fn serving<'a>(&self, profile: &'a Profile) -> Option<CoreSet<'a>> {
        let kinds: Vec<_> = self.slots.iter().filter_map(|slot| slot.serving()).collect();
        (!kinds.is_empty()).then(|| CoreSet::of(profile, kinds))
    }

    /// The mean of `figure` over `stages`, of which the last ends at `end`.
    pub fn mean(stages: &[Self], end: Picos, figure: impl Fn(&Self) -> Option<f64>) -> Option<f64> {
        let end = end.max(Picos(1));
        let ends = stages.iter().skip(1).map(|stage| stage.start).chain([end]);
        let share = |(stage, until): (&Self, Picos)| {
            Some(figure(stage)? * (until - stage.start).0 as f64 / end.0 as f64)
        };
        stages.iter().zip(ends).map(share).sum()
    }
}
