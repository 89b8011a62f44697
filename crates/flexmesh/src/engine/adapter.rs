//! Drives the model's orchestrator by the runtime's clock.

use std::collections::VecDeque;

use flexmesh_model::{
    Adaptation, Command, CoreSet, Observation, Orchestrator, Profile, Slot, Stage,
};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Nanos, Picos};

use super::cores::Placed;
use crate::{Core, CoreKind, SetupError};

const STAGES_KEPT: usize = 100_000;
/// The orchestrator's clock ends after 213 days, so it is set back by this much when it can be.
const DAY: Nanos = Nanos(86_400_000_000_000);

pub(crate) struct Adapter {
    orchestrator: Orchestrator,
    /// Those of the profile, which the orchestrator knows by their places.
    kinds: Vec<Placed>,
    pub policy: Policy,
    /// The runtime's time at the orchestrator's time 0.
    origin: Nanos,
    pub stages: VecDeque<Stage>,
}

impl Adapter {
    /// `place` gives the core of a class and a kind.
    pub fn new(
        profile: &Profile,
        cores: &[Core],
        place: impl Fn(usize, CoreKind) -> Result<Placed, SetupError>,
        policy: Policy,
        settings: Adaptation,
        now: Nanos,
    ) -> Result<Self, SetupError> {
        let kinds =
            profile.kinds.iter().map(|kind| place(kind.class, kind.name.parse::<Core>()?.kind));
        let names: Vec<_> = cores.iter().map(Core::to_string).collect();
        let cores = CoreSet::new(profile, &names)
            .map_err(|error| SetupError::Profile(error.to_string()))?;
        let mut adapter = Self {
            orchestrator: Orchestrator::new(&cores, policy.clone(), settings)?,
            kinds: kinds.collect::<Result<_, _>>()?,
            policy,
            origin: now,
            stages: VecDeque::new(),
        };
        adapter.note(now, Vec::new());
        Ok(adapter)
    }

    /// The core in each slot, and whether it takes requests.
    pub fn slots(&self) -> impl Iterator<Item = Option<(Placed, bool)>> {
        let held = |slot: &Slot| Some((self.kinds[slot.kind()?], slot.serving().is_some()));
        self.orchestrator.slots().iter().map(held)
    }

    pub fn draining(&self) -> Option<usize> {
        self.orchestrator.slots().iter().position(|slot| matches!(slot, Slot::Draining(_)))
    }

    pub fn wake_at(&self) -> Nanos {
        self.origin + Nanos(self.orchestrator.wake_at().0.div_ceil(1000))
    }

    /// Whether it can sleep until the counts change.
    pub fn is_at_rest(&self, seen: &[Observation]) -> bool {
        self.orchestrator.is_at_rest(seen)
    }

    /// Says whether the slots or the policy have changed.
    pub fn wake(&mut self, now: Nanos, seen: &[Observation]) -> bool {
        let time = self.time(now);
        let commands = self.orchestrator.wake(time, seen);
        self.note(now, commands)
    }

    pub fn drained(&mut self, now: Nanos, slot: usize) {
        let time = self.time(now);
        let commands = self.orchestrator.drained(time, slot);
        self.note(now, commands);
    }

    fn time(&mut self, now: Nanos) -> Picos {
        while now - self.origin > DAY + DAY {
            self.origin += DAY;
            self.orchestrator.set_back(Picos(1000 * DAY.0));
        }
        Picos(1000 * (now - self.origin).0)
    }

    fn note(&mut self, now: Nanos, commands: Vec<Command>) -> bool {
        let slots = self.orchestrator.slots();
        if commands.is_empty() && self.stages.back().is_some_and(|last| last.slots == slots) {
            return false;
        }
        let loads = commands.iter().any(|command| matches!(command, Command::Load { .. }));
        for command in commands {
            if let Command::SetPolicy(policy) = command {
                self.policy = policy;
            }
        }
        tracing::info!(?slots, "adapted");
        let start = now.to_picos().unwrap_or(Picos::MAX);
        self.stages.push_back(Stage {
            start,
            slots: slots.into(),
            policy: self.policy.clone(),
            loads,
        });
        if self.stages.len() > STAGES_KEPT {
            self.stages.pop_front();
        }
        true
    }
}
