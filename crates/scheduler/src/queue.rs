//! The two queues that do not serve in order. Each moves requests into its window only when it has
//! to choose, so a request that meets no competition costs as little as in a FIFO.

use flexmesh_types::Picos;

use crate::{Eligibility, Job, Rank, fifo::Fifo, job::Entry, window::Window};

/// One queue of the `priority` policy.
pub(crate) struct RankedQueue<T> {
    window: Window<T, 1>,
    behind: Fifo<Entry<T>>,
    rank: Rank,
    eligibility: Eligibility,
}

impl<T> RankedQueue<T> {
    pub fn new(window: usize, rank: Rank, eligibility: Eligibility) -> Self {
        Self { window: Window::new(window), behind: Fifo::default(), rank, eligibility }
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<T>) {
        self.behind.push(entry);
    }

    #[inline(always)]
    pub fn head(&self) -> Option<&Job> {
        self.window.oldest().or(self.behind.head().map(|entry| &entry.job))
    }

    #[inline(always)]
    pub fn take_head(&mut self) -> Option<Entry<T>> {
        if self.window.is_empty() { self.behind.pop() } else { self.window.take_oldest() }
    }

    #[inline(always)]
    pub fn take_best(&mut self, now: Picos) -> Option<Entry<T>> {
        if self.window.is_empty() && !self.behind.has_several() {
            return self.behind.pop();
        }
        let best = match &self.eligibility {
            // The old enough are a prefix of the queue, so only they enter the window.
            &Eligibility::Age(age) => {
                let old_enough = |job: &Job| now.0.saturating_sub(job.arrival.0) >= age.0;
                Self::fill(&mut self.window, &mut self.behind, &self.rank, old_enough);
                self.window.take_least(0)
            }
            Eligibility::Custom(eligible) => {
                Self::fill(&mut self.window, &mut self.behind, &self.rank, |_| true);
                self.window.take_least_where(0, |job| eligible(job, now))
            }
        };
        if best.is_some() { best } else { self.take_head() }
    }

    #[inline(always)]
    fn fill(
        window: &mut Window<T, 1>,
        behind: &mut Fifo<Entry<T>>,
        rank: &Rank,
        may_enter: impl Fn(&Job) -> bool,
    ) {
        while !window.is_full()
            && let Some(entry) = behind.pop_if(|entry| may_enter(&entry.job))
        {
            let rank = rank.of(&entry.job);
            window.admit(entry, [rank]);
        }
    }
}

/// Which end of the sizes a core prefers.
#[derive(Clone, Copy)]
pub(crate) enum Taste {
    Smallest,
    Largest,
}

/// The queue of the `match` policy.
pub(crate) struct MatchQueue<T> {
    /// Ordered by each [`Taste`].
    window: Window<T, 2>,
    behind: Fifo<Entry<T>>,
}

impl<T> MatchQueue<T> {
    pub fn new(window: usize) -> Self {
        Self { window: Window::new(window), behind: Fifo::default() }
    }

    #[inline(always)]
    pub fn push(&mut self, entry: Entry<T>) {
        self.behind.push(entry);
    }

    #[inline(always)]
    pub fn take(&mut self, taste: Taste) -> Option<Entry<T>> {
        let oldest = match self.window.oldest() {
            Some(job) => job.number,
            None if !self.behind.has_several() => return self.behind.pop(),
            None => self.behind.head()?.job.number,
        };
        let end = oldest + self.window.capacity() as u64;
        while let Some(entry) = self.behind.pop_if(|entry| entry.job.number < end) {
            let size = u32::try_from(entry.job.size.0).unwrap_or(u32::MAX);
            self.window.admit(entry, [size, !size]);
        }
        self.window.take_least(taste as usize)
    }
}
