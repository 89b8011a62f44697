//! Changes the cores and the policy: at the caller's word, or the orchestrator's.

use std::io;

use flexmesh_model::{Adaptation, Card, Observation, Profile, Stage};
use flexmesh_scheduler::{ConfigError, Core, Policy, Scheduler};
use flexmesh_types::Nanos;

use super::{adapter::Adapter, cores::WorkerId, state::State, worker::Doorbell};
use crate::{CoreKind, Scheduling, SetupError, card};

impl State {
    pub fn reconfigure(
        &mut self,
        policy: Policy,
        kinds: &[CoreKind],
        spawn: impl Fn(WorkerId) -> io::Result<Doorbell>,
        now: Nanos,
    ) -> Result<(), SetupError> {
        if self.is_closed {
            return Err(SetupError::ShutDown);
        } else if self.adapter.is_some() {
            return Err(SetupError::Adapting);
        }
        let slots = self.cores.prepare(kinds, spawn)?;
        Scheduler::<()>::new(
            policy.clone(),
            &kinds.iter().map(|&kind| self.core_of(kind)).collect::<Vec<_>>(),
        )?;
        let has_scheduler = self.cores.card.as_ref().is_some_and(|card| card.slots.has_scheduler);
        let can_be_on_card = has_scheduler
            && kinds.iter().all(|kind| kind.on_card().is_some())
            && card::schedule_of(&policy, Vec::new()).is_some();
        self.scheduling = match self.settings.scheduling {
            Some(Scheduling::Card) if !can_be_on_card => {
                return Err(SetupError::CannotScheduleOnCard);
            }
            Some(chosen) => chosen,
            None if can_be_on_card && self.settings.depth.is_none() => Scheduling::Card,
            None => Scheduling::Host,
        };
        self.cores.list(kinds, slots);
        Ok(self.arrange(policy, now)?)
    }

    /// Starts the orchestrator, and gives its settings as the back end allows them.
    pub fn start_adapting(
        &mut self,
        profile: &Profile,
        mut settings: Adaptation,
        now: Nanos,
    ) -> Result<Adaptation, SetupError> {
        if self.adapter.is_some() {
            return Err(SetupError::Adapting);
        }
        let kinds: Vec<_> = self.cores.stats().map(|core| core.kind).collect();
        let is_on_card = |kind: &flexmesh_model::CoreKind| {
            kind.name.parse().is_ok_and(|kind: CoreKind| kind.on_card().is_some())
        };
        let room = self.cores.room_for_loads().filter(|_| profile.kinds.iter().all(is_on_card));
        settings.card = match (settings.card, room) {
            (Card::Reconfigurable { slots, switch_time }, Some(room)) => {
                Card::Reconfigurable { slots: slots.min(room), switch_time }
            }
            _ => Card::Fixed,
        };
        self.adapter =
            Some(Adapter::new(profile, &kinds, self.policy.clone(), settings, now)?.into());
        self.counted = Observation::default();
        self.cores.card.iter().for_each(|card| card.bell.ring());
        Ok(settings)
    }

    pub fn stages(&self) -> Vec<Stage> {
        self.adapter.iter().flat_map(|adapter| adapter.stages.iter().cloned()).collect()
    }

    /// When the orchestrator next wants [`Self::wake_adapter`], unless it waits for requests.
    #[inline]
    pub fn alarm(&self) -> Option<Nanos> {
        let adapter = self.adapter.as_ref()?;
        (self.admitted > 0 || !adapter.is_at_rest(&self.counted)).then(|| adapter.wake_at())
    }

    #[inline]
    pub fn wake_adapter(&mut self, now: Nanos) {
        let Some(adapter) = self.adapter.as_mut().filter(|adapter| now >= adapter.wake_at()) else {
            return;
        };
        let unassigned = self.cores.card.as_ref().map_or(0, |card| card.unassigned);
        // As many are on their way to a core or in it, and so do not wait.
        let underway = self.cores.serving().flatten().map(CoreKind::default_depth).sum();
        self.counted.waiting =
            self.scheduler.waiting() + self.ports.held_back() + unassigned.saturating_sub(underway);
        if adapter.wake(now, &self.counted) {
            self.follow_adapter(now);
        }
        self.end_drains(now);
    }

    #[inline]
    pub(super) fn end_drains(&mut self, now: Nanos) {
        while let Some(adapter) = &mut self.adapter
            && let Some(place) = adapter.draining()
            && self.scheduler.committed(place) == 0
            && self.cores.card.as_ref().is_none_or(|card| card.from_earlier_epochs == 0)
        {
            adapter.drained(now, place);
            self.follow_adapter(now);
        }
    }

    fn follow_adapter(&mut self, now: Nanos) {
        let Some(adapter) = &self.adapter else { return };
        adapter.slots().enumerate().for_each(|(place, held)| self.cores.hold(place, held));
        let policy = adapter.policy.clone();
        self.arrange(policy, now).expect("the orchestrator's policy suits its cores");
    }

    /// Puts the serving cores under `policy`.
    fn arrange(&mut self, policy: Policy, now: Nanos) -> Result<(), ConfigError> {
        let serving: Vec<_> = self.cores.serving().map(|kind| Some(self.core_of(kind?))).collect();
        self.scheduler.rearrange(policy.clone(), &serving)?;
        let slots = self.cores.serving_slots();
        if let Some(card) = &mut self.cores.card {
            // While no core serves, new requests wait on the host.
            let is_wanted = self.scheduling == Scheduling::Card && !slots.is_empty();
            card.set_schedule(card::schedule_of(&policy, slots).filter(|_| is_wanted));
        }
        self.policy = policy;
        let time = self.scheduler_time(now);
        self.dispatch(time);
        Ok(())
    }

    fn core_of(&self, kind: CoreKind) -> Core {
        Core { kind: kind as usize, depth: self.settings.depth.unwrap_or(kind.default_depth()) }
    }
}
