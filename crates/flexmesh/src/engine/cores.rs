//! Where a request goes once the scheduler has chosen its core.

use std::{io, mem};

use flexmesh_device::CoreIdentity;
use flexmesh_types::Nanos;

use super::worker::Doorbell;
use crate::{
    Core, CoreStats, Request, SetupError,
    card::{CardEnd, Choice, Order},
};

/// A core's place in the list, or `None` for the spare worker, which serves what a card cannot.
pub(crate) type WorkerId = Option<usize>;

#[derive(Default)]
pub(crate) struct Cores {
    places: Vec<Place>,
    /// Places past these have been retired.
    listed: usize,
    spare: Option<Worker>,
    pub card: Option<CardEnd>,
}

/// A core, once its cipher is settled.
#[derive(Clone, Copy)]
pub(crate) struct Placed {
    pub class: usize,
    /// It names its cipher only where there are several.
    pub core: Core,
    /// Absent for a thread.
    pub hardware: Option<CoreIdentity>,
}

struct Place {
    core: Placed,
    /// Its slot, while it is a core of the card.
    slot: Option<u8>,
    /// The orchestrator may have taken it out of service.
    is_serving: bool,
    /// Started when the place first holds a CPU core.
    worker: Option<Worker>,
    stats: CoreStats,
}

struct Worker {
    inbox: Vec<Request>,
    /// Whether it needs the doorbell to look again.
    is_waiting: bool,
    doorbell: Doorbell,
}

impl Place {
    fn new(&core: &Placed) -> Self {
        let stats = CoreStats::new(core.core.kind);
        Self { core, slot: None, is_serving: false, worker: None, stats }
    }
}

impl Worker {
    fn new(doorbell: io::Result<Doorbell>) -> Result<Self, SetupError> {
        Ok(Self {
            inbox: Vec::new(),
            is_waiting: true,
            doorbell: doorbell.map_err(SetupError::Thread)?,
        })
    }

    #[inline]
    fn give(&mut self, request: Request) {
        self.inbox.push(request);
        if mem::take(&mut self.is_waiting) {
            self.doorbell.ring();
        }
    }
}

impl Cores {
    /// Starts the threads that `cores` need and finds their slots, but lists nothing yet.
    pub fn prepare(
        &mut self,
        cores: &[Placed],
        spawn: impl Fn(WorkerId) -> io::Result<Doorbell>,
    ) -> Result<Vec<Option<u8>>, SetupError> {
        if self.card.is_some() && self.spare.is_none() {
            self.spare = Some(Worker::new(spawn(None))?);
        }
        let prepare = |(number, core): (usize, &Placed)| {
            if number == self.places.len() {
                self.places.push(Place::new(core));
            }
            if let Some((hardware, card)) = core.hardware.zip(self.card.as_ref()) {
                let earlier = cores[..number].iter().filter(|it| it.hardware == core.hardware);
                return card.slots.nth(hardware, earlier.count()).map(Some);
            }
            if self.places[number].worker.is_none() {
                self.places[number].worker = Some(Worker::new(spawn(Some(number)))?);
            }
            Ok(None)
        };
        cores.iter().enumerate().map(prepare).collect()
    }

    pub fn list(&mut self, cores: &[Placed], slots: Vec<Option<u8>>) {
        for ((place, &core), slot) in self.places.iter_mut().zip(cores).zip(slots) {
            (place.core, place.slot, place.is_serving) = (core, slot, true);
        }
        self.listed = cores.len();
    }

    /// How many places there can be, if the card can load cores.
    pub fn room_for_loads(&self) -> Option<usize> {
        let slots = &self.card.as_ref().filter(|card| card.slots.can_load_cores)?.slots;
        Some(self.listed + slots.all.iter().filter(|core| core.is_none()).count())
    }

    /// Gives a place a core, which may be out of service, or none. A card loads it if need be.
    pub fn hold(&mut self, number: usize, held: Option<(Placed, bool)>) {
        if number >= self.listed {
            let (Some((core, _)), Some(card)) = (held, &self.card) else { return };
            let is_taken =
                |slot| self.places[..number].iter().any(|place| place.slot == Some(slot));
            let free =
                (0..).zip(&card.slots.all).find(|&(slot, core)| core.is_none() && !is_taken(slot));
            let slot = free.map(|(slot, _)| slot);
            self.places.resize_with(self.places.len().max(number + 1), || Place::new(&core));
            (self.places[number].slot, self.listed) = (slot, number + 1);
        }
        let place = &mut self.places[number];
        (place.core, place.is_serving) = held.unwrap_or((place.core, false));
        if let Some((slot, card)) = place.slot.zip(self.card.as_mut()) {
            let core = held.and_then(|(core, _)| core.hardware);
            if mem::replace(&mut card.slots.all[usize::from(slot)], core) != core {
                card.order(Order::Load(slot, core));
            }
        }
    }

    /// The core at each place that takes requests.
    pub fn serving(&self) -> impl Iterator<Item = Option<Placed>> {
        self.places[..self.listed].iter().map(|place| place.is_serving.then_some(place.core))
    }

    pub fn serving_slots(&self) -> Vec<(u8, CoreIdentity)> {
        let held = |slot: u8| Some((slot, self.card.as_ref()?.slots.all[usize::from(slot)]?));
        let serving = self.places[..self.listed].iter().filter(|place| place.is_serving);
        serving.filter_map(|place| held(place.slot?)).collect()
    }

    /// Takes back requests from the card's `slot`, or from none. Gives the place that the host's
    /// scheduler committed them to, and the one that served them.
    #[inline]
    pub fn take_back(
        &mut self,
        choice: Choice,
        slot: Option<u8>,
        count: usize,
    ) -> (WorkerId, Option<u16>) {
        match choice {
            Choice::Host { core, .. } => (Some(core.into()), slot.and(Some(core))),
            Choice::Card { epoch } => {
                self.card.iter_mut().for_each(|card| card.take_back_unassigned(epoch, count));
                // Its core may have left the list since.
                let place = self.places.iter().position(|place| place.slot == slot).unwrap_or(0);
                (None, slot.and(Some(place as u16)))
            }
        }
    }

    #[inline]
    pub fn give(&mut self, core: WorkerId, request: Request, now: Nanos) {
        if let Some(core) = core
            && let Some(slot) = self.places[core].slot
            && let Some(card) = &mut self.card
        {
            card.give(request, Choice::Host { core: core as u16, slot }, now);
        } else {
            self.worker(core).give(request);
        }
    }

    /// Swaps the empty `batch` for what is committed to a worker. With none, it is to wait.
    pub fn next_batch(&mut self, core: WorkerId, batch: &mut Vec<Request>) {
        let worker = self.worker(core);
        mem::swap(batch, &mut worker.inbox);
        worker.is_waiting = batch.is_empty();
    }

    pub fn ring_all(&self) {
        let workers = self.places.iter().map(|place| &place.worker).chain([&self.spare]);
        workers.flatten().for_each(|worker| worker.doorbell.ring());
        self.card.iter().for_each(|card| card.bell.ring());
    }

    pub fn stats_mut(&mut self, core: usize) -> &mut CoreStats {
        &mut self.places[core].stats
    }

    pub fn add_card_busy(&mut self, by_slot: &[Nanos]) {
        for place in &mut self.places[..self.listed] {
            let busy = place.slot.and_then(|slot| by_slot.get(usize::from(slot)));
            place.stats.busy += busy.copied().unwrap_or_default();
        }
    }

    pub fn stats(&self) -> impl Iterator<Item = CoreStats> {
        self.places[..self.listed].iter().map(|place| {
            let Core { kind, cipher } = place.core.core;
            CoreStats { kind, cipher, ..place.stats }
        })
    }

    #[inline]
    fn worker(&mut self, core: WorkerId) -> &mut Worker {
        let worker = core.map_or(&mut self.spare, |core| &mut self.places[core].worker);
        worker.as_mut().expect("a worker is started before it is listed")
    }
}
