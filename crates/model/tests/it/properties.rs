use std::collections::HashMap;

use flexmesh_model::{CoreSet, Latency, Profile, SimulationError, Simulator};
use flexmesh_scheduler::{Eligibility, Policy, Rank};
use flexmesh_types::{Bytes, FlowId, Nanos, Picos, Request};
use itertools::Itertools;
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{naive, paper, simulate};

/// Round service times, so that finishes and arrivals often fall on one instant.
fn coarse() -> Profile {
    coarse_with("")
}

const LINKS: [&str; 3] = [
    "",
    "[link]\ngbps=8\nbeat_bytes=250\noverhead_bytes=250\ninbound_ns=1000\noutbound_ns=500\n",
    "[link]\ngbps=64\n",
];

fn coarse_with(link: &str) -> Profile {
    let core = |name, start, end| {
        format!("[[core]]\nname='{name}'\narea=1\nservice_ns=[[0,{start}],[8000,{end}]]\n")
    };
    let head = "cipher='any'\nmax_request_bytes=8000\narea_unit='GE'\n";
    let cores = [core("S", 500, 16500), core("M", 1000, 9000), core("L", 1500, 5500)];
    Profile::parse("coarse", &(head.to_owned() + link + &cores.concat())).unwrap()
}

fn sizes() -> impl Strategy<Value = Bytes> {
    prop_oneof![(0..6_u64).prop_map(|step| step * 500), 0..18_000_u64].prop_map(Bytes)
}

fn traces() -> impl Strategy<Value = Vec<Request>> {
    let gaps = select(&[0, 0, 0, 500, 500, 1000, 2000, 137, 20_000]);
    vec((gaps, sizes(), 0..4_u64), 1..80).prop_map(|rows| {
        let mut arrival = Nanos(1_700_000_000_000_000_000);
        let request = |(gap, size, flow)| {
            arrival += Nanos(gap);
            Request { arrival, size, flow: FlowId(flow) }
        };
        rows.into_iter().map(request).collect()
    })
}

fn policies(kinds: usize) -> impl Strategy<Value = Policy> {
    let choices = (0..8, vec(sizes(), kinds - 1), 1..12_usize, 0..8_u64);
    choices.prop_map(|(choice, mut thresholds, window, age)| {
        thresholds.sort();
        let mut rank = Rank::SizeBin;
        let mut eligibility = Eligibility::Age(Picos(age * 500_000));
        match choice {
            0 => return Policy::RoundRobin,
            1 => return Policy::Fifo,
            2 => return Policy::SizeSplit { thresholds },
            3 => return Policy::Steal { thresholds },
            4 => return Policy::Match { window },
            5 => rank = Rank::custom(|job| u32::MAX - job.flow.0 as u32),
            6 => eligibility = Eligibility::custom(|job, now| (job.flow.0 + now.0 / 1000) % 3 > 0),
            _ => {}
        }
        Policy::Priority { thresholds, window, rank, eligibility }
    })
}

fn designs() -> impl Strategy<Value = (Vec<&'static str>, Policy)> {
    vec(0..3_usize, 1..6).prop_flat_map(|kinds| {
        let names = kinds.iter().sorted().map(|&kind| ["S", "M", "L"][kind]).collect_vec();
        (Just(names), policies(kinds.iter().unique().count()))
    })
}

fn assert_summarises(summary: Latency, latencies: impl Iterator<Item = Picos>) {
    let sorted = latencies.map(|latency| latency.0).sorted().collect_vec();
    for (found, thousandths) in [(summary.p50, 500), (summary.p99, 990), (summary.p999, 999)] {
        let exact = sorted[(sorted.len() * thousandths).div_ceil(1000) - 1];
        assert!(found.0.abs_diff(exact) <= exact / 1000, "{found:?} against {exact}");
    }
    assert_eq!(summary.max.0, *sorted.last().unwrap());
    assert!(summary.mean.0.abs_diff(sorted.iter().sum::<u64>() / sorted.len() as u64) <= 1);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_choice_and_metric_matches_the_naive_model(
        (names, policy) in designs(), depth in 1..4_usize, trace in traces(), link in select(&LINKS)
    ) {
        let profile = coarse_with(link);
        let cores = CoreSet::new(&profile, &names).unwrap();
        let (metrics, mut log) = simulate(&cores, &policy, depth, &trace);
        log.sort_by_key(|(served, _)| served.job.number);
        let served = naive::serve(&cores, &policy, depth, &trace);
        let releases = naive::releases(&served);
        prop_assert_eq!(&log, &served.iter().copied().zip(releases.clone()).collect_vec());
        prop_assert_eq!(metrics.reorder_peak.0, naive::reorder_peak(&served, &releases));
        prop_assert_eq!(metrics.bytes, trace.iter().map(|request| request.size).sum());
        for ((core, kind), used) in cores.iter().enumerate().zip(&metrics.cores) {
            let own = served.iter().filter(|served| served.core == core);
            prop_assert_eq!(used.busy, own.map(|served| kind.service_time(served.job.size)).sum());
        }
        assert_summarises(metrics.latency, served.iter().map(|s| s.finish - s.job.arrival));
        assert_summarises(metrics.in_order_latency, log.iter().map(|(s, at)| *at - s.job.arrival));
    }

    #[test]
    fn requests_are_served_once_without_overlap_and_released_in_flow_order(
        (names, policy) in designs(), depth in 1..4_usize, trace in traces()
    ) {
        let (_, log) = simulate(&CoreSet::new(&coarse(), &names).unwrap(), &policy, depth, &trace);
        let numbers = log.iter().map(|(served, _)| served.job.number).sorted();
        prop_assert!(numbers.eq(0..trace.len() as u64));
        let mut last_released = HashMap::new();
        for (served, release) in &log {
            prop_assert!(served.job.arrival <= served.start && served.finish <= *release);
            let number = served.job.number;
            prop_assert!(last_released.insert(served.job.flow, number) < Some(number));
        }
        let by_core = log.iter().map(|(s, _)| (s.core, s.start, s.finish)).sorted();
        for (a, b) in by_core.tuple_windows() {
            prop_assert!(a.0 != b.0 || a.2 <= b.1);
        }
    }

    #[test]
    fn work_conserving_policies_never_idle_beside_a_waiting_request(
        (names, policy) in designs().prop_filter("work-conserving", |(_, policy)| {
            !matches!(policy, Policy::RoundRobin | Policy::SizeSplit { .. })
        }),
        trace in traces()
    ) {
        let (_, log) = simulate(&CoreSet::new(&coarse(), &names).unwrap(), &policy, 1, &trace);
        for now in log.iter().flat_map(|(served, _)| [served.job.arrival, served.finish]) {
            let waiting = log.iter().any(|(s, _)| s.job.arrival <= now && now < s.start);
            let busy = log.iter().filter(|(s, _)| s.start <= now && now < s.finish).count();
            prop_assert!(!waiting || busy == names.len());
        }
    }

    #[test]
    fn match_lets_fewer_than_a_window_of_requests_overtake(window in 1..12_usize, trace in traces()) {
        let profile = coarse();
        let cores = CoreSet::new(&profile, &["S", "M", "L"]).unwrap();
        let (_, log) = simulate(&cores, &Policy::Match { window }, 1, &trace);
        for ((a, _), (b, _)) in log.iter().cartesian_product(&log) {
            prop_assert!(b.start >= a.start || b.job.number < a.job.number + window as u64);
        }
    }
}

/// Requests at about three times what M,L carry.
fn overload(requests: u64, flows: u64) -> Vec<Request> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let request = |number: u64| Request {
        arrival: Nanos(number * 400),
        size: Bytes([88, 88, 1500, 2700][random.random_range(0..4)]),
        flow: FlowId(random.random_range(0..flows)),
    };
    (0..requests).map(request).collect()
}

#[test]
fn match_keeps_its_reorder_peak_however_long_the_overload() {
    let profile = paper();
    let cores = CoreSet::largest_pair(&profile);
    let peak =
        |policy, requests| simulate(&cores, &policy, 1, &overload(requests, 1)).0.reorder_peak.0;
    let steal = Policy::Steal { thresholds: vec![Bytes(1024)] };
    assert!(peak(steal.clone(), 200_000) > 50 * peak(steal, 2000));
    assert!(peak(Policy::default(), 200_000) <= 2 * peak(Policy::default(), 2000));
}

#[test]
fn equal_ranks_leave_in_order_however_long_the_overload() {
    let policy = Policy::Priority {
        thresholds: Vec::new(),
        window: 100,
        rank: Rank::custom(|job| u32::from(job.number % 50_000 == 7)),
        eligibility: Eligibility::default(),
    };
    let (_, log) =
        simulate(&CoreSet::new(&paper(), &["L"]).unwrap(), &policy, 1, &overload(300_000, 9));
    let by_start =
        log.iter().sorted_by_key(|(served, _)| served.start).map(|(served, _)| served.job.number);
    let (late, early): (Vec<u64>, Vec<u64>) = (0..300_000).partition(|number| number % 50_000 == 7);
    assert!(by_start.eq(early.into_iter().chain(late)));
}

#[test]
fn more_cores_than_a_word_has_bits_match_the_naive_model() {
    let profile = paper();
    let cores = CoreSet::new(&profile, &[["S"; 65], ["L"; 65]].concat()).unwrap();
    let trace = overload(300, 3)
        .into_iter()
        .map(|request| Request { arrival: Nanos(0), ..request })
        .collect_vec();
    let policy = Policy::Steal { thresholds: vec![Bytes(2000)] };
    let log = simulate(&cores, &policy, 1, &trace).1.into_iter().map(|(served, _)| served);
    assert!(
        log.sorted_by_key(|served| served.job.number).eq(naive::serve(&cores, &policy, 1, &trace))
    );
}

#[test]
fn flow_order_holds_while_many_flows_come_and_go() {
    let profile = paper();
    let policy = Policy::SizeSplit { thresholds: vec![Bytes(2000)] };
    let mut trace = overload(60_000, 5000);
    // Pauses let the backlog drain, so that old flows are swept among live ones.
    for (number, request) in (0..).zip(&mut trace) {
        request.arrival += Nanos(number / 4000 * 8_000_000);
    }
    let (_, mut log) = simulate(&CoreSet::largest_pair(&profile), &policy, 1, &trace);
    log.sort_by_key(|(served, _)| served.job.number);
    let mut flow_done = HashMap::new();
    for (served, release) in log {
        let done = flow_done.entry(served.job.flow).or_insert(Picos(0));
        *done = served.finish.max(*done);
        assert_eq!(release, *done);
    }
}

#[test]
fn times_past_the_clock_or_out_of_order_are_errors() {
    let profile = paper();
    let run = |arrivals: &[u64]| {
        let at = |&arrival| Request { arrival: Nanos(arrival), ..Request::default() };
        let mut simulator =
            Simulator::new(&CoreSet::largest_pair(&profile), Policy::Fifo, 1).unwrap();
        simulator.feed(&arrivals.iter().map(at).collect_vec())?;
        simulator.finish()
    };
    assert_eq!(run(&[0, u64::MAX / 999]), Err(SimulationError::ClockOverflow));
    assert_eq!(run(&[0, u64::MAX / 1000]), Err(SimulationError::ClockOverflow));
    assert_eq!(run(&[5, 9, 7]), Err(SimulationError::Unordered(Nanos(7))));
}

#[test]
fn card_that_schedules_serves_the_trace_as_the_link_delivers_it() {
    let (plain, linked) = (coarse(), coarse_with(&format!("{}schedules=true\n", LINKS[1])));
    let trace = overload(300, 3);
    // A byte takes a nanosecond.
    let cross = |free: &mut u64, request: &Request| {
        *free = (request.arrival.0 + 1000).max(*free) + request.size.0.next_multiple_of(250) + 250;
        Some(Request { arrival: Nanos(*free), ..*request })
    };
    let delivered = trace.iter().scan(0, cross).collect_vec();
    let first = Picos(1000 * delivered[0].arrival.0);
    for policy in
        [Policy::default(), Policy::RoundRobin, Policy::Steal { thresholds: vec![Bytes(2000)] }]
    {
        let cores = |profile| CoreSet::new(profile, &["S", "L"]).unwrap();
        let log =
            simulate(&cores(&linked), &policy, 1, &trace).1.into_iter().map(|(served, _)| served);
        let expected = naive::serve(&cores(&plain), &policy, 1, &delivered).into_iter();
        assert!(
            log.sorted_by_key(|served| served.job.number)
                .map(|served| (served.core, served.start, served.finish))
                .eq(expected.map(|it| (
                    it.core,
                    it.start + first,
                    it.finish + first + Picos(500_000)
                )))
        );
    }
}

#[test]
fn core_stalls_until_the_way_back_has_taken_all_but_its_fifo() {
    // Requests of 8000 B take 16.5 us on S, 5.5 us on L, and 8 us on the link.
    let request = |flow| Request { arrival: Nanos(0), size: Bytes(8000), flow: FlowId(flow) };
    let finishes = |fifo: &str| {
        let profile = coarse_with(&format!("[link]\ngbps=8\nschedules=true\n{fifo}"));
        let log = simulate(
            &CoreSet::new(&profile, &["S", "L"]).unwrap(),
            &Policy::Fifo,
            1,
            &[request(0), request(1)],
        )
        .1;
        log.into_iter().map(|(served, _)| served.finish.0 / 1000).collect_vec()
    };
    assert_eq!(finishes(""), [13_500, 21_500]);
    assert_eq!(finishes("fifo_bytes=1000\n"), [15_000, 23_000]);
}
