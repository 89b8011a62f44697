//! Counts distinct flows in bounded memory.

use std::{hash::BuildHasher, mem};

use flexmesh_types::FlowId;
use foldhash::quality::RandomState;

use crate::flow::hashed;

/// Exact up to a limit. Past it, only a random half of all flows is kept, then a quarter, and so
/// on (Wegman's adaptive sampling), for a standard error of at most 1 / sqrt(limit / 2).
///
/// The set is our own so that a batch can be looked up without branches. The processor then
/// overlaps the cache misses, which otherwise take a quarter of all the time.
pub struct FlowCounter {
    /// Open addressing, at most half full. A slot holds its flow + 1, or [`VACANT`].
    slots: Vec<u64>,
    hasher: RandomState,
    sampled: usize,
    limit: usize,
    halvings: u32,
}

const VACANT: u64 = 0;
const LOOKED_UP_AT_ONCE: usize = 512;

impl FlowCounter {
    pub fn new(limit: usize) -> Self {
        Self {
            slots: vec![VACANT; 1024],
            hasher: RandomState::default(),
            sampled: 0,
            limit,
            halvings: 0,
        }
    }

    pub fn add<T>(&mut self, items: &[T], flow_of: impl Fn(&T) -> FlowId) {
        let mut unseen = [VACANT; LOOKED_UP_AT_ONCE];
        for items in items.chunks(LOOKED_UP_AT_ONCE) {
            let mut count = 0;
            for item in items {
                let key = flow_of(item).0.saturating_add(1);
                unseen[count] = key;
                count += usize::from(self.slots[self.home(key)] != key);
            }
            for &key in &unseen[..count] {
                self.insert(key);
                if self.sampled > self.limit {
                    self.halvings += 1;
                    self.rebuild(self.slots.len());
                } else if self.sampled > self.slots.len() / 2 {
                    self.rebuild(2 * self.slots.len());
                }
            }
        }
    }

    pub fn count(&self) -> u64 {
        (self.sampled as u64) << self.halvings
    }

    pub fn is_estimate(&self) -> bool {
        self.halvings > 0
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        self.hasher.hash_one(key) as usize & (self.slots.len() - 1)
    }

    #[inline]
    fn insert(&mut self, key: u64) {
        // The sample goes by a fixed hash, so that the estimate is the same in every run.
        if self.halvings > 0 && hashed(&key.to_le_bytes(), 0).0.trailing_zeros() < self.halvings {
            return;
        }
        let mut slot = self.home(key);
        while self.slots[slot] != key && self.slots[slot] != VACANT {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        self.sampled += usize::from(mem::replace(&mut self.slots[slot], key) == VACANT);
    }

    #[cold]
    fn rebuild(&mut self, slots: usize) {
        // Written, not lazily zeroed: a page that is first read faults again at its first write.
        let fresh = std::iter::repeat_n(std::hint::black_box(VACANT), slots).collect();
        let mut keys = mem::replace(&mut self.slots, fresh);
        keys.retain(|&key| key != VACANT);
        self.sampled = 0;
        keys.into_iter().for_each(|key| self.insert(key));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn count_is_exact_to_the_limit_and_close_past_it() {
        let mut counter = FlowCounter::new(20_000);
        counter.add(&Vec::from_iter((0..20_000).chain(0..20_000)), |&flow| FlowId(flow));
        assert_eq!((counter.count(), counter.is_estimate()), (20_000, false));
        counter.add(&Vec::from_iter(0..1_000_000), |&flow| FlowId(flow));
        assert!(counter.is_estimate() && counter.slots.len() <= 1 << 16);
        assert!(counter.count().abs_diff(1_000_000) < 30_000, "{}", counter.count());
    }
}
