//! Workloads: arrival order, users, limit, rate and the survey.

use std::{
    collections::{BTreeMap, HashSet},
    num::NonZeroU32,
};

use flexmesh_trace::{Anomaly, Error, Pass, Progress, ReadOptions, Shaping, Source, Workload};
use flexmesh_types::{BitRate, Bytes, Nanos, Request};
use proptest::{collection::vec, prelude::*};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{
    files::{ETHERNET, LITTLE, NANO, Packet, SECOND, gzip},
    support::{Trace, seeded},
};

/// Rows of nanoseconds and bytes, in two alternating flows.
pub fn table(rows: &[(u64, u64)]) -> String {
    let rows = rows
        .iter()
        .enumerate()
        .map(|(index, (time, size))| format!("{time},{size},{}\n", index % 2));
    format!("Time (ns),Length,Flow ID\n{}", rows.collect::<String>())
}

fn open(source: &Source, shaping: &Shaping) -> Workload {
    Workload::open(source, &ReadOptions::default(), shaping, &Progress::new()).unwrap()
}

fn drain(workload: &mut Workload) -> Result<Vec<Request>, Error> {
    let mut requests = Vec::new();
    while let Some(batch) = workload.next_batch()? {
        requests.extend(batch);
    }
    Ok(requests)
}

pub fn shaped(file: impl AsRef<[u8]>, shaping: &Shaping) -> Result<Vec<Request>, Error> {
    drain(&mut open(&Trace::new(file).source(), shaping))
}

pub fn times_and_sizes(requests: &[Request]) -> Vec<(u64, u64)> {
    requests.iter().map(|request| (request.arrival.0, request.size.0)).collect()
}

fn at_rate(bits: f64) -> Shaping {
    Shaping { rate: Some(BitRate(bits)), ..Shaping::default() }
}

fn rows() -> impl Strategy<Value = Vec<(u64, u64)>> {
    vec((prop_oneof![0..3_u64, 0..SECOND], prop_oneof![1..1500_u64, 1..300_000_u64]), 1..40)
        .prop_map(|mut rows| {
            rows.sort_by_key(|row| row.0);
            rows
        })
}

/// Writes out every user's copy and sorts them all.
fn naive_overlay(rows: &[(u64, u64)], users: u32, seed: u64) -> Vec<(u64, u64)> {
    let (first, span) = (rows[0].0, rows[rows.len() - 1].0 - rows[0].0);
    let period = span + span.checked_div(rows.len() as u64 - 1).unwrap_or(0);
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut all = Vec::new();
    for _ in 0..users {
        let start = first + random.random_range(0..=span);
        all.extend(
            rows.iter().filter(|row| row.0 >= start).map(|&(time, size)| (time - start, size)),
        );
        all.extend(
            rows.iter()
                .filter(|row| row.0 < start)
                .map(|&(time, size)| (time + period - start, size)),
        );
    }
    all.sort_by_key(|row| row.0);
    all.iter().map(|&(time, size)| (time - all[0].0, size)).collect()
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn users_match_a_naive_overlay(rows in rows(), users in 1..40_u32, seed: u64, limit in prop::option::of(0..500_u64)) {
        let requests = shaped(table(&rows), &Shaping { users: NonZeroU32::new(users), limit, seed, ..Shaping::default() }).unwrap();
        let mut expected = naive_overlay(&rows, users, seed);
        if limit.is_none() {
            let flows: HashSet<_> = requests.iter().map(|request| request.flow).collect();
            prop_assert_eq!(flows.len(), users as usize * rows.len().min(2));
        }
        expected.truncate(limit.unwrap_or(u64::MAX) as usize);
        prop_assert_eq!(times_and_sizes(&requests), expected);
    }

    #[test]
    fn survey_describes_the_requests_that_follow(
        mut rows in rows(),
        users in 0..5_u32,
        limit in prop::option::of(0..100_u64),
        rate in prop::option::of(1e3..1e6),
    ) {
        rows.push((2 * SECOND, 1));
        let trace = Trace::new(table(&rows));
        let shaping = Shaping { users: NonZeroU32::new(users), limit, rate: rate.map(BitRate), ..Shaping::default() };
        let mut workload = open(&trace.source(), &shaping);
        let Ok(survey) = workload.survey().cloned() else {
            let unscaled = shaped(table(&rows), &Shaping { rate: None, ..shaping }).unwrap();
            prop_assert_eq!(unscaled.last().unwrap().arrival, Nanos(0));
            return Ok(());
        };
        let requests = drain(&mut workload).unwrap();
        let mut histogram = BTreeMap::new();
        requests.iter().for_each(|request| *histogram.entry(request.size).or_insert(0) += 1);
        prop_assert_eq!(survey.sizes.to_vec(), Vec::from_iter(histogram));
        prop_assert_eq!(survey.sizes.requests(), requests.len() as u64);
        prop_assert_eq!(survey.sizes.bytes(), requests.iter().map(|request| request.size).sum::<Bytes>());
        prop_assert_eq!(survey.span, requests.last().map_or(Nanos(0), |last| last.arrival));
        if let Some(rate) = rate {
            prop_assert!((survey.sizes.bytes().0 as f64 * 8e9 / rate - survey.span.0 as f64).abs() <= 1.0);
        }
    }
}

#[test]
fn backwards_times_are_clamped_and_counted_once_over_two_passes() {
    let packets =
        [100, 90, 130, 120, 125, 140].map(|nanos| Packet { nanos, ..Packet::whole(vec![1; 60]) });
    let trace = Trace::new(LITTLE.pcap(NANO, ETHERNET, &packets));
    for takes_survey in [false, true] {
        let mut workload = open(&trace.source(), &Shaping::default());
        if takes_survey {
            assert_eq!(workload.survey().unwrap().span, Nanos(40));
        }
        assert_eq!(
            times_and_sizes(&drain(&mut workload).unwrap()),
            [0, 0, 30, 30, 30, 40].map(|time| (time, 60))
        );
        assert_eq!(workload.anomalies().count(Anomaly::BackwardsTimestamp), 3);
    }
}

#[test]
fn packets_without_a_time_arrive_with_the_one_before() {
    let (simple, timed) = (LITTLE.simple(&[0; 60]), |ticks| LITTLE.enhanced(0, ticks, 60, &[]));
    let blocks =
        [LITTLE.section(), LITTLE.interface(9, 0), simple.clone(), timed(500), timed(507), simple];
    assert_eq!(
        times_and_sizes(&shaped(blocks.concat(), &Shaping::default()).unwrap()),
        [0, 0, 7, 7].map(|time| (time, 60))
    );
}

#[test]
fn rate_applies_to_what_the_limit_leaves_and_nothing_later_is_read() {
    let file = table(&[(7, 100), (8, 100), (11, 50), (99, 1000)]) + "not a row";
    let requests = shaped(file, &Shaping { limit: Some(3), ..at_rate(1e9) }).unwrap();
    assert_eq!(times_and_sizes(&requests), [(0, 100), (500, 100), (2000, 50)]);
}

#[test]
fn spooled_and_reread_traces_give_the_same_requests() {
    // Enough for the spool to leave memory.
    let packet = |number: u64| Packet {
        nanos: SECOND + number * 3,
        wire: 60 + number as u32 % 1400,
        data: vec![],
    };
    let file = LITTLE.pcap(NANO, ETHERNET, &(0..250_000).map(packet).collect::<Vec<_>>());
    let reread = shaped(&file, &at_rate(5e9)).unwrap();
    assert_eq!(reread.len(), 250_000);
    assert!(shaped(gzip(&file), &at_rate(5e9)).unwrap() == reread);
}

#[cfg(target_os = "linux")]
#[test]
fn pipe_can_be_scaled_to_a_rate() {
    use std::{io::Write, os::fd::AsRawFd, path::PathBuf};

    let (output, mut input) = std::io::pipe().unwrap();
    let packets = [1, 2].map(|nanos| Packet { nanos, ..Packet::whole(vec![1; 125]) });
    input.write_all(&LITTLE.pcap(NANO, ETHERNET, &packets)).unwrap();
    let mut workload =
        open(&PathBuf::from(format!("/dev/fd/{}", output.as_raw_fd())).into(), &at_rate(1e9));
    drop(input);
    assert_eq!(times_and_sizes(&drain(&mut workload).unwrap()), [(0, 125), (2000, 125)]);
}

#[test]
fn impossible_shaping_is_refused() {
    let refusal =
        |rows: &[(u64, u64)], shaping| shaped(table(rows), &shaping).unwrap_err().to_string();
    assert!(refusal(&[(5, 1), (5, 1)], at_rate(1e9)).contains("no rate to scale"));
    for bits in [1e-12, 0.0, -1.0, f64::NAN] {
        assert!(refusal(&[(0, 1), (5, 1)], at_rate(bits)).contains("raise --rate"));
    }
    let users = Shaping { users: NonZeroU32::new(2), ..Shaping::default() };
    assert!(refusal(&[(0, 1), (u64::MAX, 1)], users).contains("too long for --users"));
}

#[test]
fn survey_after_the_first_batch_is_refused() {
    let trace = Trace::new(table(&[(0, 1)]));
    let mut workload = open(&trace.source(), &Shaping::default());
    workload.next_batch().unwrap();
    assert!(workload.survey().unwrap_err().to_string().contains("before the first batch"));
}

#[test]
fn progress_follows_the_requests_handed_out() {
    let (trace, progress) = (Trace::new(table(&[(0, 1), (9, 1)])), Progress::new());
    let shaping = Shaping { users: NonZeroU32::new(10_000), ..Shaping::default() };
    let mut workload =
        Workload::open(&trace.source(), &ReadOptions::default(), &shaping, &progress).unwrap();
    let mut delivered = 0;
    while let Some(batch) = workload.next_batch().unwrap() {
        delivered += batch.len();
        assert_eq!(
            (progress.pass(), progress.fraction()),
            (Pass::Streaming, Some(delivered as f64 / 20_000.0))
        );
    }
    assert_eq!(delivered, 20_000);
}
