//! Block cores, each of which serves many requests at once from one slot.

use flexmesh_cipher::Cipher;
use flexmesh_device::{
    CoreIdentity, Schedule,
    interface::{
        CardPolicy,
        CoreCipher::{AesBlock, RoccaS, Sm4},
        Status, limit,
    },
};
use flexmesh_emulator::{Fault, Link};
use flexmesh_types::Picos;
use rand::Rng;

use crate::host::{Host, Job, Jobs, core_cipher, cores};

/// Both directions and a few that are not whole blocks, most of them short.
fn mixed(jobs: &mut Jobs, count: usize) -> Vec<Job> {
    let job = |_| {
        let most = [3, 8, 8, 80][jobs.random.random_range(0..4)];
        let bytes = 16 * jobs.random.random_range(0..=most);
        match jobs.random.random_range(0..9) {
            0..4 => jobs.seal(0, bytes),
            4..8 => jobs.open(0, bytes, false),
            _ => jobs.seal(0, bytes + 16).cut_short(jobs.random.random_range(1..16)),
        }
    };
    (0..count).map(job).collect()
}

fn key_switches(host: &mut Host) -> u32 {
    host.driver.counters().unwrap().slots.iter().map(|slot| slot.key_switches).sum()
}

/// The key switches that these keys' requests cause, when each waits for the one before.
fn switches_for(host: &mut Host, jobs: &mut Jobs, keys: impl IntoIterator<Item = usize>) -> u32 {
    let before = key_switches(host);
    for key in keys {
        host.serve_all(vec![jobs.seal_under(key, 0, 32)]);
    }
    key_switches(host) - before
}

fn cycles_for(host: &mut Host, jobs: Vec<Job>) -> u64 {
    let start = host.now();
    host.serve_all(jobs);
    Link::default().cycles_in(host.now() - start)
}

#[test]
fn every_core_agrees_with_software_and_completes_out_of_order() {
    for (cbc, ecb) in [(Cipher::AesCbc, Cipher::AesEcb), (Cipher::Sm4Cbc, Cipher::Sm4Ecb)] {
        for (sizes, stalls) in [("S", 0), ("M", 90), ("L", 0), ("S,M,L", 50)] {
            let mut host = Host::new(&cores(core_cipher(cbc), sizes));
            host.faults.send(Fault::Stalls(stalls)).unwrap();
            let (mut jobs, mut all) = (Jobs::new(cbc, 21), Vec::new());
            for cipher in [cbc, ecb].repeat(15) {
                jobs.cipher = cipher;
                all.extend(mixed(&mut jobs, 6));
            }
            assert!(!host.serve_all(all).is_sorted_by_key(|(job, _)| job.number));
            let counted = host.driver.counters().unwrap().slots;
            assert_eq!(counted.iter().map(|slot| slot.requests).sum::<u32>(), 180);
        }
    }
}

#[test]
fn largest_request_passes_and_associated_data_is_refused() {
    let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "S")), Jobs::new(Cipher::AesEcb, 1));
    let mut with_data = jobs.seal(0, 500 * 16);
    (with_data.associated, with_data.is_forged) = (vec![1; 70], true);
    host.serve_all(vec![jobs.open(0, limit::REQUEST_BYTES as usize, false), with_data]);
}

#[test]
fn slot_keeps_every_unit_full_unless_it_is_held_to_one_task() {
    for (cipher, rounds) in [(Cipher::AesCbc, 10), (Cipher::AesEcb, 10), (Cipher::Sm4Cbc, 32)] {
        for (core, holds) in cores(core_cipher(cipher), "S,L")
            .into_iter()
            .flat_map(|core| [(core, false), (core, true)])
        {
            let (mut host, mut jobs) = (Host::new(&[core]), Jobs::new(cipher, 1));
            host.driver.hold_to_one_task(holds);
            let [short, long] = [160, 160, 260].map(|blocks| {
                cycles_for(
                    &mut host,
                    (0..core.tasks()).map(|_| jobs.seal(0, 16 * blocks)).collect(),
                )
            })[1..] else {
                unreachable!()
            };
            let idle_stages = if holds && cipher != Cipher::AesEcb { 4 } else { 1 };
            let least = 100 * 4 * rounds * idle_stages;
            // The last task starts later too, since the frames before it are longer.
            let most = least + 50 * core.tasks() as u64 + least / 100;
            let added = long - short;
            assert!((least..most).contains(&added), "{cipher} on {core}, held: {holds}: {added}");
        }
    }
}

#[test]
fn short_requests_with_new_keys_neither_wait_for_a_long_one_nor_slow_it() {
    let time_with = |short: usize| {
        let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "S")), Jobs::new(Cipher::AesCbc, 9));
        switches_for(&mut host, &mut jobs, 0..9);
        let (start, mut all) = (host.now(), vec![jobs.seal_under(0, 0, 8192)]);
        all.extend((0..short).map(|number| jobs.seal_under(number % 9, 0, 64)));
        assert_eq!(host.serve_all(all).last().unwrap().0.message.len(), 8192);
        (host.now() - start).0 as f64
    };
    assert!(time_with(100) < 1.01 * time_with(0));
}

#[test]
fn request_goes_to_the_context_that_has_its_key_or_else_the_least_recently_used() {
    for core in cores(Sm4, "S,M,L") {
        let tasks = core.tasks();
        let (mut host, mut jobs) = (Host::new(&[core]), Jobs::new(Cipher::Sm4Ecb, tasks + 1));
        assert_eq!(switches_for(&mut host, &mut jobs, 0..tasks), tasks as u32);
        assert_eq!(switches_for(&mut host, &mut jobs, (0..tasks).rev()), 0);
        assert_eq!(switches_for(&mut host, &mut jobs, [tasks]), 1);
        assert_eq!(switches_for(&mut host, &mut jobs, 0..tasks - 1), 0);
        assert_eq!(switches_for(&mut host, &mut jobs, [tasks - 1]), 1);
    }
}

#[test]
fn held_unit_keeps_one_key_also_after_a_reset() {
    let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "M")), Jobs::new(Cipher::AesCbc, 3));
    host.driver.hold_to_one_task(true);
    host.driver.reset().unwrap();
    assert_eq!(switches_for(&mut host, &mut jobs, [0, 1, 0, 1]), 2);
    assert_eq!(switches_for(&mut host, &mut jobs, [2, 0, 1, 2]), 4);
    host.driver.hold_to_one_task(false);
    assert_eq!(switches_for(&mut host, &mut jobs, [0, 1, 2, 0, 1, 2]), 1);
}

#[test]
fn plain_core_counts_its_key_switches_too() {
    let (mut host, mut jobs) = (Host::new(&cores(RoccaS, "L")), Jobs::new(Cipher::RoccaS, 2));
    assert_eq!(switches_for(&mut host, &mut jobs, [0, 0, 1, 1, 0]), 3);
}

#[test]
fn context_never_serves_with_the_old_key_of_a_reused_entry() {
    let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "L")), Jobs::new(Cipher::AesEcb, 600));
    // The table takes 256 keys in a ring. Only the first 16 reach this core, so their entries are
    // given to other keys while its contexts still hold them.
    switches_for(&mut host, &mut jobs, 0..16);
    let mut elsewhere = Jobs::new(Cipher::RoccaS, 240);
    let refused = host.serve((0..240).map(|key| elsewhere.seal_under(key, 0, 0)).collect());
    assert!(refused.iter().all(|(_, ending)| ending.status == Some(Status::BadSlot)));
    assert_eq!(switches_for(&mut host, &mut jobs, 16..32), 16);
}

#[test]
fn wipe_empties_every_context_and_harms_no_request_under_way() {
    let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "L")), Jobs::new(Cipher::AesCbc, 16));
    let drop_a_key =
        |host: &mut Host| drop(host.serve_all(vec![Jobs::new(Cipher::AesCbc, 1).seal(0, 16)]));
    switches_for(&mut host, &mut jobs, 0..16);
    drop_a_key(&mut host);
    host.driver.wipe_dropped_keys();
    assert_eq!(switches_for(&mut host, &mut jobs, (0..16).rev()), 16);

    // Each wipe strikes at another moment of a full core's work.
    for delay in 0..60 {
        drop_a_key(&mut host);
        let (all, mut ended) = ((0..40).map(|_| jobs.seal(0, 48)).collect::<Vec<_>>(), 0);
        all.into_iter().for_each(|job| assert!(host.driver.submit(job, Some(0)).is_ok()));
        host.driver.ring();
        let strikes = host.now().0 + 2000 + 47 * delay;
        while host.now().0 < strikes {
            host.driver.pause(flexmesh_types::Nanos(strikes - host.now().0));
        }
        host.driver.wipe_dropped_keys();
        while ended < 40 {
            host.driver.pause(flexmesh_types::Nanos(u64::MAX));
            host.driver
                .poll(|job, ending| {
                    assert!(job.check(ending));
                    ended += 1;
                })
                .unwrap();
        }
    }
}

#[test]
fn failed_write_fails_only_its_own_request() {
    for good_writes in [0, 7, 30] {
        let (mut host, mut jobs) = (Host::new(&cores(AesBlock, "L")), Jobs::new(Cipher::AesCbc, 5));
        host.faults.send(Fault::WriteError(good_writes)).unwrap();
        // `serve` checks the bytes of those that succeed, so the failure must be the right one.
        let lengths = (0..24).map(|number| if number % 2 == 0 { 3200 } else { 480 });
        let ended = host.serve(lengths.map(|bytes| jobs.seal(0, bytes)).collect());
        let failed = ended.iter().filter(|(_, ending)| ending.status != Some(Status::Done));
        assert!(failed.map(|(_, ending)| ending.status).eq([Some(Status::DmaError)]));
    }
}

#[test]
fn cards_scheduler_fills_the_contexts_of_several_cores() {
    let cores: Vec<CoreIdentity> = cores(AesBlock, "S,L");
    let (mut host, mut jobs) = (Host::new(&cores), Jobs::new(Cipher::AesCbc, 1));
    host.leaves_to_card = |_| true;
    let slots = (0..).zip(cores).collect();
    let (policy, thresholds, age) = (CardPolicy::Match, Vec::new(), Picos(0));
    host.driver.set_schedule(Schedule { policy, slots, thresholds, window: 32, age });
    let cycles = cycles_for(&mut host, (0..100).map(|_| jobs.seal(0, 4096)).collect());
    // Five units take 10 cycles a block.
    assert!(cycles < 100 * 256 * 10 / 5 * 11 / 10, "{cycles}");
}
