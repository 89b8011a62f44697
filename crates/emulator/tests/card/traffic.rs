use flexmesh_cipher::Cipher;
use flexmesh_device::{
    Schedule,
    interface::{CardPolicy, CoreCipher::RoccaS, limit, register},
};
use flexmesh_emulator::Link;
use flexmesh_types::{Bytes, Nanos, Picos};

use crate::host::{Host, Jobs, cores, pool_holds};

#[test]
fn driver_discovers_the_cores_and_they_agree_with_software() {
    for sizes in ["L", "S,M", "S,M,L", &["M"; 16].join(",")] {
        let cores = cores(RoccaS, sizes);
        let mut host = Host::new(&cores);
        assert!(host.driver.slots().iter().flatten().eq(&cores));
        let ended = host.serve_all(Jobs::new(Cipher::RoccaS, 5).mixed(320));
        assert_eq!(ended.is_sorted_by_key(|(job, _)| job.number), cores.len() == 1);
        let counted = host.driver.counters().unwrap().slots;
        assert_eq!(counted.iter().map(|slot| slot.requests).sum::<u32>(), 320);
    }
}

#[test]
fn rings_pool_and_buffer_wrap_round() {
    let (mut host, mut jobs) = (Host::new(&cores(RoccaS, "L,L")), Jobs::new(Cipher::RoccaS, 3));
    let most = limit::REQUEST_BYTES as usize;
    let mut all = jobs.mixed(2500);
    all.extend([jobs.seal(0, most), jobs.open(most, 0, false), jobs.open(1, most - 1, false)]);
    all.extend((0..16).map(|_| jobs.seal(33, most - 100)));
    all.extend(jobs.mixed(50));
    host.serve_all(all);
}

#[test]
fn more_keys_than_the_table_holds_take_turns() {
    let mut host = Host::new(&cores(RoccaS, "M,L"));
    let mut jobs = Jobs::new(Cipher::RoccaS, 400);
    host.serve_all((0..1500).map(|_| jobs.seal(0, 40)).collect());
    assert!((400..1500).contains(&host.driver.key_loads()));
}

#[test]
fn dropped_key_is_wiped_and_a_live_one_is_loaded_once() {
    let mut host = Host::new(&cores(RoccaS, "L"));
    let (mut kept, mut dropped) = (Jobs::new(Cipher::RoccaS, 1), Jobs::new(Cipher::RoccaS, 1));
    host.serve_all(kept.mixed(3));
    host.serve_all(dropped.mixed(3));
    drop(dropped);
    assert!(host.driver.wipe_dropped_keys());
    assert_eq!(host.seen.lock().unwrap().writes.last(), Some(&(register::KEY_COMMIT, 1)));
    host.serve_all(kept.mixed(3));
    assert_eq!(host.driver.key_loads(), 2);
}

#[test]
fn unverified_plaintext_is_wiped_from_the_pool_and_the_rest_on_close() {
    let (mut host, mut jobs) = (Host::new(&cores(RoccaS, "L")), Jobs::new(Cipher::RoccaS, 1));
    let (good, forged) = (jobs.open(0, 500, false), jobs.open(0, 500, true));
    host.serve_all(vec![good.clone(), forged.clone()]);
    assert!(host.pool_holds(&good.after.0) && !host.pool_holds(&forged.after.0));
    let seen = host.seen.clone();
    drop(host);
    assert!(!pool_holds(&seen, &good.after.0));
}

#[test]
fn one_doorbell_covers_a_batch_and_interrupts_are_coalesced() {
    let (mut host, mut jobs) = (Host::new(&cores(RoccaS, "L")), Jobs::new(Cipher::RoccaS, 1));
    host.uses_interrupts = true;
    host.serve_all((0..320).map(|_| jobs.seal(0, 64)).collect());
    let writes = &host.seen.lock().unwrap().writes;
    let count = |register| writes.iter().filter(|write| write.0 == register).count();
    assert_eq!(count(register::DOORBELL), 1);
    // At 37 cycles each, about 13 complete within the delay of 480.
    assert!((15..=30).contains(&count(register::INTERRUPT_ARM)));
}

#[test]
fn lone_request_takes_two_reads_two_writes_and_its_service() {
    let slow = Link { read_delay: Nanos(2000), write_delay: Nanos(1000), ..Link::default() };
    for (link, uses_interrupts) in
        [(Link::default(), false), (Link::default(), true), (slow, false)]
    {
        let (mut host, mut jobs) =
            (Host::behind(&cores(RoccaS, "L"), link), Jobs::new(Cipher::RoccaS, 1));
        host.uses_interrupts = uses_interrupts;
        host.serve_all(vec![jobs.seal(0, 64)]);
        let (start, busy) = (host.now(), host.driver.counters().unwrap().slots[0].busy_cycles);
        let start = start.max(host.now());
        host.serve_all(vec![jobs.seal(0, 64)]);
        let on_card = link.cycles_in(host.now() - start)
            - 2 * link.cycles_in(link.read_delay + link.write_delay);
        assert!((38..75).contains(&on_card), "{on_card} cycles");
        assert_eq!(host.driver.counters().unwrap().slots[0].busy_cycles - busy, 34 + 2);
    }
}

#[test]
fn link_is_the_limit_of_four_large_cores() {
    for bits_per_cycle in [256, 100] {
        let link = Link { bits_per_cycle, ..Link::default() };
        let (mut host, mut jobs) =
            (Host::behind(&cores(RoccaS, "L,L,L,L"), link), Jobs::new(Cipher::RoccaS, 1));
        let start = host.now();
        host.serve_all((0..600).map(|_| jobs.seal(0, 1024)).collect());
        // The message, and two more beats each way.
        let least = 600.0 * 34.0 * 256.0 / f64::from(bits_per_cycle);
        let share = least / link.cycles_in(host.now() - start) as f64;
        assert!((0.94..1.0).contains(&share), "{share}");
    }
}

#[test]
fn full_scheduler_pushes_back_and_loses_nothing_beside_assigned_requests() {
    let cores = cores(RoccaS, "S,M,L");
    let (mut host, mut jobs) = (Host::new(&cores), Jobs::new(Cipher::RoccaS, 2));
    host.leaves_to_card = |job| job.number % 8 != 0;
    let mut bins = [0; Bytes::RANK_BINS];
    for policy in (0..).map_while(CardPolicy::from_repr) {
        let (slots, thresholds) =
            ((0..).zip(cores.clone()).collect(), vec![Bytes(10), Bytes(1000)]);
        host.driver.set_schedule(Schedule {
            policy,
            slots,
            thresholds,
            window: 256,
            age: Picos(1_000_000),
        });
        for (job, ending) in
            host.serve_all(jobs.mixed(500)).iter().filter(|(job, _)| job.number % 8 != 0)
        {
            bins[Bytes(job.message.len() as u64).rank_bin()] += 1;
            let tier = u8::from(job.message.len() > 10) + u8::from(job.message.len() > 1000);
            assert!(policy != CardPolicy::SizeSplit || ending.slot == Some(tier));
        }
    }
    assert_eq!(host.driver.counters().unwrap().rank_bins, bins);
}
