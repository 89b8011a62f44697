//! Where a request goes once the scheduler has chosen its core.

use std::{collections::VecDeque, io, mem, sync::Arc};

use flexmesh_types::Nanos;

use super::worker::Doorbell;
use crate::{
    CardStats, CoreKind, CoreStats, Request, SetupError,
    card::{Bell, CardTask, Slots},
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

struct Place {
    /// Its slot, while it is a core of the card.
    slot: Option<u8>,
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

pub(crate) struct CardEnd {
    pub slots: Slots,
    pub stats: CardStats,
    inbox: VecDeque<CardTask>,
    bell: Arc<Bell>,
}

impl CardEnd {
    pub fn new(slots: Slots, bell: Arc<Bell>) -> Self {
        Self { slots, stats: CardStats::default(), inbox: VecDeque::new(), bell }
    }

    pub fn take_inbox(&mut self, into: &mut VecDeque<CardTask>) {
        into.append(&mut self.inbox);
        self.bell.silence();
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
    /// Starts the threads that `kinds` need and finds their slots, but lists nothing yet.
    pub fn prepare(
        &mut self,
        kinds: &[CoreKind],
        spawn: impl Fn(WorkerId) -> io::Result<Doorbell>,
    ) -> Result<Vec<Option<u8>>, SetupError> {
        if self.card.is_some() && self.spare.is_none() {
            self.spare = Some(Worker::new(spawn(None))?);
        }
        let prepare = |(core, &kind): (usize, &CoreKind)| {
            if core == self.places.len() {
                self.places.push(Place { slot: None, worker: None, stats: CoreStats::new(kind) });
            }
            if let Some(size) = kind.on_card() {
                let earlier = kinds[..core].iter().filter(|&&other| other == kind).count();
                let card = self.card.as_ref().ok_or(SetupError::NoCard(kind))?;
                return card.slots.nth(size, earlier).map(Some);
            }
            if self.places[core].worker.is_none() {
                self.places[core].worker = Some(Worker::new(spawn(Some(core)))?);
            }
            Ok(None)
        };
        kinds.iter().enumerate().map(prepare).collect()
    }

    pub fn list(&mut self, kinds: &[CoreKind], slots: Vec<Option<u8>>) {
        for ((place, &kind), slot) in self.places.iter_mut().zip(kinds).zip(slots) {
            (place.stats.kind, place.slot) = (kind, slot);
        }
        self.listed = kinds.len();
    }

    /// Whether the cores can serve it. Beside a card, all serve only what the card does.
    #[inline]
    pub fn can_serve(&self, request: &Request) -> bool {
        self.card.as_ref().is_none_or(|card| request.suits(card.slots.cipher))
    }

    #[inline]
    pub fn give(&mut self, core: WorkerId, request: Request, now: Nanos) {
        if let Some(core) = core
            && let Some(slot) = self.places[core].slot
            && let Some(card) = &mut self.card
        {
            if card.inbox.is_empty() {
                card.bell.ring();
            }
            card.inbox.push_back(CardTask { request, core: core as u16, slot, committed: now });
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
        self.places[..self.listed].iter().map(|place| place.stats)
    }

    #[inline]
    fn worker(&mut self, core: WorkerId) -> &mut Worker {
        let worker = core.map_or(&mut self.spare, |core| &mut self.places[core].worker);
        worker.as_mut().expect("a worker is started before it is listed")
    }
}
