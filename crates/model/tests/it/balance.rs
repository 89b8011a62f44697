use flexmesh_histogram::Sizes;
use flexmesh_model::{Bottleneck, CoreSet};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Bytes, Request};
use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{linked, paper, simulate};

#[test]
fn balanced_thresholds_are_as_good_as_any() {
    let profile = paper();
    let cores = CoreSet::new(&profile, &["S", "S", "M", "L"]).unwrap();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..200 {
        let mut bin = |step: u64| (Bytes(64 + step * step * 150), random.random_range(1..1000));
        let sizes: Sizes = (0..8).map(&mut bin).collect();
        let busiest = |thresholds: &[Bytes]| {
            let mut work = [0.0; 3];
            for &(size, count) in sizes.iter() {
                let kind = thresholds.iter().filter(|&&most| size > most).count();
                let time = profile.kinds[kind].service_time(size).seconds();
                work[kind] += time * count as f64 / [2.0, 1.0, 1.0][kind];
            }
            work.into_iter().fold(0.0, f64::max)
        };
        let candidates = [Bytes(0)].into_iter().chain(sizes.iter().map(|bin| bin.0));
        let best = candidates.combinations_with_replacement(2).map(|pair| busiest(&pair));
        let best = best.fold(f64::MAX, f64::min);
        assert!(busiest(&cores.balanced_thresholds(&sizes)) <= best * (1.0 + 1e-9));
    }
}

#[test]
fn capacity_is_the_saturated_throughput_of_one_size() {
    let profile = paper();
    let cores = CoreSet::new(&profile, &["S", "M", "L", "L"]).unwrap();
    let burst = vec![Request { size: Bytes(1500), ..Request::default() }; 10_000];
    let (metrics, _) = simulate(&cores, &Policy::Fifo, 1, &burst);
    let ratio = metrics.throughput().0 / cores.capacity(&metrics.sizes).unwrap().0;
    assert!((0.999..=1.0).contains(&ratio), "{ratio}");
}

#[test]
fn capacity_behind_a_link_is_that_of_its_bottleneck() {
    let profile = linked();
    let burst = vec![Request { size: Bytes(1500), ..Request::default() }; 20_000];
    for (count, depth, expected) in
        [(1, 8, Bottleneck::Cores), (4, 8, Bottleneck::Link), (1, 1, Bottleneck::Depth)]
    {
        let cores = CoreSet::new(&profile, &vec!["L"; count]).unwrap();
        let (metrics, _) = simulate(&cores, &Policy::Fifo, depth, &burst);
        let (capacity, bottleneck) = cores.capacity_at(depth, metrics.sizes_by_class());
        let ratio = metrics.throughput().0 / capacity.unwrap().0;
        assert!((0.999..=1.000_001).contains(&ratio), "{ratio} for {expected:?}");
        assert_eq!(bottleneck, expected);
        assert_eq!(cores.capacity(&metrics.sizes) == capacity, expected != Bottleneck::Depth);
    }
}
