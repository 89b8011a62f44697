//! Counts the sizes in each of up to a million groups, and puts the groups in order.

use std::{cmp::Reverse, collections::hash_map::Entry, mem};

use flexmesh_histogram::Sizes;
use flexmesh_types::{Bytes, FlowId};
use foldhash::{HashMap, HashMapExt};

use crate::{flow::hashed, label::folded, shape::Group};

/// As many pairs of group and size as stay in the cache.
const RECENT_PAIRS: usize = 100_000;

/// One hash table of all pairs would miss the cache on every request. So a small one takes the
/// repeats, and is emptied into a list that is sorted each time it has doubled.
#[derive(Default)]
pub struct GroupSizes {
    /// A key is the group above a 32-bit size.
    recent: HashMap<u64, u64>,
    earlier: Vec<(u64, u64)>,
    /// How long `earlier` was after its last sort.
    distinct: usize,
}

impl GroupSizes {
    #[inline]
    pub fn add(&mut self, group: Group, size: Bytes) {
        *self.recent.entry(u64::from(group) << 32 | size.0).or_default() += 1;
        if self.recent.len() == RECENT_PAIRS {
            self.earlier.extend(self.recent.drain());
            if self.earlier.len() >= 2 * self.distinct {
                self.sort();
            }
        }
    }

    /// The groups, [`ranked`], given the name of each.
    pub fn named(mut self, names: Vec<String>) -> Vec<(String, Sizes)> {
        self.earlier.extend(self.recent.drain());
        self.sort();
        let mut groups: Vec<_> = names.into_iter().map(|name| (name, Sizes::default())).collect();
        // From the end, so that the list gives its memory back as the groups take it.
        while !self.earlier.is_empty() {
            let rest = self.earlier.len().saturating_sub(RECENT_PAIRS);
            for pairs in self.earlier[rest..].chunk_by(|a, b| a.0 >> 32 == b.0 >> 32) {
                let counts = pairs.iter().map(|&(key, count)| (Bytes((key as u32).into()), count));
                groups[(pairs[0].0 >> 32) as usize].1.extend(counts);
            }
            self.earlier.truncate(rest);
            self.earlier.shrink_to_fit();
        }
        ranked(groups)
    }

    fn sort(&mut self) {
        self.earlier.sort_by_key(|&(key, _)| key);
        self.earlier.dedup_by(|(key, more), (kept, count)| {
            *count += if key == kept { *more } else { 0 };
            key == kept
        });
        self.distinct = self.earlier.len();
    }
}

/// The groups that have requests, most bytes first. Namesakes are joined under their first spelling.
pub fn ranked(mut groups: Vec<(String, Sizes)>) -> Vec<(String, Sizes)> {
    let mut firsts = HashMap::<FlowId, usize>::with_capacity(groups.len());
    for place in 0..groups.len() {
        match firsts.entry(hashed(folded(&groups[place].0).as_bytes(), 0)) {
            Entry::Vacant(entry) => _ = entry.insert(place),
            Entry::Occupied(first) => {
                let sizes = mem::take(&mut groups[place].1);
                groups[*first.get()].1.extend(sizes.iter().copied());
            }
        }
    }
    drop(firsts);
    let used = groups.into_iter().filter(|(_, sizes)| !sizes.is_empty());
    let mut groups: Vec<_> = used.map(|group| (Reverse(group.1.bytes()), group)).collect();
    groups.sort_unstable_by(|(a, (a_name, _)), (b, (b_name, _))| (a, a_name).cmp(&(b, b_name)));
    groups.into_iter().map(|(_, group)| group).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn counts_survive_being_sorted_many_times() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut counter, mut naive) = (GroupSizes::default(), vec![Vec::new(); 300]);
        for _ in 0..8 * RECENT_PAIRS {
            let (group, size) = (random.random_range(0..300), Bytes(random.random_range(0..999)));
            counter.add(group, size);
            naive[group as usize].push((size, 1));
        }
        let groups = counter.named((0..300).map(|group| group.to_string()).collect());
        assert_eq!(groups.len(), 300);
        assert!(groups.is_sorted_by_key(|(_, sizes)| Reverse(sizes.bytes())));
        for (name, sizes) in groups {
            assert_eq!(sizes, naive[name.parse::<usize>().unwrap()].iter().copied().collect());
        }
    }
}
