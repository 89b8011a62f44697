//! Changes the cores and the policy: at the caller's word, or the orchestrator's.

use std::io;

use flexmesh_device::CoreIdentity;
use flexmesh_model::{Adaptation, Card, Observation, Profile, Stage};
use flexmesh_scheduler::{Allowance, Arrangement, ConfigError, Core, Policy};
use flexmesh_types::Nanos;

use super::{
    adapter::Adapter,
    cores::{Placed, WorkerId},
    state::State,
    worker::Doorbell,
};
use crate::{Builder, Cipher, CoreKind, Scheduling, SetupError, card, core_list};

impl State {
    pub fn reconfigure(
        &mut self,
        policy: Policy,
        cores: &[crate::Core],
        spawn: impl Fn(WorkerId) -> io::Result<Doorbell>,
        now: Nanos,
    ) -> Result<(), SetupError> {
        if self.is_closed {
            return Err(SetupError::ShutDown);
        } else if self.adapter.is_some() {
            return Err(SetupError::Adapting);
        }
        let ciphers: Vec<_> = self.classes.all.iter().filter_map(|class| class.cipher).collect();
        let kinds = core_list::place(&ciphers, cores)?;
        match kinds.len() {
            0 => return Err(ConfigError::NoCores.into()),
            count if count > Builder::MAX_CORES => return Err(SetupError::TooManyCores),
            _ if !kinds.is_sorted() => return Err(ConfigError::CoreOrder.into()),
            _ => {}
        }
        let place = |(class, kind)| self.place(class, kind);
        let cores: Vec<_> = kinds.into_iter().map(place).collect::<Result<_, _>>()?;
        self.arrangements(&policy, cores.iter().copied().map(Some))?;
        let slots = self.cores.prepare(&cores, spawn)?;
        let has_scheduler = self.cores.card.as_ref().is_some_and(|card| card.slots.has_scheduler);
        let can_be_on_card = has_scheduler
            && cores.iter().all(|core| core.class == 0 && core.hardware.is_some())
            && card::schedule_of(&policy, Vec::new()).is_some();
        self.scheduling = match self.settings.scheduling {
            Some(Scheduling::Card) if !can_be_on_card => {
                return Err(SetupError::CannotScheduleOnCard);
            }
            Some(chosen) => chosen,
            None if can_be_on_card && self.settings.depth.is_none() => Scheduling::Card,
            None => Scheduling::Host,
        };
        self.cores.list(&cores, slots);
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
        let cores: Vec<_> = self.cores.stats().map(|core| core.core()).collect();
        let is_on_card = |kind: &flexmesh_model::CoreKind| {
            kind.name.parse().is_ok_and(|core: crate::Core| core.kind.on_card().is_some())
        };
        let ciphers = self.classes.listed().iter().filter_map(|class| class.cipher);
        let is_same = |(own, its): (Cipher, &String)| its.parse() == Ok(own);
        if profile.ciphers().len() != self.counted.len()
            || (profile.is_mix() && !ciphers.zip(profile.ciphers()).all(is_same))
        {
            return Err(SetupError::Profile("it has other ciphers, or in another order".into()));
        }
        let room = self.cores.room_for_loads().filter(|_| profile.kinds.iter().all(is_on_card));
        settings.card = match (settings.card, room) {
            (Card::Reconfigurable { slots, switch_time }, Some(room)) => {
                Card::Reconfigurable { slots: slots.min(room), switch_time }
            }
            _ => Card::Fixed,
        };
        let place = |class, kind| self.place(class, kind);
        self.adapter =
            Some(Adapter::new(profile, &cores, place, self.policy.clone(), settings, now)?.into());
        self.counted.fill(Observation::default());
        self.cores.card.iter().for_each(|card| card.bell.ring());
        Ok(settings)
    }

    pub fn expect_tenants(&mut self) {
        if !std::mem::replace(&mut self.has_tenants, true) {
            self.set_gates();
        }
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
        if self.adapter.as_ref().is_some_and(|adapter| now >= adapter.wake_at()) {
            self.wake_due_adapter(now);
        }
    }

    fn wake_due_adapter(&mut self, now: Nanos) {
        let Some(adapter) = &mut self.adapter else { return };
        let unassigned = self.cores.card.as_ref().map_or(0, |card| card.unassigned);
        // As many are on their way to a core or in it, and so do not wait.
        let underway = self.cores.serving().flatten().map(|it| it.core.kind.default_depth()).sum();
        for (counted, class) in self.counted.iter_mut().zip(&self.classes.all) {
            counted.waiting =
                class.scheduler.waiting() + class.gate.held() + unassigned.saturating_sub(underway);
        }
        if adapter.wake(now, &self.counted) {
            self.follow_adapter(now);
        }
        self.end_drains(now);
    }

    #[inline]
    pub(super) fn end_drains(&mut self, now: Nanos) {
        while let Some(adapter) = &mut self.adapter
            && let Some(place) = adapter.draining()
            && self.classes.committed(place) == 0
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
        let arrangements = self.arrangements(&policy, self.cores.serving())?;
        for (class, Arrangement { policy, slots }) in self.classes.all.iter_mut().zip(arrangements)
        {
            class.scheduler.rearrange(policy, &slots)?;
        }
        self.set_gates();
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

    fn arrangements(
        &self,
        policy: &Policy,
        cores: impl Iterator<Item = Option<Placed>>,
    ) -> Result<Vec<Arrangement>, ConfigError> {
        let scheduled = |Placed { class, core: crate::Core { kind, .. }, .. }| {
            let depth = self.settings.depth.unwrap_or(kind.default_depth());
            (class, Core { kind: kind as usize, depth })
        };
        let slots: Vec<_> = cores.map(|core| core.map(scheduled)).collect();
        Arrangement::of_each(self.classes.listed().len(), policy, &slots)
    }

    /// A long queue at a core would hold up other tenants, and on the card's one ring other ciphers.
    fn set_gates(&mut self) {
        let is_shared = self.has_tenants || self.classes.listed().len() > 1;
        for (number, class) in self.classes.all.iter_mut().enumerate() {
            if is_shared {
                let own = self.cores.serving().flatten().filter(|core| core.class == number);
                let tasks =
                    |core: Placed| (core.core.kind, core.hardware.map_or(1, CoreIdentity::tasks));
                class.limit_work(&own.map(tasks).collect::<Vec<_>>(), self.settings.capacity);
            } else {
                class.gate.allow(Allowance::of_requests(self.settings.capacity));
            }
        }
    }

    fn place(&self, class: usize, kind: CoreKind) -> Result<Placed, SetupError> {
        let cipher = self.classes.all[class].cipher;
        let hardware = match cipher {
            Some(cipher) => core_list::identity(cipher, kind)?,
            None if kind.on_card().is_some() => return Err(SetupError::NoCard(kind)),
            None => None,
        };
        let cipher = cipher.filter(|_| self.classes.listed().len() > 1);
        Ok(Placed { class, core: crate::Core { kind, cipher }, hardware })
    }
}
