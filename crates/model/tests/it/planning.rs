use std::num::NonZeroUsize;

use flexmesh_histogram::Sizes;
use flexmesh_model::{
    CoreSet, Curve, Goal, Obstacle, Offload, PaperError, Planner, Profile, Tolerances, Trial,
};
use flexmesh_types::{Bytes, FlowId, Nanos, Picos, Request};
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{linked, paper};

const MICROSECOND: u64 = 1_000_000;

pub fn sizes_of(trace: &[Request]) -> Sizes {
    trace.iter().map(|request| (request.size, 1)).collect()
}

fn planner<'a>(profile: &'a Profile, trace: (&'a [Request], &'a Sizes), goal: Goal) -> Planner<'a> {
    Planner::new(profile, trace, goal, NonZeroUsize::new(profile.default_depth()).unwrap()).unwrap()
}

/// Calm stretches and bursts, of small, full and a few huge packets.
pub fn bursty(random: &mut ChaCha8Rng, requests: usize) -> Vec<Request> {
    let (calm, small_share) = (random.random_range(800..6000), random.random_range(0.1..0.9));
    let (burst, mut arrival) = (random.random_range(1..40), Nanos(0));
    let request = |number: usize| {
        arrival += Nanos(random.random_range(0..if number % 100 < burst { 400 } else { calm }));
        let size = match random.random::<f64>() {
            ..0.015 => 9000,
            share if share < small_share => random.random_range(40..200),
            _ => 1500,
        };
        Request { arrival, size: Bytes(size), flow: FlowId(random.random_range(0..20)) }
    };
    (0..requests).map(request).collect()
}

fn steady(requests: u64, gap: u64, sizes: &[u64]) -> Vec<Request> {
    let request = |(number, &size)| Request {
        arrival: Nanos(number * gap),
        size: Bytes(size),
        flow: FlowId(number % 50),
    };
    (0..requests).zip(sizes.iter().cycle()).map(request).collect()
}

#[test]
fn search_finds_what_exhaustive_search_does_and_no_bound_excludes_a_mix_that_passes() {
    let mut unpowered = paper();
    unpowered.static_watts = None;
    let (profiles, mut random) = ([paper(), linked(), unpowered], ChaCha8Rng::seed_from_u64(1));
    let (mut obstacles, mut found) = (Vec::new(), 0);
    for (case, profile) in profiles.iter().cycle().take(24).enumerate() {
        // The longer traces span several of the search's looks at its count of late requests.
        let trace = bursty(&mut random, if case < 3 { 5000 } else { 500 });
        let (sizes, max_cores) = (sizes_of(&trace), NonZeroUsize::new(5).unwrap());
        let any = planner(profile, (&trace, &sizes), Goal { max_cores, ..Goal::default() });
        let all: Vec<Trial> = (1..=5)
            .flat_map(|count| ["S", "M", "L"].into_iter().combinations_with_replacement(count))
            .flat_map(|names| any.designs(&CoreSet::new(profile, &names).unwrap()))
            .map(|design| design.replay(&trace, ()).unwrap())
            .collect();

        let p99 = |trial: &Trial| trial.metrics.in_order_latency.p99;
        // A target that some design meets exactly tries the edge.
        let exact = p99(&all[random.random_range(0..all.len())]);
        let targets = [2, 8, 15, 30, 100].map(|micros| Some(Picos(micros * MICROSECOND)));
        for target in targets.into_iter().chain([None, Some(exact)]) {
            let max_area = random.random_bool(0.3).then(|| random.random_range(2e5..1.5e6));
            let goal = Goal { p99: target, max_area, max_watts: None, max_cores };
            let planner = planner(profile, (&trace, &sizes), goal);
            let passing = all.iter().filter(|trial| goal.is_met_by(trial)).collect_vec();
            for trial in &passing {
                assert_eq!(planner.obstacle_for(&trial.design.cores), None, "{case}, {goal:?}");
            }
            let key = |trial: &Trial| {
                let cores = &trial.design.cores;
                (cores.watts().unwrap_or(cores.area()), cores.area(), p99(trial))
            };
            let expected = passing.into_iter().map(key).min_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(planner.search().unwrap().best.as_ref().map(key), expected, "{case}");
            found += usize::from(expected.is_some());
            obstacles.extend(all.iter().filter_map(|it| planner.obstacle_for(&it.design.cores)));
        }
    }
    assert!((60..150).contains(&found), "{found}");
    assert!(obstacles.iter().any(|obstacle| matches!(obstacle, Obstacle::Service(_))));
    for obstacle in [Obstacle::CoreCapacity, Obstacle::CoreBursts, Obstacle::LinkBursts] {
        assert!(obstacles.contains(&obstacle), "{obstacle:?} never ruled anything out");
    }
}

#[test]
fn screening_on_the_worst_bursts_leaves_the_answer_as_it_is() {
    let (profile, mut random) = (paper(), ChaCha8Rng::seed_from_u64(2));
    let (mut trace, mut start) = (Vec::new(), Nanos(0));
    for part in 0..60 {
        let haste = if part % 10 == 3 { 4 } else { 1 };
        let requests = bursty(&mut random, 1000).into_iter();
        trace.extend(
            requests.map(|it| Request { arrival: start + Nanos(it.arrival.0 / haste), ..it }),
        );
        start = trace[trace.len() - 1].arrival;
    }
    let sizes = sizes_of(&trace);
    for micros in [100, 300] {
        let goal = Goal { p99: Some(Picos(micros * MICROSECOND)), ..Goal::default() };
        let quick = planner(&profile, (&trace, &sizes), goal).search().unwrap();
        let exact = planner(&profile, (&trace, &sizes), goal).exact().search().unwrap();
        assert!(quick.screened > 0 && exact.screened == 0);
        assert_eq!(quick.best.unwrap().metrics, exact.best.unwrap().metrics);
    }
}

#[test]
fn no_cores_are_recommended_behind_a_link_that_cannot_feed_them() {
    let (profile, trace) = (linked(), steady(3000, 800, &[1500]));
    let sizes = sizes_of(&trace);
    let planner = planner(&profile, (&trace, &sizes), Goal::default());
    let search = planner.search().unwrap();
    assert!(search.best.is_none() && search.replayed == 0);
    let front = planner.front(None).unwrap();
    assert_eq!(planner.obstacle(&front), Obstacle::LinkCapacity);
    assert!(front.quickest().design.cores.iter().count() <= 5);
}

#[test]
fn front_trades_cost_for_latency_and_headroom_ends_at_the_capacity() {
    let (profile, trace) = (paper(), steady(4000, 2000, &[1500]));
    let sizes = sizes_of(&trace);
    let goal = Goal { p99: Some(Picos(4 * MICROSECOND)), ..Goal::default() };
    let planner = planner(&profile, (&trace, &sizes), goal);
    let best = planner.search().unwrap().best.unwrap();
    assert_eq!(best.design.cores.to_string(), "M,M");
    // Two M cores take 3302.8 ns over each of these requests.
    let headroom = planner.headroom(&best).unwrap().unwrap().gbps() / (2.0 * 12_000.0 / 3302.8);
    assert!((0.98..=1.001).contains(&headroom), "{headroom}");

    let front = planner.front(Some(&best)).unwrap();
    assert_eq!(front.quickest().metrics.in_order_latency.p99, Picos(2_415_150));
    assert!(front.trials.iter().any(|trial| trial.design.cores == best.design.cores));
    for (a, b) in front.trials.iter().tuple_windows() {
        assert!(a.design.cores.watts() < b.design.cores.watts());
        assert!(a.metrics.in_order_latency.p99 > b.metrics.in_order_latency.p99);
    }
}

#[test]
fn papers_model_lets_each_bin_have_the_whole_capacity() {
    let profile = paper();
    let choose = |sizes: &[u64], latency, efficiency, throughput| {
        let trace = steady(3000, 900, sizes);
        let sizes = sizes_of(&trace);
        let tolerances = Tolerances { latency, efficiency, throughput };
        let choice = planner(&profile, (&trace, &sizes), Goal::default()).as_paper(tolerances)?;
        let cores = choice.design.cores.to_string();
        Ok((cores, choice.design.replay(&trace, ()).unwrap().carries_load()))
    };
    // An L core takes 2.4 us for 1500 B, so one request each 0.9 us needs 2.7 of them.
    assert_eq!(choose(&[1500], 0.0, 0.001, 0.0), Ok(("L,L,L".into(), true)));
    assert_eq!(choose(&[1500], 0.0, 0.001, 0.3), Ok(("L,L".into(), false)));
    // Spread over three bins, about the same work seems to fit one core.
    assert_eq!(choose(&[1000, 1500, 2000], 0.0, 0.001, 0.0), Ok(("L".into(), false)));
    // For 8 B, M is the quickest and S the most efficient.
    assert_eq!(choose(&[8], 0.0, 0.0, 0.0), Err(PaperError::NoneFeasible));
}

#[test]
fn offload_breaks_even_where_the_cpus_time_last_passes_the_hosts() {
    let text = "cipher='c'\nmax_request_bytes=2000\narea_unit='thread'\n[[core]]\nname='cpu'\n\
                area=1\nservice_ns=[[0,120],[100,50],[1100,150],[2000,240]]";
    let cpu = &Profile::parse("cpu", text).unwrap().kinds[0];
    let sizes = Sizes::from_iter([(Bytes(100), 3), (Bytes(1100), 1)]);
    let weigh = |nanos: u64| Offload::weigh(cpu, &Curve::flat(Picos(nanos * 1000)), &sizes);
    let offload = weigh(100);
    assert_eq!((offload.break_even, offload.requests_past), (Some(Bytes(601)), 1));
    let seconds = [offload.software_seconds, offload.offload_seconds, offload.selective_seconds];
    assert_eq!(seconds.map(|seconds| (seconds * 1e9).round()), [300.0, 400.0, 250.0]);
    assert_eq!((weigh(40).break_even, weigh(240).break_even), (Some(Bytes(0)), None));
}
