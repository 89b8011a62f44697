//! Several ciphers, or several tenants, on one modelled card.

use std::num::{NonZeroU32, NonZeroUsize};

use flexmesh_model::{
    Adaptation, AdaptiveSimulator, Card, CoreSet, Design, Goal, MixPlan, Profile, Recorder, Served,
    Simulator, Stage, Tenants,
};
use flexmesh_scheduler::Policy;
use flexmesh_types::{Bytes, FlowId, Nanos, Picos, Request};
use itertools::Itertools;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::{
    paper,
    planning::{bursty, sizes_of},
    simulate,
};

fn weight(weight: u32) -> NonZeroU32 {
    NonZeroU32::new(weight).unwrap()
}

fn mix(name: &str, ciphers: [(&str, u32); 2]) -> Profile {
    let part = |(cipher, share)| (Profile::built_in(name, cipher).unwrap(), weight(share));
    Profile::mix(ciphers.map(part).into()).unwrap()
}

#[test]
fn without_a_link_each_cipher_fares_as_it_would_alone() {
    let both = mix("paper", [("rocca-s", 3), ("aes-gcm", 1)]);
    let cores = CoreSet::new(&both, &["aes-gcm:S", "M", "aes-gcm:L", "L"]).unwrap();
    assert_eq!(cores.to_string(), "rocca-s:M,rocca-s:L,aes-gcm:S,aes-gcm:L");
    let trace = bursty(&mut ChaCha8Rng::seed_from_u64(1), 3000);
    let (_, together) = simulate(&cores, &Policy::Fifo, 1, &trace);
    for (cipher, names, is_last) in [("rocca-s", ["M", "L"], false), ("aes-gcm", ["S", "L"], true)]
    {
        let is_own = |flow: FlowId| (flow.0 % 4 == 3) == is_last;
        let own = trace.iter().copied().filter(|it| is_own(it.flow)).collect_vec();
        let profile = Profile::built_in("paper", cipher).unwrap();
        let (_, alone) = simulate(&CoreSet::new(&profile, &names).unwrap(), &Policy::Fifo, 1, &own);
        let fate = |(it, release): &(Served, Picos)| (it.core % 2, *release - it.job.arrival);
        let together = together.iter().filter(|(it, _)| is_own(it.job.flow));
        assert!(together.map(fate).eq(alone.iter().map(fate)), "{cipher}");
    }
}

#[test]
fn tenants_share_an_overloaded_core_by_weight() {
    let profile = paper();
    let cores = CoreSet::new(&profile, &["L"]).unwrap();
    let request = |n: u64| Request {
        arrival: Nanos(n),
        size: Bytes([100, 6000, 1500][n as usize % 3]),
        flow: FlowId(n % 3),
    };
    let (mut busy, until) = ([0.0; 3], Picos(5_000_000_000));
    let observer = |served: &Served, _| {
        let time = (served.finish - served.start).seconds() * f64::from(served.finish < until);
        busy[served.job.flow.0 as usize] += time;
    };
    let (tenants, recorder) = (Tenants([1, 1, 2].map(weight).into()), Recorder::new(1, observer));
    let mut simulator = Simulator::for_tenants(&cores, Policy::Fifo, 1, tenants, recorder).unwrap();
    simulator.feed(&(0..9000).map(request).collect_vec()).unwrap();
    simulator.finish().unwrap();
    for (busy, share) in busy.into_iter().zip([0.25, 0.25, 0.5]) {
        assert!((busy / until.seconds() / share - 1.0).abs() < 0.1, "{busy} s");
    }
}

#[test]
fn plan_for_a_mix_costs_what_exhaustive_search_finds() {
    let (mut random, mut found) = (ChaCha8Rng::seed_from_u64(3), 0);
    let paper = mix("paper", [("rocca-s", 3), ("aes-gcm", 1)]);
    let ours = mix("flexmesh", [("nea1", 1), ("nea2", 2)]);
    for (profile, haste, targets) in [(&paper, 1, [15, 30, 100]), (&ours, 5, [9, 15, 40])] {
        let mut trace = bursty(&mut random, 1000);
        trace.iter_mut().for_each(|request| request.arrival.0 /= haste);
        let (sizes, depth) = (sizes_of(&trace), profile.default_depth());
        let names = profile.kinds.iter().map(|kind| &kind.name);
        let all = (2..=5)
            .flat_map(|count| names.clone().combinations_with_replacement(count))
            .filter_map(|names| CoreSet::new(profile, &names).ok())
            .flat_map(|cores| Design::each_policy(&cores, depth, &sizes))
            .map(|design| design.replay(&trace, ()).unwrap())
            .collect_vec();
        for p99 in targets.map(|micros| Some(Picos(micros * 1_000_000))).into_iter().chain([None]) {
            let goal = Goal { p99, max_cores: NonZeroUsize::new(5).unwrap(), ..Goal::default() };
            let passing = all.iter().filter(|trial| goal.is_met_by(trial));
            let least = passing.map(|trial| trial.design.cores.cost()).min_by(f64::total_cmp);
            let depth = NonZeroUsize::new(depth).unwrap();
            let plan = MixPlan::new(profile, (&trace, &sizes), goal, depth, false).unwrap();
            let cost = plan.search.best.map(|best| best.design.cores.cost());
            assert_eq!((cost, plan.obstacle.is_none()), (least, least.is_some()), "{p99:?}");
            found += usize::from(least.is_some());
        }
    }
    assert!((4..8).contains(&found), "{found}");
}

#[test]
fn cipher_that_took_all_free_slots_gives_back_an_even_share() {
    let profile = mix("paper", [("rocca-s", 1), ("aes-gcm", 1)]);
    let cores = CoreSet::new(&profile, &["S", "L"]).unwrap();
    let card = Card::Reconfigurable { slots: 6, switch_time: Picos(10_000_000) };
    let settings = Adaptation { interval: Picos(100_000_000), card, ..Adaptation::default() };
    // The first cipher is overloaded throughout, and the second from 1 ms on.
    let request = |n: u64| {
        let flow = FlowId(if n < 10_000 { 0 } else { n % 2 });
        Request { arrival: Nanos(100 * n), size: Bytes(1500), flow }
    };
    let policy = Policy::Steal { thresholds: vec![Bytes(500); 2] };
    let recorder = Recorder::new(6, ());
    let mut simulator =
        AdaptiveSimulator::new(&cores, policy, 1, Tenants::default(), settings, recorder).unwrap();
    simulator.feed(&(0..20_000).map(request).collect_vec()).unwrap();
    let (metrics, stages) = simulator.finish().unwrap();
    let slots_at = |micros: u64| {
        let stage: &Stage = stages.iter().rfind(|it| it.start.0 <= micros * 1_000_000).unwrap();
        let classes =
            stage.slots.iter().filter_map(|slot| Some(profile.kinds[slot.serving()?].class));
        let counts = classes.counts();
        [counts[&0], counts[&1]]
    };
    let serves_both = |stage: &Stage| {
        stage.serving(&profile).unwrap().iter().map(|it| it.class).dedup().count() == 2
    };
    assert!(stages.iter().all(serves_both));
    assert_eq!((slots_at(990), slots_at(1990), metrics.requests), ([5, 1], [3, 3], 20_000));
}
