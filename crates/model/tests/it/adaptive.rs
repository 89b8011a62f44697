//! The orchestrator in the simulator, and the history of a run.

use std::{collections::HashMap, num::NonZeroUsize};

use flexmesh_model::{
    Adaptation, AdaptiveSimulator, Card, CoreSet, History, Metrics, Observer, Recorder, Served,
    Slot, Stage,
};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Bytes, FlowId, Nanos, Picos, Request};
use itertools::Itertools;
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{Log, linked, paper, simulate};

const INTERVAL: Picos = Picos(100_000_000);

/// Phases of very different loads and sizes, some with a pause after them.
fn changeable(random: &mut ChaCha8Rng) -> Vec<Request> {
    let (mut trace, mut arrival) = (Vec::new(), Nanos(0));
    for _ in 0..8 {
        let gap = *[600, 2000, 6000, 20_000].choose(random).unwrap();
        let largest = *[200, 1500, 9000].choose(random).unwrap();
        for _ in 0..random.random_range(50..400) {
            arrival += Nanos(random.random_range(0..gap));
            let (size, flow) = (random.random_range(0..largest), random.random_range(0..5));
            trace.push(Request { arrival, size: Bytes(size), flow: FlowId(flow) });
        }
        arrival += Nanos(*[0, 0, 5_000_000].choose(random).unwrap());
    }
    trace
}

fn adapt(
    (cores, policy, depth): (&CoreSet, &Policy, usize),
    settings: Adaptation,
    batches: std::slice::Chunks<Request>,
) -> (Metrics, Vec<Stage>, Log) {
    let mut log = Log::new();
    let observer = |served: &Served, release| log.push((*served, release));
    let recorder = Recorder::new(settings.check(cores).unwrap(), observer);
    let mut simulator = AdaptiveSimulator::new(
        cores,
        policy.clone(),
        depth,
        Default::default(),
        settings,
        recorder,
    )
    .unwrap();
    batches.for_each(|batch| simulator.feed(batch).unwrap());
    let (metrics, stages) = simulator.finish().unwrap();
    (metrics, stages, log)
}

#[test]
fn across_switches_each_request_is_served_once_in_flow_order_by_a_core_that_is_there() {
    let (profiles, mut random) = ([paper(), linked()], ChaCha8Rng::seed_from_u64(1));
    let mut loads = 0;
    for case in 0..120 {
        let profile = &profiles[case % 2];
        let names = *[&["S"][..], &["S", "L"], &["S", "M", "L", "L"]].choose(&mut random).unwrap();
        let cores = CoreSet::new(profile, names).unwrap();
        let thresholds = vec![Bytes(1000); cores.kind_count() - 1];
        let policies = [
            Policy::RoundRobin,
            Policy::default(),
            Policy::SizeSplit { thresholds: thresholds.clone() },
            Policy::priority(thresholds),
        ];
        let switch_time = Picos(*[0, 30_000_000, 250_000_000].choose(&mut random).unwrap());
        let slots = names.len() + random.random_range(0..3);
        let card =
            if case % 5 == 0 { Card::Fixed } else { Card::Reconfigurable { slots, switch_time } };
        let patience = NonZeroUsize::new(random.random_range(1..4)).unwrap();
        let settings = Adaptation { interval: INTERVAL, patience, card, ..Adaptation::default() };
        let design = (&cores, policies.choose(&mut random).unwrap(), random.random_range(1..4));
        let trace = changeable(&mut random);
        let (_, stages, log) = adapt(design, settings, trace.chunks(7));
        assert_eq!(log, adapt(design, settings, trace.chunks(usize::MAX)).2);

        assert!(log.iter().map(|(served, _)| served.job.number).sorted().eq(0..trace.len() as u64));
        let outbound = profile.link.as_ref().map_or(Picos(0), |link| link.outbound);
        let mut last_released = HashMap::new();
        for (Served { job, core, start, finish }, _) in &log {
            assert!(last_released.insert(job.flow, job.number) < Some(job.number));
            let first = stages.partition_point(|stage| stage.start <= *start) - 1;
            for stage in stages[first..].iter().take_while(|stage| stage.start < *finish) {
                let (Slot::Serving(kind) | Slot::Draining(kind)) = stage.slots[*core] else {
                    panic!("case {case}: a request ran in {:?}", stage.slots[*core]);
                };
                assert_eq!(*finish - *start - outbound, profile.kinds[kind].service_time(job.size));
            }
        }
        for (place, stage) in stages.iter().enumerate().filter(|(_, stage)| stage.loads) {
            let slot =
                stage.slots.iter().position(|slot| matches!(slot, Slot::Loading(_))).unwrap();
            let ready = stages[place..].iter().find(|later| later.slots[slot] != stage.slots[slot]);
            assert!(ready.is_none_or(|ready| ready.start == stage.start + switch_time));
            loads += 1;
        }
    }
    assert!(loads > 500, "{loads}");
}

#[test]
fn pause_of_months_is_skipped_and_counts_in_the_means() {
    let profile = paper();
    let cores = CoreSet::new(&profile, &["L", "L"]).unwrap();
    let trace = [0, 100 * 86_400_000_000_000]
        .map(|at| Request { arrival: Nanos(at), ..Request::default() });
    for (card, area) in [(Adaptation::default().card, 203_760.0), (Card::Fixed, 2.0 * 309_284.0)] {
        let settings = Adaptation { interval: INTERVAL, card, ..Adaptation::default() };
        let (metrics, stages, _) = adapt((&cores, &Policy::Fifo, 1), settings, trace.chunks(1));
        let mean = |figure: &dyn Fn(&Stage) -> _| {
            Stage::mean(&stages, metrics.last_finish, figure).unwrap()
        };
        assert_eq!(mean(&|stage| Some(stage.area(&profile))).round(), area);
        let watts = if card == Card::Fixed { 1.25 } else { 0.9195 };
        assert!((mean(&|stage| stage.core_watts(&profile)) - watts).abs() < 1e-6);
    }
}

#[test]
fn history_has_the_rates_and_the_mean_backlog_of_each_step() {
    let (profile, trace) = (paper(), changeable(&mut ChaCha8Rng::seed_from_u64(2)));
    let (_, log) = simulate(&CoreSet::largest_pair(&profile), &Policy::default(), 1, &trace);
    let mut history = History::default();
    log.iter().for_each(|(served, release)| (&mut history).released(served, *release));
    let steps = history.steps();
    assert!((128..=256).contains(&steps.len()));
    for step in steps {
        let (mut arrived, mut held) = (0.0, 0.0);
        for (Served { job, finish, .. }, _) in &log {
            let overlap = step.end.min(*finish).0.saturating_sub(step.start.max(job.arrival).0);
            held += job.size.0 as f64 * overlap as f64 / (step.end - step.start).0 as f64;
            arrived += job.size.0 as f64 * f64::from((step.start..step.end).contains(&job.arrival));
        }
        assert!((step.backlog - held).abs() < 1e-3, "{step:?} against {held}");
        assert!((step.offered.0 / 8.0 * (step.end - step.start).seconds() - arrived).abs() < 1e-3);
    }
}
