//! The card's scheduler against the Rust one, which is its specification.

use std::collections::BTreeMap;

use flexmesh_device::{
    Schedule,
    interface::{CardPolicy, CoreCipher},
};
use flexmesh_emulator::{CardScheduler, SchedulerPins};
use flexmesh_scheduler::{Core, Eligibility, Policy, Rank, Scheduler};
use flexmesh_types::{Bytes, FlowId, Picos};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::host::cores;

const EXACT: [CardPolicy; 5] = [
    CardPolicy::RoundRobin,
    CardPolicy::Fifo,
    CardPolicy::SizeSplit,
    CardPolicy::Steal,
    CardPolicy::Priority,
];
const CORE_LISTS: [&str; 6] =
    ["L", "S,S", "M,L", "S,M,L", "S,S,M,L,L", "S,S,S,S,S,M,M,M,M,M,M,L,L,L,L,L"];
/// A cycle is then a nanosecond.
const CLOCK_MHZ: u32 = 1000;

fn draw_schedule(random: &mut impl Rng, policy: CardPolicy, sizes: &str) -> Schedule {
    let slots: Vec<_> = (0..).zip(cores(CoreCipher::RoccaS, sizes)).collect();
    let boundaries = slots.windows(2).filter(|pair| pair[0].1 != pair[1].1).count();
    let mut thresholds: Vec<_> = (0..boundaries).map(|_| draw_size(random)).collect();
    thresholds.sort();
    let window = *[1, 2, 5, 32, 255, 256, 1000].choose(random).unwrap();
    let age = Picos(1000 * [0, 1, 7, 40, 100_000].choose(random).unwrap());
    Schedule { policy, slots, thresholds, window, age }
}

/// Many lie on the edge of a rank, or of a threshold.
fn draw_size(random: &mut impl Rng) -> Bytes {
    Bytes(match random.random_range(0..10) {
        0 => 262_144,
        1..4 => random.random_range(0..9000),
        _ => 500 * random.random_range(0..18) + random.random_range(0..2),
    })
}

fn specification(schedule: &Schedule) -> (Policy, Vec<Core>) {
    let Schedule { thresholds, window, age, .. } = schedule.clone();
    let policy = match schedule.policy {
        CardPolicy::RoundRobin => Policy::RoundRobin,
        CardPolicy::Fifo => Policy::Fifo,
        CardPolicy::SizeSplit => Policy::SizeSplit { thresholds },
        CardPolicy::Steal => Policy::Steal { thresholds },
        CardPolicy::Priority => Policy::Priority {
            thresholds,
            window,
            rank: Rank::SizeBin,
            eligibility: Eligibility::Age(age),
        },
        CardPolicy::Match => Policy::Match { window },
    };
    (policy, schedule.slots.iter().map(|(_, core)| Core::of_kind(core.size as usize)).collect())
}

/// The Verilog. Its timestamps stand still within an instant, and soon wrap.
struct Bench {
    scheduler: CardScheduler,
    pins: SchedulerPins,
    arrived: u64,
    /// Sizes by number.
    waiting: BTreeMap<u64, Bytes>,
    idle: u16,
}

impl Bench {
    fn new(schedule: &Schedule) -> Self {
        let (scheduler, pins) =
            (CardScheduler::default(), SchedulerPins { now: u32::MAX - 300, ..Default::default() });
        let idle = u16::MAX >> (16 - schedule.slots.len());
        let mut bench = Self { scheduler, pins, arrived: 0, waiting: BTreeMap::new(), idle };
        bench.set(schedule);
        bench
    }

    fn cycle(&mut self) -> Option<(usize, u64)> {
        self.scheduler.cycle(&mut self.pins);
        (self.pins.written, self.pins.arrives) = (false, false);
        let SchedulerPins { decides: true, decided_slot, decided_ticket, .. } = self.pins else {
            return None;
        };
        assert!(self.pins.wants >> decided_slot & 1 == 1, "slot {decided_slot} wants nothing");
        self.pins.wants &= !(1 << decided_slot);
        let number =
            *self.waiting.keys().find(|&&number| number as u8 == decided_ticket).expect("it waits");
        self.waiting.remove(&number);
        Some((decided_slot.into(), number))
    }

    fn rest(&mut self, cycles: usize) {
        (0..cycles).for_each(|_| assert_eq!(self.cycle(), None));
    }

    fn set(&mut self, schedule: &Schedule) {
        for write in schedule.writes(CLOCK_MHZ) {
            (self.pins.written, (self.pins.written_offset, self.pins.written_value)) =
                (true, write);
            self.cycle();
        }
        self.rest(520);
    }

    /// As the tickets allow.
    fn has_room(&self) -> bool {
        self.waiting.keys().next().is_none_or(|oldest| self.arrived - oldest < 256)
    }

    fn offer(&mut self, size: Bytes) {
        (self.pins.arrives, self.pins.arrived_ticket, self.pins.arrived_size) =
            (true, self.arrived as u8, size.0 as u32);
        self.waiting.insert(self.arrived, size);
        self.arrived += 1;
    }

    /// All the decisions of an instant, once those that have aged are known.
    fn dispatch(&mut self) -> Vec<(usize, u64)> {
        self.rest(4 + self.waiting.len().min(40));
        self.pins.wants = self.idle;
        let decisions: Vec<_> =
            (0..4 + 2 * self.idle.count_ones()).filter_map(|_| self.cycle()).collect();
        self.idle = std::mem::take(&mut self.pins.wants);
        decisions
    }
}

/// Runs random instants, in phases of overload and of draining. Gives the largest backlog.
fn compare(policy: CardPolicy, sizes: &str, seed: u64) -> usize {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut schedule = draw_schedule(&mut random, policy, sizes);
    let ((policy, cores), mut bench) = (specification(&schedule), Bench::new(&schedule));
    let (mut rust, mut now, mut backlog) = (Scheduler::new(policy, &cores).unwrap(), Picos(0), 0);
    for instant in 0..400 {
        let step = random.random_range(1..4);
        (now, bench.pins.now) =
            (now + Picos(1000 * step), bench.pins.now.wrapping_add(step as u32));
        let is_overload = instant % 200 < 120;
        for core in 0..cores.len() {
            if bench.idle >> core & 1 == 0
                && random.random_bool(if is_overload { 0.6 / cores.len() as f64 } else { 0.9 })
            {
                rust.finish(core);
                bench.idle |= 1 << core;
            }
        }
        for _ in 0..random.random_range(0..if is_overload { 8 } else { 2 }) {
            if bench.has_room() {
                let size = draw_size(&mut random);
                rust.arrive(now, size, FlowId(0), ());
                bench.offer(size);
                bench.rest(1);
            }
        }
        // Round-robin deals afresh after a change, where Rust goes by the requests' numbers.
        if random.random_ratio(1, 60) && schedule.policy != CardPolicy::RoundRobin {
            let policy = *EXACT[1..].choose(&mut random).unwrap();
            schedule = draw_schedule(
                &mut random,
                if seed.is_multiple_of(2) { policy } else { schedule.policy },
                sizes,
            );
            rust.reconfigure(specification(&schedule).0, &cores).unwrap();
            bench.set(&schedule);
        }
        let mut expected = Vec::new();
        rust.dispatch(now, |start| expected.push((start.core, start.job.number)));
        assert_eq!(bench.dispatch(), expected, "seed {seed}, instant {instant}: {schedule:?}");
        backlog = backlog.max(bench.waiting.len());
    }
    backlog
}

#[test]
fn five_policies_decide_exactly_as_the_rust_scheduler() {
    for (policy, first_seed) in EXACT.into_iter().zip((0..).step_by(100)) {
        let runs =
            CORE_LISTS.iter().cycle().take(if policy == CardPolicy::Priority { 24 } else { 6 });
        let backlog =
            runs.zip(first_seed..).map(|(sizes, seed)| compare(policy, sizes, seed)).max();
        assert!(backlog > Some(220), "{policy}: {backlog:?}");
    }
}

#[test]
fn match_needs_no_threshold_starves_nobody_and_bounds_reordering() {
    for (seed, sizes) in (0..).zip(CORE_LISTS.iter().cycle().take(18)) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let schedule = draw_schedule(&mut random, CardPolicy::Match, sizes);
        let (mut bench, all) = (Bench::new(&schedule), u16::MAX >> (16 - schedule.slots.len()));
        let size_of = |slot: usize| schedule.slots[slot].1.size;
        let (smallest, largest) = (size_of(0), size_of(schedule.slots.len() - 1));
        while bench.arrived < 600 || !bench.waiting.is_empty() {
            while bench.arrived < 600 && bench.has_room() && random.random_bool(0.8) {
                bench.offer(draw_size(&mut random));
                bench.rest(1);
            }
            bench.idle |= all & random.random::<u16>();
            let mut waiting = bench.waiting.clone();
            for (slot, number) in bench.dispatch() {
                let oldest = *waiting.keys().next().unwrap();
                let window = waiting.range(..oldest + schedule.window as u64);
                let taste = |size: &Bytes| match size.rank_bin() as i32 {
                    _ if smallest == largest => 0,
                    rank if size_of(slot) == largest => rank,
                    rank => -rank,
                };
                assert_eq!(
                    number,
                    *window.min_by_key(|(_, size)| taste(size)).unwrap().0,
                    "seed {seed}"
                );
                waiting.remove(&number);
            }
            assert!(bench.idle == 0 || bench.waiting.is_empty(), "a core idles");
        }
    }
}

#[test]
fn decisions_take_two_cycles_each_while_requests_arrive_and_are_counted() {
    for policy in EXACT.into_iter().chain([CardPolicy::Match]) {
        let mut random = ChaCha8Rng::seed_from_u64(3);
        let schedule = Schedule { window: 3, ..draw_schedule(&mut random, policy, CORE_LISTS[5]) };
        let schedule = Schedule { thresholds: vec![Bytes(3000), Bytes(6000)], ..schedule };
        let (mut bench, mut bins) = (Bench::new(&schedule), [0; Bytes::RANK_BINS]);
        let mut cycles = Vec::new();
        for cycle in 0..200 {
            let size = draw_size(&mut random);
            bins[size.rank_bin()] += 1;
            bench.offer(size);
            bench.pins.wants |= if cycle == 100 { u16::MAX } else { 0 };
            cycles.extend(bench.cycle().map(|_| cycle + 1 - 100));
        }
        assert!(cycles.iter().copied().eq((2..).step_by(2).take(16)), "{policy}: {cycles:?}");
        bench.rest(20);
        for (bin, count) in (0..).zip(bins) {
            bench.pins.counted_bin = bin;
            bench.rest(1);
            assert_eq!(bench.pins.bin_count, count);
        }
    }
}
