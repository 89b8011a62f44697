use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

const LEAST_TURNS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(1);

/// A name, and one run of the job.
pub type Entrant<'a> = (&'a str, &'a mut dyn FnMut());

/// Benchmarks each entrant on a job of `elements`. They then take turns, so that a change in the
/// machine's state meets all alike, and it prints how many times as fast the first is as each of
/// the others, with their median times for an element.
pub fn race(criterion: &mut Criterion, job: &str, elements: u64, entrants: &mut [Entrant]) {
    let mut group = criterion.benchmark_group(job);
    group
        .throughput(Throughput::Elements(elements))
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat);
    let mut chosen = 0;
    for (name, run) in entrants.iter_mut() {
        let mut is_chosen = false;
        group.bench_function(*name, |bencher| {
            is_chosen = true;
            bencher.iter(&mut *run);
        });
        chosen += usize::from(is_chosen);
    }
    group.finish();
    if chosen < entrants.len().max(2) {
        return;
    }
    let (start, mut times) = (Instant::now(), vec![Vec::new(); entrants.len()]);
    while times[0].len() < LEAST_TURNS || start.elapsed() < LEAST_TIME {
        for ((_, run), times) in entrants.iter_mut().zip(&mut times) {
            let start = Instant::now();
            run();
            times.push(start.elapsed());
        }
    }
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_nanos() as f64 / elements as f64
    };
    let medians: Vec<_> = times.into_iter().map(median).collect();
    let (ours, a) = (entrants[0].0, medians[0]);
    for ((peer, _), b) in entrants.iter().zip(medians).skip(1) {
        println!(
            "ratio: {job}: {ours} is {:.2} times as fast as {peer}, at {a:.1} and {b:.1} ns",
            b / a
        );
    }
}

/// The shortest time of `run` for each number below `N`, as they take turns
/// for a quarter of a second. Other load on the machine so mostly cancels out.
pub fn best_of_turns<const N: usize>(mut run: impl FnMut(usize)) -> [Duration; N] {
    let (mut bests, first_start) = ([Duration::MAX; N], Instant::now());
    while first_start.elapsed() < Duration::from_millis(250) {
        for (turn, best) in bests.iter_mut().enumerate() {
            let start = Instant::now();
            run(turn);
            *best = start.elapsed().min(*best);
        }
    }
    bests
}
