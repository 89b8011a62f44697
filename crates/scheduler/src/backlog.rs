use std::iter;

use flexmesh_types::{Bytes, Picos};

use crate::{
    Job, Policy,
    fifo::Fifo,
    job::Entry,
    queue::{MatchQueue, RankedQueue, Taste},
};

/// The waiting requests, queued as a policy has it. It knows nothing of how busy the cores are.
///
/// A `tier` is a kind's place among the distinct kinds in use, from 0. A `lane` is where a core
/// looks for its own requests.
pub(crate) enum Backlog<T> {
    PerCore(Vec<Fifo<Entry<T>>>),
    Shared(Fifo<Entry<T>>),
    Split { thresholds: Vec<Bytes>, queues: Vec<Fifo<Entry<T>>>, steals: bool },
    Ranked { thresholds: Vec<Bytes>, queues: Vec<RankedQueue<T>> },
    Matched { queue: MatchQueue<T>, top_tier: usize },
}

impl<T> Backlog<T> {
    pub fn new(policy: Policy, cores: usize, tiers: usize) -> Self {
        let fifos = |count| iter::repeat_with(Fifo::default).take(count).collect();
        match policy {
            Policy::RoundRobin => Self::PerCore(fifos(cores)),
            Policy::Fifo => Self::Shared(Fifo::default()),
            Policy::SizeSplit { thresholds } => {
                Self::Split { thresholds, queues: fifos(tiers), steals: false }
            }
            Policy::Steal { thresholds } => {
                Self::Split { thresholds, queues: fifos(tiers), steals: true }
            }
            Policy::Priority { thresholds, window, rank, eligibility } => {
                let queue = || RankedQueue::new(window, rank.clone(), eligibility.clone());
                Self::Ranked { thresholds, queues: iter::repeat_with(queue).take(tiers).collect() }
            }
            Policy::Match { .. } if tiers == 1 => Self::Shared(Fifo::default()),
            Policy::Match { window } => {
                Self::Matched { queue: MatchQueue::new(window), top_tier: tiers - 1 }
            }
        }
    }

    /// The lane of a core with this `number` among those in service.
    pub fn lane(&self, number: usize, tier: usize) -> usize {
        if matches!(self, Self::PerCore(_)) { number } else { tier }
    }

    /// All that waits, oldest first.
    pub fn into_entries(mut self) -> Vec<Entry<T>> {
        let lanes = match &self {
            Self::PerCore(queues) | Self::Split { queues, .. } => queues.len(),
            Self::Ranked { queues, .. } => queues.len(),
            Self::Shared(_) | Self::Matched { .. } => 1,
        };
        let mut entries = Vec::new();
        for lane in 0..lanes {
            entries.extend(iter::from_fn(|| self.pick(lane, Picos(0))));
        }
        entries.sort_by_key(|entry| entry.job.number);
        entries
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<T>) {
        let Job { number, size, .. } = entry.job;
        let tier = |thresholds: &[Bytes]| thresholds.iter().filter(|&&most| size > most).count();
        match self {
            Self::PerCore(queues) => {
                let core = number % queues.len() as u64;
                queues[core as usize].push(entry);
            }
            Self::Shared(queue) => queue.push(entry),
            Self::Split { thresholds, queues, .. } => queues[tier(thresholds)].push(entry),
            Self::Ranked { thresholds, queues } => queues[tier(thresholds)].push(entry),
            Self::Matched { queue, .. } => queue.push(entry),
        }
    }

    /// What a core takes from its own queue.
    #[inline(always)]
    pub fn pick(&mut self, lane: usize, now: Picos) -> Option<Entry<T>> {
        match self {
            Self::PerCore(queues) => queues[lane].pop(),
            Self::Shared(queue) => queue.pop(),
            Self::Split { queues, .. } => queues[lane].pop(),
            Self::Ranked { queues, .. } => queues[lane].take_best(now),
            Self::Matched { queue, top_tier } => {
                queue.take(if lane == *top_tier { Taste::Largest } else { Taste::Smallest })
            }
        }
    }

    /// What a core takes when its own queue is empty: the oldest head, if the policy steals.
    #[inline(always)]
    pub fn steal(&mut self) -> Option<Entry<T>> {
        let age = |head: Option<&Job>| head.map_or(u64::MAX, |job| job.number);
        match self {
            Self::Split { queues, steals: true, .. } => queues
                .iter_mut()
                .min_by_key(|queue| age(queue.head().map(|entry| &entry.job)))?
                .pop(),
            Self::Ranked { queues, .. } => {
                queues.iter_mut().min_by_key(|queue| age(queue.head()))?.take_head()
            }
            _ => None,
        }
    }
}
