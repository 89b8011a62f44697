//! Tenants that share one card.

use std::num::NonZeroU32;

use flexmesh::{Channel, Cipher, CoreKind::*, Error, Nanos, Order, Quota, Runtime, Scheduling};

use crate::{
    KEY, message, on_rtl,
    traffic::{self, Pace, Sender, p99},
};

fn tenant(runtime: &Runtime, weight: u32) -> Channel {
    let quota = Quota { weight: NonZeroU32::new(weight).unwrap(), ..Quota::default() };
    runtime.tenant(quota).channel(Cipher::RoccaS, &KEY).unwrap()
}

/// The latencies of tenants with these weights, sizes and paces.
fn share(
    builder: flexmesh::Builder,
    tenants: Vec<(u32, usize, Pace)>,
    time: Nanos,
) -> Vec<Vec<u64>> {
    let (runtime, mut stepper) = builder.build_stepped().unwrap();
    let maker = |&(weight, size, _): &(u32, usize, Pace)| {
        let (runtime, channel, message) = (&runtime, tenant(&runtime, weight), message(size));
        move || channel.seal_request(runtime.buffer(&message), b"")
    };
    let makers: Vec<_> = tenants.iter().map(maker).collect();
    let senders: Vec<_> = tenants
        .into_iter()
        .zip(&makers)
        .map(|(it, request)| Sender { pace: it.2, request })
        .collect();
    traffic::run(&runtime, &mut stepper, &senders, time)
}

#[test]
fn overloaded_core_is_shared_by_weight_whatever_the_sizes() {
    for scheduling in [Scheduling::Card, Scheduling::Host] {
        let tenants = [(1, 64), (1, 4096), (2, 512), (4, 1504)];
        let floods = tenants.map(|(weight, size)| (weight, size, Pace::Flood(200)));
        let builder = on_rtl().cores([Medium]).scheduling(scheduling);
        let served = share(builder, floods.into(), Nanos(1_500_000));
        // The cycles of docs/cores.md, which the runtime's tariff only approximates.
        let cycles: Vec<_> =
            tenants.iter().zip(served).map(|(it, done)| (65 + it.1 / 16) * done.len()).collect();
        let all = cycles.iter().sum::<usize>() as f64;
        assert!(all > 0.97 * 1500.0 * 240.0, "the core idled: {all} cycles");
        for ((weight, _), cycles) in tenants.into_iter().zip(cycles) {
            let of_its_share = cycles as f64 / all * 8.0 / f64::from(weight);
            assert!((0.95..1.05).contains(&of_its_share), "{scheduling}: {of_its_share}");
        }
    }
}

#[test]
fn flood_of_large_requests_at_most_doubles_a_light_tenants_p99() {
    let light_beside = |others: &[(usize, usize)]| {
        let others = others.iter().map(|&(size, outstanding)| (1, size, Pace::Flood(outstanding)));
        let tenants = [(1, 256, Pace::Every(7001))].into_iter().chain(others).collect();
        p99(&share(on_rtl(), tenants, Nanos(1_000_000))[0])
    };
    // No request is interrupted, so the largest are held against polite tenants of that size.
    for (size, polite) in [(9000, (1500, 8)), (16 << 10, (1500, 8)), (64 << 10, (64 << 10, 1))] {
        let (flooded, polite) = (light_beside(&[(size, 200)]), light_beside(&[polite; 4]));
        println!("{size} B: {flooded} ns against {polite} ns");
        assert!(flooded <= 2 * polite);
    }
}

#[test]
fn queue_limit_refuses_only_its_own_tenants_excess() {
    let (runtime, stepper) = on_rtl().cores([Large]).build_stepped().unwrap();
    let limited = runtime.tenant(Quota { queue_limit: 10, ..Quota::default() });
    let channels = [limited.channel(Cipher::RoccaS, &KEY).unwrap(), tenant(&runtime, 1)];
    let request = |token: u64| {
        let channel = &channels[token as usize / 30];
        channel.seal_request(runtime.buffer(&message(40_000)), b"").with_token(token)
    };
    let (mut queue, mut done) = (runtime.queue(60, Order::Any), Vec::new());
    queue.submit(&mut (0..60).map(request).collect());
    drop(stepper);
    assert_eq!(queue.poll(&mut done), 60);
    let refused = done.into_iter().filter_map(|done| Some((done.token, done.result.err()?)));
    // Two pass at once, and ten wait.
    assert!(refused.eq((12..30).map(|token| (token, Error::QueueFull))));
}

#[tokio::test(start_paused = true)]
async fn more_tenants_than_key_entries_each_keep_their_own_key() {
    let (runtime, cpu) = (
        on_rtl().build().unwrap(),
        Runtime::builder().backend(flexmesh::Backend::Cpu).build().unwrap(),
    );
    let channels: Vec<_> = (0..600).map(|_| tenant(&runtime, 1)).collect();
    let request = |token: u64| {
        let channel = &channels[token as usize % channels.len()];
        channel.seal_request(runtime.buffer(&token.to_le_bytes()), b"").with_token(token)
    };
    let (mut queue, mut done) = (runtime.queue(1200, Order::Any), Vec::new());
    queue.submit(&mut (0..1200).map(request).collect());
    while queue.wait(&mut done).await > 0 {}
    assert_eq!(done.len(), 1200);
    for done in done {
        let sealed = done.result.unwrap();
        let open_as = async |tenant: u64| {
            let header = channels[tenant as usize % channels.len()].header();
            cpu.opener(Cipher::RoccaS, &KEY, header).unwrap().open(cpu.buffer(&sealed), b"").await
        };
        assert_eq!(*open_as(done.token).await.unwrap(), done.token.to_le_bytes());
        assert_eq!(open_as(done.token + 256).await.unwrap_err(), Error::NotAuthentic);
    }
    assert!((600..=1200).contains(&runtime.stats().card.unwrap().key_loads));
}

#[tokio::test(start_paused = true)]
async fn recycled_buffer_shows_nothing_of_the_last_tenant() {
    let runtime = on_rtl().build().unwrap();
    let [first, second] = [(); 2].map(|()| runtime.tenant(Quota::default()));
    let channel = first.channel(Cipher::RoccaS, &KEY).unwrap();
    let sealed = channel.seal(first.buffer(&[0xa5; 300]), b"").await.unwrap();
    let opened = channel.open(sealed, b"").await.unwrap();
    let address = opened.as_ptr();
    drop(opened);
    let mut recycled = second.empty_buffer(300);
    recycled.resize(340);
    assert_eq!((recycled.as_ptr(), &recycled[..]), (address, &[0; 340][..]));
}
