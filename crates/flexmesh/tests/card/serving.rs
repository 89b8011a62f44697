use flexmesh::{
    Backend, Bytes, Cipher, CoreKind, CoreKind::*, Error, Nanos, Order, Policy, Runtime,
    Scheduling, SetupError,
};
use futures_util::FutureExt;

use crate::{KEY, message, mixed_sizes, on_rtl, seal_all};

#[tokio::test(start_paused = true)]
async fn every_policy_gets_all_requests_through_the_card() {
    through_every_policy(Scheduling::Host).await;
    through_every_policy(Scheduling::Card).await;
}

async fn through_every_policy(scheduling: Scheduling) {
    let runtime = on_rtl().scheduling(scheduling).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let thresholds = || vec![Bytes(500)];
    for policy in [
        Policy::default(),
        Policy::RoundRobin,
        Policy::Fifo,
        Policy::SizeSplit { thresholds: thresholds() },
        Policy::Steal { thresholds: thresholds() },
        Policy::priority(thresholds()),
    ] {
        runtime.reconfigure(policy.clone(), &[Medium, Large]).unwrap();
        let sizes = mixed_sizes(200);
        let done = seal_all(&runtime, &channel, Cipher::RoccaS, &sizes).await;
        assert!(done.iter().all(|done| done.result.is_ok() && done.service.core.is_some()));
        let follows_size = done
            .iter()
            .zip(sizes)
            .all(|(done, size)| done.service.core == Some((size > 500).into()));
        assert!(follows_size || !matches!(policy, Policy::SizeSplit { .. }));
    }
    runtime.shutdown().await;
    let stats = runtime.stats();
    assert_eq!(stats.cores.iter().map(|core| core.requests).sum::<u64>(), 1200);
    assert!(stats.cores.iter().all(|core| (0.1..1.0).contains(&stats.utilisation(core))));
    assert_eq!(stats.card.unwrap().key_loads, 1);
}

#[tokio::test(start_paused = true)]
async fn card_opens_what_is_authentic_and_nothing_else() {
    let runtime = on_rtl().build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let sealed = channel.seal(runtime.buffer(&message(100)), b"a").await.unwrap();
    assert_eq!(*channel.open(runtime.buffer(&sealed), b"a").await.unwrap(), message(100));
    for (bytes, associated) in [(&sealed[..], b"b"), (&sealed[..139], b"a"), (&sealed[..9], b"a")] {
        assert_eq!(
            channel.open(runtime.buffer(bytes), associated).await.unwrap_err(),
            Error::NotAuthentic
        );
    }
}

#[tokio::test(start_paused = true)]
async fn cpu_serves_what_the_card_cannot() {
    let runtime = on_rtl().build().unwrap();
    let most = 256 * 1024 - b"header".len();
    for (cipher, size, is_on_card) in [
        (Cipher::RoccaS, most, true),
        (Cipher::RoccaS, most + 1, false),
        (Cipher::Aegis256, 50, false),
    ] {
        let channel = runtime.channel(cipher, &KEY).unwrap();
        let done = seal_all(&runtime, &channel, cipher, &[size]).await;
        assert_eq!((done[0].result.is_ok(), done[0].service.core.is_some()), (true, is_on_card));
    }
}

#[tokio::test(start_paused = true)]
async fn small_requests_stay_on_the_cpu_beside_the_card() {
    let policy = Policy::SizeSplit { thresholds: vec![Bytes(600), Bytes(1000)] };
    let builder =
        on_rtl().cores([Cpu, Medium, Large]).policy(policy).inline_limit(flexmesh::Picos(0));
    let runtime = builder.crossover(Bytes(300)).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let done = seal_all(&runtime, &channel, Cipher::RoccaS, &[1001, 299, 300, 601]).await;
    assert!(done.iter().map(|done| done.service.core).eq([Some(2), None, Some(0), Some(1)]));
}

#[tokio::test(start_paused = true)]
async fn cores_change_and_futures_are_dropped_under_load() {
    let runtime = on_rtl().cores([Small, Medium, Large]).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    let lists: [&[CoreKind]; 4] = [&[Cpu, Large], &[Medium], &[Cpu], &[Small, Medium, Large]];
    let sizes = mixed_sizes(300);
    for cores in lists {
        let mut sealing = Box::pin(seal_all(&runtime, &channel, Cipher::RoccaS, &sizes));
        assert!(sealing.as_mut().now_or_never().is_none());
        drop(channel.seal(runtime.buffer(&message(5000)), b"").now_or_never());
        runtime.reconfigure(Policy::default(), cores).unwrap();
        assert!(sealing.await.iter().all(|done| done.result.is_ok()));
    }
    let refused = runtime.reconfigure(Policy::default(), &[Large, Large]).unwrap_err();
    assert_eq!(
        refused.to_string(),
        "the card has no further rocca-s L core; it holds [rocca-s S, rocca-s M, rocca-s L]"
    );
}

#[test]
fn stepped_card_runs_only_when_told_and_the_same_each_time() {
    let finishes = || {
        let (runtime, mut stepper) = on_rtl().build_stepped().unwrap();
        let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
        let hour = Nanos(3_600_000_000_000);
        while runtime.now() < hour {
            stepper.step(hour);
        }
        let hour = runtime.now();
        let request = |size| channel.seal_request(runtime.buffer(&message(size)), b"");
        let (mut queue, mut done) = (runtime.queue(50, Order::Any), Vec::new());
        queue.submit(&mut mixed_sizes(50).into_iter().map(request).collect());
        assert_eq!((queue.poll(&mut done), runtime.now()), (0, hour));
        while queue.outstanding() > 0 {
            stepper.step(hour + hour);
            queue.poll(&mut done);
        }
        done.iter().map(|done| (done.service.finish - hour, done.service.core)).collect::<Vec<_>>()
    };
    let first = finishes();
    assert!(first[0].0 > Nanos(2400) && first[49].0 < Nanos(20_000));
    assert_eq!(first, finishes());
}

#[test]
fn impossible_settings_are_refused() {
    let cpu = || Runtime::builder().backend(Backend::Cpu);
    assert!(matches!(cpu().cores([Large]).build(), Err(SetupError::NoCard(Large))));
    assert!(matches!(cpu().build_stepped(), Err(SetupError::NotSimulated)));
    assert!(matches!(
        on_rtl().card_ciphers([Cipher::Aegis256]).build(),
        Err(SetupError::NoCoreCipher(_))
    ));
    assert!(matches!(on_rtl().cores([Large; 17]).build(), Err(SetupError::Card(_))));
}
