use std::iter;

use crate::{Job, job::Entry, tournament::Tournament};

/// A key is a rank of 32 bits, a ticket that breaks ties by age, and the slot.
const SLOT_BITS: u32 = 15;
const TICKETS: u32 = 1 << (32 - SLOT_BITS);
pub(crate) const MAX_WINDOW: usize = 1 << SLOT_BITS;

/// The requests that compete for a core, reachable by age and by each of `ORDERS` ranks.
pub(crate) struct Window<T, const ORDERS: usize> {
    entries: Box<[Option<Entry<T>>]>,
    /// A circular list of the occupied slots by age, through one extra link at the end.
    links: Box<[Link]>,
    vacant: Vec<u32>,
    orders: Tournament<ORDERS>,
    next_ticket: u32,
    /// The last vacated slot, while its keys still stand. Under load the next admission overwrites
    /// them, which saves half the work on the tournament.
    stale: Option<usize>,
}

#[derive(Clone, Copy)]
struct Link {
    older: u32,
    newer: u32,
}

impl<T, const ORDERS: usize> Window<T, ORDERS> {
    pub fn new(capacity: usize) -> Self {
        let anchor = capacity as u32;
        Self {
            entries: iter::repeat_with(|| None).take(capacity).collect(),
            links: vec![Link { older: anchor, newer: anchor }; capacity + 1].into(),
            vacant: (0..anchor).rev().collect(),
            orders: Tournament::new(capacity),
            next_ticket: 0,
            stale: None,
        }
    }

    pub fn capacity(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.vacant.len() == self.capacity()
    }

    pub fn is_full(&self) -> bool {
        self.vacant.is_empty()
    }

    /// Adds `entry` as the newest. The window must not be full.
    #[inline(always)]
    pub fn admit(&mut self, entry: Entry<T>, ranks: [u32; ORDERS]) {
        if self.next_ticket == TICKETS {
            self.reissue_tickets();
        }
        let slot = self.vacant.pop().expect("the window has room");
        self.stale = None;
        self.enter(slot, ranks);
        let anchor = self.capacity();
        let older = std::mem::replace(&mut self.links[anchor].older, slot);
        self.links[older as usize].newer = slot;
        self.links[slot as usize] = Link { older, newer: anchor as u32 };
        self.entries[slot as usize] = Some(entry);
    }

    #[inline(always)]
    pub fn oldest(&self) -> Option<&Job> {
        self.job(self.oldest_slot())
    }

    #[inline(always)]
    pub fn take_oldest(&mut self) -> Option<Entry<T>> {
        self.take(self.oldest_slot())
    }

    /// Takes the least in `order`, ties to the oldest.
    #[inline(always)]
    pub fn take_least(&mut self, order: usize) -> Option<Entry<T>> {
        self.clear_stale();
        self.take(slot_of(self.orders.least()[order]))
    }

    /// As [`Self::take_least`], among the jobs that pass `filter`.
    pub fn take_least_where(
        &mut self,
        order: usize,
        filter: impl Fn(&Job) -> bool,
    ) -> Option<Entry<T>> {
        let least = (self.by_age())
            .filter(|(_, job)| filter(job))
            .map(|(slot, _)| self.orders.keys(slot)[order])
            .min()?;
        self.take(slot_of(least))
    }

    fn by_age(&self) -> impl Iterator<Item = (usize, &Job)> {
        let newer = |&slot: &usize| Some(self.links[slot].newer as usize);
        iter::successors(Some(self.oldest_slot()), newer)
            .map_while(|slot| Some((slot, self.job(slot)?)))
    }

    #[inline(always)]
    fn enter(&mut self, slot: u32, ranks: [u32; ORDERS]) {
        let ticket_and_slot = u64::from(self.next_ticket << SLOT_BITS | slot);
        self.orders.set(slot as usize, ranks.map(|rank| u64::from(rank) << 32 | ticket_and_slot));
        self.next_ticket += 1;
    }

    #[inline(always)]
    fn clear_stale(&mut self) {
        if let Some(slot) = self.stale.take() {
            self.orders.set(slot, Tournament::VACANT);
        }
    }

    #[cold]
    fn reissue_tickets(&mut self) {
        self.next_ticket = 0;
        for slot in self.by_age().map(|(slot, _)| slot).collect::<Vec<_>>() {
            self.enter(slot as u32, self.orders.keys(slot).map(|key| (key >> 32) as u32));
        }
    }

    fn oldest_slot(&self) -> usize {
        self.links[self.capacity()].newer as usize
    }

    fn job(&self, slot: usize) -> Option<&Job> {
        Some(&self.entries.get(slot)?.as_ref()?.job)
    }

    #[inline(always)]
    fn take(&mut self, slot: usize) -> Option<Entry<T>> {
        let entry = self.entries.get_mut(slot)?.take()?;
        self.clear_stale();
        self.stale = Some(slot);
        let Link { older, newer } = self.links[slot];
        self.links[older as usize].newer = newer;
        self.links[newer as usize].older = older;
        self.vacant.push(slot as u32);
        Some(entry)
    }
}

fn slot_of(key: u64) -> usize {
    key as usize % MAX_WINDOW
}
