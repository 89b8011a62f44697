//! One card with the cores of several ciphers.

use flexmesh::{
    Adaptation, Backend, Card, Cipher,
    Cipher::*,
    Core,
    CoreKind::*,
    Error, Nanos, Order, Picos, Policy, Request, Runtime, Scheduling, SetupError,
    mobile::{Bearer, Length, Link, PdcpKeys},
};
use flexmesh_emulator::CardBus;

use crate::{
    KEY, message, mixed_sizes, on_rtl, seal_all,
    traffic::{self, Pace, Sender, p99},
};

/// Makes requests of this cipher and size.
fn maker(runtime: &Runtime, cipher: Cipher, size: usize) -> Box<dyn Fn() -> Request> {
    let (runtime, message) = (runtime.clone(), message(size));
    if let Ok(channel) = runtime.channel(cipher, &KEY) {
        return Box::new(move || channel.seal_request(runtime.buffer(&message), b""));
    }
    let key = runtime.ciphering_key(cipher, &KEY[..16]).unwrap();
    let bearer = Bearer::new(1, Link::Uplink).unwrap();
    Box::new(move || {
        key.cipher_request(bearer, 0, runtime.buffer(&message), Length::Bits(8 * size as u64))
    })
}

fn names(runtime: &Runtime) -> Vec<String> {
    runtime.stats().cores.iter().map(|core| core.core().to_string()).collect()
}

#[tokio::test(start_paused = true)]
async fn each_request_goes_to_a_core_of_its_cipher_or_else_to_the_cpu() {
    let builder = on_rtl().card_ciphers([RoccaS, Aes128Gcm, Aegis256]);
    let runtime =
        builder.cores([Medium.into(), Large.into(), Small.of(Aes128Gcm)]).build().unwrap();
    assert_eq!(names(&runtime), ["rocca-s:M", "rocca-s:L", "aes-128-gcm:S", "aegis-256:cpu"]);
    assert_eq!(runtime.stats().scheduling, Scheduling::Host);
    let served_by = async |cipher| {
        let channel = runtime.channel(cipher, &KEY).unwrap();
        let done = seal_all(&runtime, &channel, cipher, &mixed_sizes(60)).await;
        assert!(done.iter().all(|done| done.result.is_ok()));
        let cores = done.iter().map(|done| done.service.core);
        Vec::from_iter(std::collections::BTreeSet::from_iter(cores))
    };
    runtime
        .reconfigure(Policy::RoundRobin, &[Medium.into(), Large.into(), Small.of(Aes128Gcm)])
        .unwrap();
    let all = tokio::join!(
        served_by(RoccaS),
        served_by(Aes256Gcm),
        served_by(Aegis256),
        served_by(ChaCha20Poly1305)
    );
    assert_eq!(all, (vec![Some(0), Some(1)], vec![Some(2)], vec![Some(3)], vec![None]));
    let refused = runtime.reconfigure(Policy::Fifo, &[Large.of(Nea2)]);
    assert!(matches!(refused, Err(SetupError::OtherCipher(Nea2))));
}

#[test]
fn places_pass_from_one_cipher_to_another_under_load() {
    let lists = [
        vec![Cpu.of(Aes128Gcm), Small.of(Aes128Gcm), Cpu.of(Aegis256)],
        vec![Small.of(Aes128Gcm), Cpu.of(Aegis256), Cpu.of(Aegis256)],
        vec![Cpu.of(Aes128Gcm), Cpu.of(Aes128Gcm), Cpu.of(Aegis256)],
    ];
    let runtime = on_rtl().cores(lists[0].clone()).inline_limit(Picos(0)).build().unwrap();
    let makers = [Aes128Gcm, Aegis256].map(|cipher| maker(&runtime, cipher, 16));
    let (mut queue, mut done) = (runtime.queue(1 << 16, Order::Any), Vec::new());
    for cores in lists.iter().cycle().take(300) {
        queue.submit(&mut makers.iter().cycle().take(8).map(|make| make()).collect());
        runtime.reconfigure(Policy::RoundRobin, cores).unwrap();
    }
    queue.serve_blocking(&mut Vec::new(), &mut done);
    assert_eq!(done.iter().filter(|done| done.result.is_ok()).count(), 2400);
    assert!(runtime.stats().cores.iter().all(|core| core.committed == 0));
}

#[test]
fn pdcp_packets_pass_through_a_core_for_each_step_that_has_one() {
    let bearer = Bearer::new(2, Link::Downlink).unwrap();
    let serve = |runtime: &Runtime, mut burst: Vec<Request>| {
        let mut done = Vec::new();
        runtime.queue(burst.len(), Order::PerFlow).serve_blocking(&mut burst, &mut done);
        Vec::from_iter(done.into_iter().map(|done| done.result.map(|packet| packet.to_vec())))
    };
    let packets = Vec::from_iter(mixed_sizes(60).into_iter().map(|size| message(size + 3)));
    for (nea, nia, steps) in
        [(Nea3, Nia2, [1, 1]), (Nea2, Nia2, [0, 2]), (Nea0, Nia3, [1, 0]), (Nea2, Nia1, [0, 1])]
    {
        let card = on_rtl().cores([Large.of(Nea3), Large.of(Nea2)]).build().unwrap();
        let cpu = Runtime::builder().backend(Backend::Cpu).build().unwrap();
        let [on_card, on_cpu] = [&card, &cpu].map(|runtime| {
            let ciphering = runtime.ciphering_key(nea, &[1; 16]).unwrap();
            let keys = PdcpKeys::new(&ciphering, &runtime.integrity_key(nia, &[2; 16]).unwrap());
            let sender = keys.sender(bearer);
            let protect = |(count, packet): (u32, &Vec<u8>)| {
                sender.protect_request(count, runtime.buffer(packet), 3)
            };
            (serve(runtime, (0..).zip(&packets).map(protect).collect()), keys)
        });
        assert_eq!(on_card.0, on_cpu.0, "{nea} and {nia}");

        let unprotect = |(count, packet): (u32, Result<Vec<u8>, Error>)| {
            let mut packet = card.buffer(&packet.unwrap());
            packet[3] ^= u8::from(count % 2 == 1);
            on_card.1.unprotect_request(bearer, count, packet, 3)
        };
        let opened = serve(&card, (0..).zip(on_cpu.0).map(unprotect).collect());
        let expected = (0..).zip(&packets).map(|(count, it)| {
            if count % 2 == 1 { Err(Error::NotAuthentic) } else { Ok(it.clone()) }
        });
        assert!(opened.into_iter().eq(expected), "{nea} and {nia}");
        // A thread that gets the first step does the second too.
        let served = card.stats().cores.into_iter().map(|core| core.requests);
        let on_both_ways = nea != Nea0 && nia != Nia1;
        assert!(served.eq(steps.map(|steps| steps * if on_both_ways { 120 } else { 60 })));
        assert_eq!(card.stats().finished, 120);
    }
}

#[test]
fn runtime_finds_every_cipher_of_a_card_by_itself() {
    let held = Core::emulated(&[], &[Large.of(Nea3), Large.of(RoccaS), Small.of(Nea3)]).unwrap();
    let card = flexmesh_emulator::Card::new(&held, Default::default()).unwrap();
    let runtime = Runtime::builder().bus(Box::new(CardBus::new(card))).build().unwrap();
    assert_eq!(names(&runtime), ["nea3:S", "nea3:L", "rocca-s:L"]);
}

#[test]
fn backlog_of_a_slow_cipher_does_not_hold_up_a_quick_one() {
    let quick_beside = |slow_outstanding| {
        let (runtime, mut stepper) =
            on_rtl().cores([Large.of(RoccaS), Small.of(Nea2)]).build_stepped().unwrap();
        let (quick, slow) = (maker(&runtime, RoccaS, 64), maker(&runtime, Nea2, 4000));
        let senders = [
            Sender { pace: Pace::Every(250), request: &quick },
            Sender { pace: Pace::Flood(slow_outstanding), request: &slow },
        ];
        traffic::run(&runtime, &mut stepper, &senders, Nanos(300_000))
    };
    let (alone, beside) = (quick_beside(0), quick_beside(5000));
    // It takes 10.4 us over each.
    assert!(beside[1].len() >= 27, "the slow core idled");
    assert!(p99(&beside[0]) < 2 * p99(&alone[0]), "{} ns", p99(&beside[0]));
}

#[test]
fn orchestrator_moves_slots_to_the_cipher_that_needs_them() {
    let card = Card::Reconfigurable { slots: 3, switch_time: Picos(10_000_000) };
    let settings = Adaptation { interval: Picos(40_000_000), card, ..Adaptation::default() };
    let builder = on_rtl().cores([Small.of(Nea3), Small.of(Nea1)]).adaptive(settings);
    let (runtime, mut stepper) = builder.build_stepped().unwrap();
    let makers = [maker(&runtime, Nea3, 1000), maker(&runtime, Nea1, 1000)];
    for busy in [0, 1] {
        let pace = |number| Pace::Every(if number == busy { 550 } else { 20_000 });
        let senders = [0, 1].map(|number| Sender { pace: pace(number), request: &makers[number] });
        traffic::run(&runtime, &mut stepper, &senders, Nanos(400_000));
        let mut kinds: Vec<_> = runtime
            .stages()
            .pop()
            .unwrap()
            .slots
            .iter()
            .filter_map(|slot| slot.serving())
            .collect();
        kinds.sort();
        // The kinds are nea3's S and L, and then nea1's.
        assert_eq!(kinds, [[1, 1, 2], [0, 3, 3]][busy]);
    }
}
