//! Weighted fair admission, by start-time fair queueing (Goyal, Vin and Cheng, SIGCOMM 1996).

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque, binary_heap::PeekMut},
    num::NonZeroU32,
};

use flexmesh_types::Picos;
use foldhash::HashMap;

/// How much may be past a [`Gate`] at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allowance {
    /// The most requests.
    pub requests: usize,
    /// The work at which it shuts.
    pub work: Picos,
    /// How many requests can run at once. One more than that passes, however large they are.
    pub servers: usize,
}

/// Whose a request is, and what it costs.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    /// Any number that names the tenant.
    pub tenant: u64,
    /// The tenant's share, against those of the others that wait.
    pub weight: NonZeroU32,
    /// About how long a core takes over the request.
    pub work: Picos,
}

/// Stands before a [`Scheduler`](crate::Scheduler), and lets through just enough to keep its cores
/// busy. The rest waits in a queue for each tenant, and those share the cores' time by weight.
///
/// Each request passes with a toll, which [`Gate::finish`] takes back.
pub struct Gate<T> {
    allowance: Allowance,
    highest_toll: Picos,
    passed: usize,
    tolls: Picos,
    held: usize,
    /// An empty lane stays until its turn, so that a tenant cannot shed its debt by pausing.
    lanes: HashMap<u64, Lane<T>>,
    /// Each lane once, by the virtual time at which its next request may start.
    turns: BinaryHeap<Reverse<(u128, u64)>>,
    /// The start of the last request to pass.
    virtual_time: u128,
}

struct Lane<T> {
    weight: NonZeroU32,
    queue: VecDeque<(Picos, T)>,
}

impl Allowance {
    /// One that counts requests, and not their work.
    pub fn of_requests(requests: usize) -> Self {
        Self { requests, work: Picos::MAX, servers: requests }
    }
}

impl<T> Gate<T> {
    /// An empty gate.
    pub fn new(allowance: Allowance) -> Self {
        let mut gate = Self {
            allowance,
            highest_toll: Picos(0),
            passed: 0,
            tolls: Picos(0),
            held: 0,
            lanes: HashMap::default(),
            turns: BinaryHeap::new(),
            virtual_time: 0,
        };
        gate.allow(allowance);
        gate
    }

    /// Changes the allowance.
    pub fn allow(&mut self, allowance: Allowance) {
        self.allowance = allowance;
        self.highest_toll =
            Picos(allowance.work.0.saturating_sub(1) / allowance.servers.max(1) as u64);
    }

    /// The toll of a request that need not wait. If there is none, [hold](Self::hold) it.
    #[inline]
    pub fn try_pass(&mut self, work: Picos) -> Option<Picos> {
        (self.held == 0 && self.has_room(1)).then(|| self.pass(work))
    }

    /// Queues a request for [`Self::release`].
    pub fn hold(&mut self, Claim { tenant, weight, work }: Claim, request: T) {
        let lane = self.lanes.entry(tenant).or_insert_with(|| {
            self.turns.push(Reverse((self.virtual_time, tenant)));
            Lane { weight, queue: VecDeque::new() }
        });
        lane.queue.push_back((work, request));
        self.held += 1;
    }

    /// The held request whose turn it is, with its toll, if there is room.
    ///
    /// A tenant's only request may pass up to twice the allowed work, so that a light tenant does
    /// not wait for a heavy one's request to end.
    #[inline]
    pub fn release(&mut self) -> Option<(T, Picos)> {
        if self.held > 0 && self.has_room(2) { self.take_turn() } else { None }
    }

    /// Notes that `count` requests have finished, whose tolls add up to `tolls`.
    #[inline]
    pub fn finish(&mut self, count: usize, tolls: Picos) {
        self.passed -= count;
        self.tolls -= tolls;
    }

    /// How many requests wait.
    pub fn held(&self) -> usize {
        self.held
    }

    /// How many of them are this tenant's.
    pub fn held_by(&self, tenant: u64) -> usize {
        self.lanes.get(&tenant).map_or(0, |lane| lane.queue.len())
    }

    /// Drops the held requests that are not `wanted`.
    pub fn retain(&mut self, mut wanted: impl FnMut(&T) -> bool) {
        self.lanes.values_mut().for_each(|lane| lane.queue.retain(|(_, request)| wanted(request)));
        self.lanes.retain(|_, lane| !lane.queue.is_empty());
        self.turns.retain(|Reverse((_, tenant))| self.lanes.contains_key(tenant));
        self.held = self.lanes.values().map(|lane| lane.queue.len()).sum();
    }

    #[inline]
    fn has_room(&self, stretch: u64) -> bool {
        self.passed < self.allowance.requests && self.tolls.0 / stretch < self.allowance.work.0
    }

    #[inline]
    fn pass(&mut self, work: Picos) -> Picos {
        let toll = work.min(self.highest_toll);
        self.passed += 1;
        self.tolls += toll;
        toll
    }

    fn take_turn(&mut self) -> Option<(T, Picos)> {
        let has_room = self.has_room(1);
        let (work, request) = loop {
            let mut turn = self.turns.peek_mut()?;
            let Reverse((start, tenant)) = *turn;
            let lane = self.lanes.get_mut(&tenant).expect("each turn has its lane");
            if !has_room && lane.queue.len() > 1 {
                return None;
            } else if let Some(next) = lane.queue.pop_front() {
                self.virtual_time = start;
                // Scaled, so that the division loses nothing that matters.
                turn.0.0 += u128::from(next.0.0.max(1)) * u128::from(u32::MAX / lane.weight);
                break next;
            }
            self.lanes.remove(&tenant);
            PeekMut::pop(turn);
        };
        self.held -= 1;
        if self.held == 0 {
            self.turns.drain().for_each(|Reverse((_, tenant))| drop(self.lanes.remove(&tenant)));
        }
        Some((request, self.pass(work)))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ALLOWANCE: Allowance = Allowance { requests: 100, work: Picos(1000), servers: 2 };

    fn claim(tenant: u64, weight: u32, work: u64) -> Claim {
        Claim { tenant, weight: NonZeroU32::new(weight).unwrap(), work: Picos(work) }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        /// The bound is that of the paper's first theorem.
        #[test]
        fn backlogged_tenants_share_the_work_by_weight(
            tenants in prop::collection::vec((1..20u32, 1..5000u64), 2..8),
        ) {
            let mut gate = Gate::new(ALLOWANCE);
            let offer = |gate: &mut Gate<usize>, tenant: usize| {
                gate.hold(claim(tenant as u64, tenants[tenant].0, tenants[tenant].1), tenant);
            };
            (0..3 * tenants.len()).for_each(|n| offer(&mut gate, n % tenants.len()));
            let step = |tenant: usize| tenants[tenant].1 as f64 / f64::from(tenants[tenant].0);
            let mut served = vec![0.0; tenants.len()];
            for _ in 0..2000 {
                let (tenant, toll) = gate.release().unwrap();
                gate.finish(1, toll);
                offer(&mut gate, tenant);
                served[tenant] += step(tenant);
                for other in 0..tenants.len() {
                    let lead = served[tenant] - served[other];
                    prop_assert!(lead.abs() <= 1.001 * (step(tenant) + step(other)));
                }
            }
        }
    }

    #[test]
    fn one_more_than_the_servers_passes_however_large() {
        let mut gate = Gate::<()>::new(ALLOWANCE);
        assert_eq!(std::iter::from_fn(|| gate.try_pass(Picos(1 << 40))).count(), 3);
    }

    #[test]
    fn light_tenant_passes_a_flood_but_cannot_become_one() {
        let mut gate = Gate::new(ALLOWANCE);
        (0..50).for_each(|_| gate.hold(claim(1, 1, 4000), "flood"));
        assert_eq!(std::iter::from_fn(|| gate.release()).count(), 3);
        let mut trickle = || {
            gate.hold(claim(2, 1, 100), "light");
            gate.release().filter(|&(request, _)| request == "light")
        };
        assert_eq!(std::iter::from_fn(&mut trickle).count(), 6);
    }

    #[test]
    fn tenant_that_pauses_keeps_its_debt() {
        let mut gate = Gate::new(Allowance::of_requests(1));
        (0..100).for_each(|_| gate.hold(claim(1, 1, 10), 1));
        gate.hold(claim(2, 1, 200), 2);
        let mut turns_of_2 = 0;
        for _ in 0..100 {
            let (tenant, toll) = gate.release().unwrap();
            gate.finish(1, toll);
            if tenant == 2 {
                turns_of_2 += 1;
                gate.hold(claim(2, 1, 200), 2);
            }
        }
        assert_eq!(turns_of_2, 5);
    }
}
