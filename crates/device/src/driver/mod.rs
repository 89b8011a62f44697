//! Submits requests to a card and collects them, trusting nothing that it reports.

mod counters;
mod error;
mod frames;
mod keys;
mod setup;
mod task;

use std::collections::VecDeque;

pub use counters::{Counters, SlotCounters};
pub use error::Error;
use flexmesh_types::Nanos;
use frames::{Frame, Frames};
use keys::Keys;
pub(crate) use setup::POOL_BYTES;
use setup::{COMPLETIONS, Clock, ENTRY_BYTES, FRAMES, RING_ENTRIES, SUBMISSIONS};
pub use task::{Ending, Parts, Task};

use crate::{
    Bus, CoreIdentity, Memory, Schedule,
    interface::{Completion, Descriptor, Status, limit, register},
};

/// An interrupt waits for this many completions, if so many are outstanding.
const COALESCED: usize = 16;
/// A sleep is this share of the patience, which is all that a lost interrupt can cost.
const SLEEPS: u64 = 256;

/// Drives one card. Every task that it accepts comes back from [`Driver::poll`] exactly once.
///
/// It copies each request into a DMA pool of its own, and the result back only on success. So the
/// card cannot reach the caller's memory, and unverified plaintext never leaves the pool. Dropping
/// the driver resets the card and wipes the pool.
pub struct Driver<T: Task> {
    bus: Box<dyn Bus>,
    memory: Memory,
    clock: Clock,
    slots: Vec<Option<CoreIdentity>>,
    /// In MHz, if the card has a scheduler.
    scheduler_clock: Option<u32>,
    schedule: Option<Schedule>,
    is_held_to_one_task: bool,
    keys: Keys<T::Key>,
    frames: Frames,
    /// From the oldest outstanding request on.
    entries: VecDeque<Entry<T>>,
    /// The number of the first of `entries`.
    oldest: u64,
    /// The card counts these two from its reset, like `oldest`.
    announced: u64,
    seen: u64,
    /// Since when `oldest` has been watched.
    watched_since: Option<Nanos>,
    coalesced: usize,
    health: Health,
}

struct Entry<T> {
    /// Absent once it has ended.
    task: Option<T>,
    frame: Frame,
    slot: Option<u8>,
}

enum Health {
    Sound,
    /// The next poll reports this.
    Failing(Error),
    /// The card may still write anywhere in the pool, so none of it is used.
    NeedsReset,
}

impl<T: Task> Driver<T> {
    /// Checks that the device is a card of our version, resets it and discovers its cores.
    pub fn open(mut bus: Box<dyn Bus>) -> Result<Self, Error> {
        setup::identify(&mut *bus)?;
        setup::reset(&mut *bus)?;
        let slots = setup::slots(&mut *bus)?;
        let scheduler_clock = setup::scheduler_clock(&mut *bus)?;
        let memory = bus.map(POOL_BYTES)?;
        setup::configure(&mut *bus, &memory)?;
        Ok(Self {
            bus,
            memory,
            clock: Clock::start(),
            slots,
            scheduler_clock,
            schedule: None,
            is_held_to_one_task: false,
            keys: Keys::new(),
            frames: Frames::new(FRAMES..POOL_BYTES),
            entries: VecDeque::with_capacity(RING_ENTRIES),
            oldest: 0,
            announced: 0,
            seen: 0,
            watched_since: None,
            coalesced: 0,
            health: Health::Sound,
        })
    }

    /// The core in each slot.
    pub fn slots(&self) -> &[Option<CoreIdentity>] {
        &self.slots
    }

    /// Whether the card can choose slots itself.
    pub fn has_scheduler(&self) -> bool {
        self.scheduler_clock.is_some()
    }

    /// Sets the card's scheduler, also for the requests that wait in it, and through resets.
    pub fn set_schedule(&mut self, schedule: Schedule) {
        let mut writes = self.scheduler_clock.into_iter().flat_map(|clock| schedule.writes(clock));
        let written = writes.try_for_each(|(offset, value)| self.bus.write(offset, value));
        self.note(written);
        self.schedule = Some(schedule);
    }

    /// Holds each unit of the block cores to one task and one key, or lets them go, also through
    /// resets. It is a baseline to measure against.
    pub fn hold_to_one_task(&mut self, holds: bool) {
        let written = self.bus.write(register::ONE_TASK, holds.into());
        self.note(written);
        self.is_held_to_one_task = holds;
    }

    /// Puts another core, or none, into a slot that has no request; see [`Bus::load_core`].
    pub fn load_core(&mut self, slot: u8, core: Option<CoreIdentity>) -> Result<(), Error> {
        self.bus.load_core(slot, core)?;
        self.slots[usize::from(slot)] = core;
        Ok(())
    }

    /// The path to the card.
    pub fn bus(&self) -> &dyn Bus {
        &*self.bus
    }

    /// How many accepted tasks have not come back.
    #[inline]
    pub fn outstanding(&self) -> usize {
        match self.health {
            Health::NeedsReset => 0,
            _ => (self.submitted() - self.seen) as usize,
        }
    }

    /// How many times a key has been written to the card.
    pub fn key_loads(&self) -> u64 {
        self.keys.loads
    }

    /// Accepts a task for `slot`, or else for the card's [schedule](Self::set_schedule). The card
    /// learns of it at the next [`Self::ring`]. It gives the task back if the ring, the pool or the
    /// key table is full, or the card has failed.
    ///
    /// # Panics
    /// If a part is longer than the card takes; see [`limit::REQUEST_BYTES`].
    #[inline]
    pub fn submit(&mut self, mut task: T, slot: Option<u8>) -> Result<(), T> {
        let parts = task.parts();
        assert!(
            parts.associated.len() + parts.message.len() <= limit::REQUEST_BYTES as usize
                && parts.nonce.len().max(parts.tag.len()) <= ENTRY_BYTES,
            "the request is too long for the card"
        );
        let has_room = matches!(self.health, Health::Sound) && self.entries.len() < RING_ENTRIES;
        let Some(frame) = self.frames.find(&parts).filter(|_| has_room) else { return Err(task) };
        let number = self.submitted();
        let place = self.keys.place(&mut *self.bus, parts.key, number, self.oldest);
        let Some(Some(key)) = self.note(place) else { return Err(task) };

        self.frames.take(frame);
        frame.copy_in(&self.memory, &parts);
        let descriptor = Descriptor {
            frame: frame.start,
            message_bits: (8 * parts.message.len() as u32)
                .saturating_sub((parts.unused_bits % 8).into()),
            associated_bytes: parts.associated.len() as u32,
            key: key.into(),
            slot: slot.unwrap_or(limit::ANY_SLOT as u8),
            cipher: parts.cipher as u8,
            opens: parts.opens.into(),
            variant: parts.variant,
            nonce_bytes: parts.nonce.len() as u8,
            tag_bytes: parts.tag.len() as u8,
            ..Descriptor::default()
        };
        self.memory.write(SUBMISSIONS + ring_offset(number), &descriptor.to_bytes());
        self.entries.push_back(Entry { task: Some(task), frame, slot });
        Ok(())
    }

    /// Tells the card of all new tasks, with one write.
    #[inline]
    pub fn ring(&mut self) {
        if self.announced < self.submitted() {
            self.announced = self.submitted();
            Memory::barrier();
            let written = self.bus.write(register::DOORBELL, self.announced as u32);
            self.note(written);
        }
    }

    /// Rings, and hands the tasks that have ended to `ended`. On an error it has
    /// [given up](Self::give_up).
    #[inline]
    pub fn poll(&mut self, mut ended: impl FnMut(T, Ending)) -> Result<(), Error> {
        self.ring();
        let outcome = match self.health {
            Health::Sound => self.collect(&mut ended),
            _ => match std::mem::replace(&mut self.health, Health::NeedsReset) {
                Health::Failing(error) => Err(error),
                _ => Ok(()),
            },
        };
        outcome.inspect_err(|_| self.give_up(ended))
    }

    /// Hands every outstanding task to `ended` as failed, and accepts no more until
    /// [`Self::reset`] succeeds.
    pub fn give_up(&mut self, mut ended: impl FnMut(T, Ending)) {
        self.health = Health::NeedsReset;
        for Entry { task, slot, .. } in self.entries.drain(..) {
            task.into_iter().for_each(|task| ended(task, Ending { slot, status: None }));
        }
    }

    /// Stops the card's DMA, wipes the pool and starts afresh.
    ///
    /// # Panics
    /// If a task is outstanding.
    pub fn reset(&mut self) -> Result<(), Error> {
        assert!(self.entries.is_empty(), "a reset would lose tasks");
        self.health = Health::NeedsReset;
        self.stop()?;
        if setup::slots(&mut *self.bus)? != self.slots {
            return Err(Error::Changed);
        }
        setup::configure(&mut *self.bus, &self.memory)?;
        self.keys.forget_all();
        self.frames = Frames::new(FRAMES..POOL_BYTES);
        (self.oldest, self.announced, self.seen, self.coalesced) = (0, 0, 0, 0);
        (self.watched_since, self.health) = (None, Health::Sound);
        self.schedule.take().into_iter().for_each(|schedule| self.set_schedule(schedule));
        if self.is_held_to_one_task {
            self.hold_to_one_task(true);
        }
        Ok(())
    }

    /// The pause between two polls; see [`Bus::pause`].
    #[inline]
    pub fn pause(&mut self, at_most: Nanos) {
        self.bus.pause(self.capped(at_most));
    }

    /// Sleeps until a completion is likely, the bus's waker is woken, or `at_most` has passed.
    pub fn wait(&mut self, at_most: Nanos) {
        let waited = self.arm().and_then(|()| self.bus.wait(self.capped(at_most)));
        self.note(waited);
    }

    /// Wipes from the card the keys that have been dropped. Says whether it holds any others.
    pub fn wipe_dropped_keys(&mut self) -> bool {
        let wiped = self.keys.wipe_dropped(&mut *self.bus);
        self.note(wiped);
        !self.keys.is_empty()
    }

    /// Reads the card's counters.
    pub fn counters(&mut self) -> Result<Counters, Error> {
        Ok(counters::read(&mut *self.bus, &self.slots, self.schedule.is_some())?)
    }

    #[inline]
    fn submitted(&self) -> u64 {
        self.oldest + self.entries.len() as u64
    }

    /// Keeps an error for the next poll.
    #[inline]
    fn note<V>(&mut self, result: Result<V, crate::BusError>) -> Option<V> {
        match result {
            Ok(value) => return Some(value),
            Err(error) if matches!(self.health, Health::Sound) => {
                self.health = Health::Failing(error.into());
            }
            Err(_) => {}
        }
        None
    }

    fn capped(&self, sleep: Nanos) -> Nanos {
        let longest = Nanos(self.bus.patience().0 / SLEEPS);
        if self.entries.is_empty() { sleep } else { sleep.min(longest) }
    }

    fn arm(&mut self) -> Result<(), crate::BusError> {
        let coalesced = self.outstanding().min(COALESCED);
        if coalesced == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.coalesced, coalesced) != coalesced {
            self.bus.write(register::INTERRUPT_COUNT, coalesced as u32)?;
        }
        self.bus.write(register::INTERRUPT_ARM, self.seen as u32)
    }

    #[inline]
    fn collect(&mut self, ended: &mut impl FnMut(T, Ending)) -> Result<(), Error> {
        while let Some(completion) = self.next_completion()? {
            let status = u8::try_from(completion.status).ok().and_then(Status::from_repr);
            let status = status.ok_or(Error::Corrupt)?;
            let index = completion.request.wrapping_sub(self.oldest as u32) as usize;
            let Some((entry, mut task)) = self
                .entries
                .get_mut(index)
                .and_then(|entry| entry.task.take().map(|task| (entry, task)))
            else {
                return Err(Error::NotOutstanding(completion.request));
            };
            if status == Status::Done {
                entry.frame.copy_out(&self.memory, task.parts());
            } else {
                entry.frame.wipe(&self.memory);
            }
            self.seen += 1;
            let chosen =
                (usize::from(completion.slot) < self.slots.len()).then_some(completion.slot as u8);
            ended(task, Ending { slot: entry.slot.or(chosen), status: Some(status) });
            while let Some(entry) = self.entries.pop_front_if(|entry| entry.task.is_none()) {
                self.frames.give_back(entry.frame);
                self.oldest += 1;
                self.watched_since = None;
            }
        }
        self.watch()
    }

    #[inline]
    fn next_completion(&self) -> Result<Option<Completion>, Error> {
        let (offset, position) = (COMPLETIONS + ring_offset(self.seen), (self.seen + 1) as u32);
        let last_word = std::mem::offset_of!(Completion, position);
        if self.memory.read_word(offset + last_word) != position {
            return Ok(None);
        }
        Memory::barrier();
        let mut bytes = [0; ENTRY_BYTES];
        // The barrier orders what came before that word, so the word itself is not read again.
        self.memory.read(offset, &mut bytes[..last_word]);
        bytes[last_word..].copy_from_slice(&position.to_le_bytes());
        Completion::checked(&bytes).map(Some).ok_or(Error::Corrupt)
    }

    /// Watching the oldest request finds a missing completion as well as a card that has stopped.
    #[inline]
    fn watch(&mut self) -> Result<(), Error> {
        if self.entries.is_empty() {
            return Ok(());
        }
        let (now, patience) = (self.clock.now(&*self.bus), self.bus.patience());
        let since = *self.watched_since.get_or_insert(now);
        if now - since > patience { Err(Error::Stuck(patience)) } else { Ok(()) }
    }

    fn stop(&mut self) -> Result<(), Error> {
        let stopped = setup::reset(&mut *self.bus);
        self.memory.wipe(0, POOL_BYTES);
        stopped
    }
}

impl<T: Task> Drop for Driver<T> {
    fn drop(&mut self) {
        // Nothing more can be done for a card that cannot be reset; its bus unmaps the pool.
        _ = self.stop();
    }
}

#[inline]
fn ring_offset(number: u64) -> usize {
    number as usize % RING_ENTRIES * ENTRY_BYTES
}
