//! The engine with cores that stall or panic on command.

use std::{num::NonZeroUsize, sync::Barrier, time::Duration};

use futures_util::FutureExt;

use super::run_ciphers;
use crate::{
    Builder, Channel, Cipher, Completion, CoreKind, Error, FlowId, Order, Picos, Queue, Request,
    Runtime,
};

const SPECIAL: FlowId = FlowId(13);

fn start(builder: Builder, execute: fn(&mut [Request])) -> (Runtime, Channel) {
    let mut builder = builder.cores([CoreKind::Cpu]).depth(1).inline_limit(Picos(0));
    builder.settings.execute = execute;
    let runtime = builder.build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &[1; 32]).unwrap();
    (runtime, channel)
}

/// A core that waits at a barrier of its own before it serves the special flow.
macro_rules! stalling {
    () => {{
        static GATE: Barrier = Barrier::new(2);
        let execute = |batch: &mut [Request]| {
            if batch[0].particulars().flow == SPECIAL {
                GATE.wait();
            }
            run_ciphers(batch);
        };
        (&GATE, execute)
    }};
}

/// One request for each flow, with that flow as its token.
fn submit(runtime: &Runtime, channel: &Channel, flows: &[u64]) -> Queue {
    let request = |&flow| {
        channel.seal_request(runtime.buffer(b"x"), b"").in_flow(FlowId(flow)).with_token(flow)
    };
    let mut queue = runtime.queue(flows.len(), Order::Any);
    assert_eq!(queue.submit(&mut flows.iter().map(request).collect()), flows.len());
    queue
}

async fn outcomes(mut queue: Queue) -> Vec<(u64, Option<Error>)> {
    let mut done = Vec::<Completion>::new();
    while queue.wait(&mut done).await > 0 {}
    done.into_iter().map(|completion| (completion.token, completion.result.err())).collect()
}

#[tokio::test(start_paused = true)]
async fn panic_fails_its_batch_and_no_other() {
    let (runtime, channel) = start(Runtime::builder(), |batch| {
        run_ciphers(batch);
        assert_ne!(batch[0].particulars().flow, SPECIAL);
    });
    let outcomes = outcomes(submit(&runtime, &channel, &[1, 13, 2])).await;
    assert_eq!(outcomes, [(1, None), (13, Some(Error::WorkerPanicked)), (2, None)]);
    assert_eq!(runtime.stats().failed, 1);
}

#[tokio::test(start_paused = true)]
async fn custom_functions_order_the_backlog_even_if_they_panic() {
    let (gate, execute) = stalling!();
    let rank = |job: &crate::Job| 100 / u32::try_from(job.flow.0).unwrap();
    let builder = Runtime::builder().rank(rank).eligibility(|job, _| job.flow.0 != 9);
    let (runtime, channel) = start(builder, execute);
    let _stalled = submit(&runtime, &channel, &[13]);
    let queue = submit(&runtime, &channel, &[9, 0, 2, 5, 3]);
    gate.wait();
    assert_eq!(outcomes(queue).await, [5, 3, 2, 0, 9].map(|token| (token, None)));
}

#[tokio::test(start_paused = true)]
async fn full_scheduler_holds_callers_back_and_gives_them_turns() {
    let (gate, execute) = stalling!();
    let (runtime, channel) =
        start(Runtime::builder().capacity(NonZeroUsize::new(2).unwrap()), execute);
    let mut flood = submit(&runtime, &channel, &[&[13], &[1; 99][..]].concat());
    let mut polite = submit(&runtime, &channel, &[2]);
    let stats = runtime.stats();
    assert_eq!((stats.cores[0].committed, stats.waiting, stats.held_back), (1, 1, 99));
    gate.wait();
    runtime.shutdown().await;
    let (mut flooded, mut served) = (Vec::new(), Vec::new());
    assert_eq!((flood.poll(&mut flooded), polite.poll(&mut served)), (100, 1));
    assert!(served[0].service.finish <= flooded[3].service.start);
}

#[tokio::test(start_paused = true)]
async fn dropped_and_forgotten_futures_hold_up_nothing() {
    let (gate, execute) = stalling!();
    let (runtime, channel) =
        start(Runtime::builder().capacity(NonZeroUsize::new(4).unwrap()), execute);
    let seal = || channel.seal(runtime.buffer(b"x"), b"");
    drop(submit(&runtime, &channel, &[13]));
    for _ in 0..50 {
        assert!(tokio::time::timeout(Duration::from_secs(1), seal()).await.is_err());
    }
    assert_eq!((runtime.stats().waiting, runtime.stats().held_back), (3, 0));
    gate.wait();
    seal().await.unwrap();
    assert!(runtime.engine().lock().ports.is_empty());

    drop(submit(&runtime, &channel, &[13]));
    for _ in 0..50 {
        let mut future = Box::pin(seal());
        assert!(future.as_mut().now_or_never().is_none());
        std::mem::forget(future);
    }
    gate.wait();
    seal().await.unwrap();
    runtime.shutdown().await;
}

#[tokio::test(start_paused = true)]
async fn shutdown_serves_what_was_accepted_and_refuses_the_rest() {
    let (gate, execute) = stalling!();
    let (runtime, channel) = start(Runtime::builder().capacity(NonZeroUsize::MIN), execute);
    let accepted = submit(&runtime, &channel, &[13, 1, 2]);
    assert!(runtime.shutdown().now_or_never().is_none());
    assert_eq!(outcomes(submit(&runtime, &channel, &[3])).await, [(3, Some(Error::ShutDown))]);
    gate.wait();
    runtime.shutdown().await;
    assert_eq!(outcomes(accepted).await, [(13, None), (1, None), (2, None)]);
}

#[tokio::test(start_paused = true)]
async fn workers_end_with_the_last_handle() {
    let (runtime, channel) = start(Runtime::builder(), run_ciphers);
    let alive = runtime.engine().workers_alive.clone();
    let message = runtime.buffer(b"x");
    drop(runtime);
    channel.seal(message, b"").await.unwrap();
    assert_eq!(alive.receiver_count(), 1);
    drop(channel);
    alive.closed().await;
}
