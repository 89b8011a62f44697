//! Phases, and workloads held in memory.

use std::num::NonZeroUsize;

use flexmesh_trace::{Held, Phase, Progress, ReadOptions, Shaping, Source, Workload};
use flexmesh_types::{BitRate, Bytes, Nanos};

use crate::{
    shaping::{shaped, table},
    support::Trace,
};

fn phase(micros: u64, bits: f64) -> Phase {
    Phase { duration: Nanos(micros * 1000), rate: BitRate(bits), trace: None }
}

fn hold(rows: &[(u64, u64)], most: usize) -> Held {
    let (file, shaping) = (Trace::new(table(rows)), Shaping::default());
    let workload =
        Workload::open(&file.source(), &ReadOptions::default(), &shaping, &Progress::new());
    Held::read(&mut workload.unwrap(), NonZeroUsize::new(most).unwrap()).unwrap()
}

#[test]
fn each_phase_has_its_rate_and_plays_on_from_where_its_trace_stopped() {
    let other = Trace::new(table(&[(5, 500), (6, 500)]));
    let Source::Path(path) = other.source() else { unreachable!() };
    let phases =
        vec![phase(4, 0.6e9), Phase { trace: Some(path), ..phase(2, 4e9) }, phase(6, 0.8e9)];
    let own = table(&[(0, 100), (10, 200), (40, 300)]);
    let requests = shaped(own, &Shaping { phases, ..Shaping::default() }).unwrap();
    let found: Vec<_> =
        requests.iter().map(|request| (request.arrival.0, request.size.0)).collect();
    // The own trace has a period of 60 ns: its gaps are 10, 30 and the mean of 20.
    let expected =
        [(0, 100), (1000, 200), (4000, 500), (5000, 500), (6000, 300), (8000, 100), (9000, 200)];
    assert_eq!(found, expected);
    assert_eq!(requests[0].flow, requests[5].flow);
    assert_ne!(requests[0].flow, requests[2].flow);
}

#[test]
fn trace_without_a_rate_cannot_fill_a_phase() {
    let shaping = Shaping { phases: vec![phase(1, 1e9)], ..Shaping::default() };
    for rows in [&[(0, 100)][..], &[(0, 0), (5, 0)]] {
        let error = shaped(table(rows), &shaping).unwrap_err().to_string();
        assert!(error.contains("cannot fill a --phase"), "{error}");
    }
}

#[test]
fn held_trace_is_whole_up_to_the_limit_and_scales_as_shaping_does() {
    let rows: Vec<_> = (0..1000).map(|n| (n * n, 60 + n % 7)).collect();
    let (held, rate) = (hold(&rows, 1000), BitRate(3.3e9));
    assert_eq!((held.total, held.stretch), (1000, None));
    assert_eq!(held.requests, shaped(table(&rows), &Shaping::default()).unwrap());
    let scaled = shaped(table(&rows), &Shaping { rate: Some(rate), ..Shaping::default() });
    assert_eq!(held.at_rate(rate).unwrap(), scaled.unwrap());
}

#[test]
fn sample_is_evenly_spaced_stretches_with_their_own_gaps() {
    // A request's size is its number, and so is the gap before it.
    let rows: Vec<_> = (0..20_000).map(|n| (n * (n + 1) / 2, n)).collect();
    for (most, length, stride) in [(1300, 10, 16), (19_999, 156, 2), (1, 1, 32_768)] {
        let held = hold(&rows, most);
        assert_eq!((held.total, held.stretch), (20_000, Some(length as usize)));
        let kept = (0..20_000_u64).filter(|n| (n / length).is_multiple_of(stride)).map(Bytes);
        assert!(held.requests.iter().map(|request| request.size).eq(kept));
        assert!(held.requests.windows(2).all(|w| (w[1].arrival - w[0].arrival).0 == w[1].size.0));
    }
}
