use std::time::{Duration, Instant};

use criterion::{Criterion, SamplingMode, Throughput};

/// A name, and one run of the job.
pub type Entrant<'a> = (&'a str, &'a mut dyn FnMut());

/// Benchmarks each entrant on a job of `elements`, and prints how many times as fast the first is
/// as each of the others, by their median samples, with their times for an element.
pub fn race(criterion: &mut Criterion, job: &str, elements: u64, entrants: &mut [Entrant]) {
    let mut group = criterion.benchmark_group(job);
    group
        .throughput(Throughput::Elements(elements))
        .sample_size(10)
        .sampling_mode(SamplingMode::Flat);
    let mut medians = Vec::new();
    for (name, run) in entrants {
        let mut samples = Vec::new();
        group.bench_function(*name, |bencher| {
            bencher.iter_custom(|runs| {
                let start = Instant::now();
                (0..runs).for_each(|_| run());
                let elapsed = start.elapsed();
                samples.push(elapsed.as_secs_f64() / runs as f64);
                elapsed
            });
        });
        // The earlier samples are the warm-up.
        let mut samples = samples.split_off(samples.len().saturating_sub(10));
        samples.sort_by(f64::total_cmp);
        medians.push((*name, samples.get(samples.len() / 2).copied()));
    }
    group.finish();
    let [(ours, Some(our_time)), peers @ ..] = &medians[..] else { return };
    for (peer, time) in peers.iter().filter_map(|&(peer, time)| Some((peer, time?))) {
        let [a, b] = [our_time, &time].map(|seconds| 1e9 * seconds / elements as f64);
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
