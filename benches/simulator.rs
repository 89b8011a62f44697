//! The simulator alone, with all its metrics, on a million requests in 40,000 flows, and one
//! decision of the orchestrator.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use flexmesh_model::{Adaptation, CoreSet, Observation, Orchestrator, Profile, Simulator};
use flexmesh_scheduler::Policy;
use flexmesh_types::{BitRate, Bytes};

fn policies() -> [Policy; 6] {
    let thresholds = || vec![Bytes(1024)];
    [
        Policy::RoundRobin,
        Policy::Fifo,
        Policy::SizeSplit { thresholds: thresholds() },
        Policy::Steal { thresholds: thresholds() },
        Policy::priority(thresholds()),
        Policy::default(),
    ]
}

fn simulator(criterion: &mut Criterion) {
    let profile = Profile::built_in("paper", "rocca-s").unwrap();
    // M,L carry about 5.8 Gbit/s of this mix.
    for (name, pairs, rate) in
        [("carried", 1, 4e9), ("overload", 1, 12.07e9), ("16-cores", 8, 40e9)]
    {
        let cores = CoreSet::new(&profile, &[vec!["M"; pairs], vec!["L"; pairs]].concat()).unwrap();
        let requests = flexmesh_benches::mmtc(200, BitRate(rate));
        let mut group = criterion.benchmark_group(format!("simulator/{name}"));
        group.throughput(Throughput::Elements(requests.len() as u64)).sample_size(10);
        for policy in policies() {
            group.bench_function(policy.name().to_string(), |bencher| {
                bencher.iter(|| {
                    let mut simulator = Simulator::new(&cores, policy.clone(), 1).unwrap();
                    simulator.feed(&requests).unwrap();
                    simulator.finish().unwrap()
                });
            });
        }
    }
}

/// A decision among all 968 mixes, on a load in every rank bin that has just outgrown the cores.
fn orchestrator(criterion: &mut Criterion) {
    let profile = Profile::built_in("paper", "rocca-s").unwrap();
    let cores = CoreSet::largest_pair(&profile);
    let mut group = criterion.benchmark_group("orchestrator");
    group.sample_size(20);
    for (name, in_each_bin) in [("light", 40_000), ("heavy", 140_000), ("overload", 1_000_000)] {
        let bytes = Bytes(3765 * Bytes::RANK_BINS as u64 * in_each_bin);
        let seen = Observation { rank_bins: [in_each_bin; Bytes::RANK_BINS], bytes, waiting: 0 };
        let policy = Policy::priority(vec![Bytes(1024)]);
        let start = || Orchestrator::new(&cores, policy.clone(), Adaptation::default()).unwrap();
        let decide = |it: &mut Orchestrator| assert!(!it.wake(it.wake_at(), &[seen]).is_empty());
        group.bench_function(name, |bencher| {
            bencher.iter_batched_ref(start, decide, BatchSize::LargeInput);
        });
    }
}

criterion_group!(benches, simulator, orchestrator);
criterion_main!(benches);
