//! Counts distinct flows in bounded memory.

use flexmesh_types::FlowId;
use foldhash::HashSet;

/// Exact up to a limit. Past it, only a random half of all flows is kept, then a quarter, and so
/// on (Wegman's adaptive sampling), for a standard error of at most 1 / sqrt(limit / 2).
pub struct FlowCounter {
    sample: HashSet<FlowId>,
    limit: usize,
    halvings: u32,
}

impl FlowCounter {
    pub fn new(limit: usize) -> Self {
        Self { sample: HashSet::default(), limit, halvings: 0 }
    }

    #[inline]
    pub fn add(&mut self, flow: FlowId) {
        if self.halvings == 0 || is_sampled(flow, self.halvings) {
            self.sample.insert(flow);
            if self.sample.len() > self.limit {
                self.halve();
            }
        }
    }

    #[cold]
    fn halve(&mut self) {
        self.halvings += 1;
        // Unlike `retain`, this leaves no tombstones for the table to grow around.
        let kept: Vec<_> =
            self.sample.drain().filter(|&flow| is_sampled(flow, self.halvings)).collect();
        self.sample.extend(kept);
    }

    pub fn count(&self) -> u64 {
        (self.sample.len() as u64) << self.halvings
    }

    pub fn is_estimate(&self) -> bool {
        self.halvings > 0
    }
}

/// A table's flows may be plain numbers, so they are hashed again.
fn is_sampled(flow: FlowId, halvings: u32) -> bool {
    crate::flow::hashed(&flow.0.to_le_bytes(), 0).0.trailing_zeros() >= halvings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn count_is_exact_to_the_limit_and_close_past_it() {
        let mut counter = FlowCounter::new(20_000);
        (0..20_000).chain(0..20_000).for_each(|flow| counter.add(FlowId(flow)));
        assert_eq!((counter.count(), counter.is_estimate()), (20_000, false));
        (0..1_000_000).for_each(|flow| counter.add(FlowId(flow)));
        assert!(counter.is_estimate() && counter.sample.len() <= 20_000);
        assert!(counter.count().abs_diff(1_000_000) < 30_000, "{}", counter.count());
    }
}
