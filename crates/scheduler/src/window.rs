use std::iter;

use crate::{Job, job::Entry, tournament::Tournament};

const SLOT_BITS: u32 = 20;
pub(crate) const MAX_WINDOW: usize = 1 << SLOT_BITS;

/// The requests that compete for a core, reachable by age and by each of `ORDERS` ranks.
pub(crate) struct Window<T, const ORDERS: usize> {
    entries: Box<[Option<Entry<T>>]>,
    /// A circular list of the occupied slots by age, through one extra link at the end.
    links: Box<[Link]>,
    vacant: Vec<u32>,
    orders: [Tournament; ORDERS],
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
            orders: std::array::from_fn(|_| Tournament::new(capacity)),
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
    #[inline]
    pub fn admit(&mut self, entry: Entry<T>, ranks: [u64; ORDERS]) {
        let slot = self.vacant.pop().expect("the window has room");
        // The number breaks ties. Losing its top bits misorders one tie in 2^44 requests.
        let tie_and_slot = entry.job.number << SLOT_BITS | u64::from(slot);
        for (order, rank) in self.orders.iter_mut().zip(ranks) {
            order.set(slot as usize, u128::from(rank) << 64 | u128::from(tie_and_slot));
        }
        let anchor = self.capacity();
        let older = std::mem::replace(&mut self.links[anchor].older, slot);
        self.links[older as usize].newer = slot;
        self.links[slot as usize] = Link { older, newer: anchor as u32 };
        self.entries[slot as usize] = Some(entry);
    }

    #[inline]
    pub fn oldest(&self) -> Option<&Job> {
        self.job(self.oldest_slot())
    }

    #[inline]
    pub fn take_oldest(&mut self) -> Option<Entry<T>> {
        self.take(self.oldest_slot())
    }

    /// Takes the least in `order`, ties to the oldest.
    #[inline]
    pub fn take_least(&mut self, order: usize) -> Option<Entry<T>> {
        self.take(slot_of(self.orders[order].least()))
    }

    /// As [`Self::take_least`], among the jobs that pass `filter`.
    pub fn take_least_where(
        &mut self,
        order: usize,
        filter: impl Fn(&Job) -> bool,
    ) -> Option<Entry<T>> {
        let newer = |&slot: &usize| Some(self.links[slot].newer as usize);
        let least = iter::successors(Some(self.oldest_slot()), newer)
            .map_while(|slot| Some((slot, self.job(slot)?)))
            .filter(|(_, job)| filter(job))
            .map(|(slot, _)| self.orders[order].key(slot))
            .min()?;
        self.take(slot_of(least))
    }

    fn oldest_slot(&self) -> usize {
        self.links[self.capacity()].newer as usize
    }

    fn job(&self, slot: usize) -> Option<&Job> {
        Some(&self.entries.get(slot)?.as_ref()?.job)
    }

    #[inline]
    fn take(&mut self, slot: usize) -> Option<Entry<T>> {
        let entry = self.entries.get_mut(slot)?.take()?;
        for order in &mut self.orders {
            order.set(slot, Tournament::VACANT);
        }
        let Link { older, newer } = self.links[slot];
        self.links[older as usize].newer = newer;
        self.links[newer as usize].older = older;
        self.vacant.push(slot as u32);
        Some(entry)
    }
}

fn slot_of(key: u128) -> usize {
    key as usize % MAX_WINDOW
}
