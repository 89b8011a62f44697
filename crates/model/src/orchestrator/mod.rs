//! Follows the load by changing the cores in a card's slots.

mod demand;
mod settings;
mod target;

use flexmesh_scheduler::{Core, Policy};
use flexmesh_types::Picos;
use itertools::Itertools;

use self::{demand::Demand, target::Target};
pub use self::{
    demand::Observation,
    settings::{Adaptation, AdaptationError, Card},
};
use crate::CoreSet;

/// What a slot holds. A kind is a place in the profile's kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Slot {
    /// No core. It has no area and draws no watts.
    Empty,
    /// A core of this kind is being loaded.
    Loading(usize),
    /// Its core takes requests.
    Serving(usize),
    /// Its core finishes what it has, and gets nothing new.
    Draining(usize),
    /// Its core, which cannot be removed, is stopped. It has area and draws no watts.
    Parked(usize),
}

/// What the [`Orchestrator`] wants done. Carry out each answer's commands in order, with no
/// dispatch between them.
#[derive(Clone, Debug)]
pub enum Command {
    /// Give this slot nothing new, and call [`Orchestrator::drained`] once it holds no request.
    Drain(usize),
    /// Put a core of `kind` into a slot that holds no request.
    Load {
        /// The slot.
        slot: usize,
        /// A place in the profile's kinds.
        kind: usize,
    },
    /// Give this slot requests again.
    Resume(usize),
    /// Schedule by this policy. It ends every answer that drains or resumes a slot, so a driver
    /// needs only to pass it to [`Scheduler::rearrange`](flexmesh_scheduler::Scheduler::rearrange)
    /// with [`Orchestrator::serving`].
    SetPolicy(Policy),
}

/// Decides which cores a card runs. It has no clock, thread or I/O: call [`Self::wake`] at
/// [`Self::wake_at`] or later, and [`Self::drained`] when a [`Command::Drain`] is done.
///
/// It changes one slot at a time, as a device has one configuration port, and it fills empty slots
/// before it drains any. Each cipher of a [mix](crate::Profile::mix) keeps at least one core. It may
/// have more than an even share of the slots only while the others do not need theirs.
///
/// ```
/// use flexmesh_model::{Adaptation, Command, CoreSet, Observation, Orchestrator, Profile};
/// use flexmesh_types::Bytes;
///
/// let profile = Profile::built_in("paper", "rocca-s")?;
/// let cores = CoreSet::new(&profile, &["L"])?;
/// let mut orchestrator = Orchestrator::new(&cores, Default::default(), Adaptation::default())?;
///
/// let mut seen = Observation { bytes: Bytes(1500 * 400_000), ..Observation::default() };
/// seen.rank_bins[Bytes(1500).rank_bin()] = 400_000;
/// let commands = orchestrator.wake(orchestrator.wake_at(), &[seen]);
/// assert!(matches!(commands[..], [Command::Load { slot: 1, .. }]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Orchestrator {
    settings: Adaptation,
    slots: Vec<Slot>,
    policy: Policy,
    /// One for each cipher.
    targets: Vec<Target>,
    /// The last look at the counts.
    looked: (Picos, Vec<Observation>),
    loaded_at: Option<Picos>,
}

impl Orchestrator {
    /// Starts at time 0, with counts of 0, and with `cores` serving in the first slots under
    /// `policy`. Of the policy it changes only the thresholds.
    pub fn new(
        cores: &CoreSet,
        policy: Policy,
        settings: Adaptation,
    ) -> Result<Self, AdaptationError> {
        let count = settings.check(cores)?;
        let serving = cores.places().iter().map(|&kind| Slot::Serving(kind));
        let mut thresholds = policy.thresholds().unwrap_or_default().iter().copied();
        let target = |(class, cores): (usize, CoreSet)| {
            let own = thresholds.by_ref().take(cores.kind_count() - 1).collect();
            Target::new(&cores, class, own, &settings)
        };
        let targets: Vec<_> = cores.classes().enumerate().map(target).try_collect()?;
        Ok(Self {
            slots: serving.pad_using(count, |_| Slot::Empty).collect(),
            settings,
            policy,
            looked: (Picos(0), vec![Observation::default(); targets.len()]),
            targets,
            loaded_at: None,
        })
    }

    /// When it next has something to do.
    pub fn wake_at(&self) -> Picos {
        self.next_look().min(self.loaded_at.unwrap_or(Picos::MAX))
    }

    /// Tells it the time, and each cipher's counts since the start.
    pub fn wake(&mut self, now: Picos, seen: &[Observation]) -> Vec<Command> {
        let mut commands = Vec::new();
        if now >= self.next_look() {
            self.look(now, seen);
        }
        if self.loaded_at.take_if(|at| now >= *at).is_some() {
            for (number, slot) in self.slots.iter_mut().enumerate() {
                if let Slot::Loading(kind) = *slot {
                    *slot = Slot::Serving(kind);
                    commands.push(Command::Resume(number));
                }
            }
        }
        self.proceed(now, commands)
    }

    /// Tells it that a draining `slot` holds no request any more. Any other slot is ignored.
    pub fn drained(&mut self, now: Picos, slot: usize) -> Vec<Command> {
        let Some(&Slot::Draining(kind)) = self.slots.get(slot) else { return Vec::new() };
        self.slots[slot] = match self.settings.card {
            Card::Reconfigurable { .. } => Slot::Empty,
            Card::Fixed => Slot::Parked(kind),
        };
        self.proceed(now, Vec::new())
    }

    /// Sets its clock back, for a run that outlasts [`Picos`].
    pub fn set_back(&mut self, time: Picos) {
        for at in [Some(&mut self.looked.0), self.loaded_at.as_mut()].into_iter().flatten() {
            *at = Picos(at.0.saturating_sub(time.0));
        }
    }

    /// What each slot holds.
    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    /// The slots as the scheduler should have them.
    pub fn serving(&self, depth: usize) -> Vec<Option<Core>> {
        self.slots.iter().map(|slot| Some(Core { kind: slot.serving()?, depth })).collect()
    }

    /// Whether it will do nothing more while the counts stay as `seen`, so that waking it can wait.
    pub fn is_at_rest(&self, seen: &[Observation]) -> bool {
        seen == self.looked.1 && self.targets.iter().all(Target::is_idle) && !self.is_switching()
    }

    fn look(&mut self, now: Picos, seen: &[Observation]) {
        let (then, before) = std::mem::replace(&mut self.looked, (now, seen.into()));
        let (slots, even_share) = (self.slots.len(), self.slots.len() / self.targets.len());
        for (class, (before, after)) in before.iter().zip(seen).enumerate() {
            let others = self.wanted_slots() - self.targets[class].slots();
            let target = &mut self.targets[class];
            if let Some(demand) = Demand::between(before, after, now - then, target.profile()) {
                target.follow(demand, slots.saturating_sub(others).max(even_share));
            }
        }
        while self.wanted_slots() > slots {
            let largest = self.targets.iter_mut().max_by_key(|target| target.slots());
            largest.into_iter().for_each(Target::give_up_a_slot);
        }
    }

    fn wanted_slots(&self) -> usize {
        self.targets.iter().map(Target::slots).sum()
    }

    fn next_look(&self) -> Picos {
        Picos(self.looked.0.0.saturating_add(self.settings.interval.0))
    }

    fn is_switching(&self) -> bool {
        self.slots.iter().any(|slot| matches!(slot, Slot::Loading(_) | Slot::Draining(_)))
    }

    fn proceed(&mut self, now: Picos, mut commands: Vec<Command>) -> Vec<Command> {
        while !self.is_switching()
            && let Some(command) = self.step(now)
        {
            commands.push(command);
        }
        let rearranged = commands.iter().any(|command| !matches!(command, Command::Load { .. }));
        let serving = self.slots.iter().filter_map(|slot| slot.serving()).collect_vec();
        let mut retuned = false;
        for target in self.targets.iter_mut().filter(|_| self.policy.thresholds().is_some()) {
            retuned |= target.retune(&serving, rearranged);
        }
        if rearranged || retuned {
            let thresholds = self.targets.iter().flat_map(|target| &target.thresholds).copied();
            self.policy = self.policy.clone().with_thresholds(thresholds.collect());
            commands.push(Command::SetPolicy(self.policy.clone()));
        }
        commands
    }

    /// Moves one slot towards the target, the largest missing kind first. As far as it can, it leaves
    /// no cipher without a core.
    fn step(&mut self, now: Picos) -> Option<Command> {
        let of_kind = |kind| self.targets.iter().map(|target| target.counts()[kind]).sum();
        let wanted: Vec<usize> = (0..self.targets[0].counts().len()).map(of_kind).collect();
        let serving = |kind| self.slots.iter().filter(|&&slot| slot == Slot::Serving(kind)).count();
        let find = |wanted: Slot| self.slots.iter().position(|&slot| slot == wanted);
        let profile = self.targets[0].profile();
        let fellows =
            |kind: usize| profile.kinds_of(profile.kinds[kind].class).map(serving).sum::<usize>();
        let missing = (0..wanted.len()).rev().filter(|&kind| serving(kind) < wanted[kind]);
        let surplus = (0..wanted.len()).filter(|&kind| serving(kind) > wanted[kind]);
        let surplus = surplus.min_by_key(|&kind| fellows(kind) == 1);
        if let Some(kind) = missing.min_by_key(|&kind| fellows(kind)) {
            if let Some(slot) = find(Slot::Parked(kind)) {
                self.slots[slot] = Slot::Serving(kind);
                return Some(Command::Resume(slot));
            } else if let Some(slot) = find(Slot::Empty) {
                self.slots[slot] = Slot::Loading(kind);
                self.loaded_at = Some(Picos(now.0.saturating_add(self.settings.switch_time().0)));
                return Some(Command::Load { slot, kind });
            }
        }
        let kind = surplus?;
        let slot = self.slots.iter().rposition(|&slot| slot == Slot::Serving(kind))?;
        self.slots[slot] = Slot::Draining(kind);
        Some(Command::Drain(slot))
    }
}

impl Slot {
    /// The kind of its core, if it has one.
    pub fn kind(self) -> Option<usize> {
        match self {
            Self::Empty => None,
            Self::Loading(kind)
            | Self::Serving(kind)
            | Self::Draining(kind)
            | Self::Parked(kind) => Some(kind),
        }
    }

    /// The kind of its core, if that takes requests.
    pub fn serving(self) -> Option<usize> {
        self.kind().filter(|&kind| self == Self::Serving(kind))
    }
}
