//! The whole async API beside a plain loop over the `rocca` crate, on mMTC sizes.
//!
//! As in `ciphers.rs`, a fair race needs `RUSTFLAGS="-C target-feature=+aes"`.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::{cell::RefCell, hint::black_box, thread, time::Instant};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use flexmesh::{Buffer, Channel, Cipher, Order, Picos, Purpose, Quota, Runtime};
use flexmesh_benches::{ROCCA_CRATE, race};
use flexmesh_types::BitRate;
use futures_util::{StreamExt, stream};
use strum::VariantArray;

const KEY: [u8; 32] = [7; 32];
const BURST: usize = 128;

/// Buffers that go round, as they do between a receiver and a sender. Nobody fills them, here or
/// in the peer's loop.
struct Spare<'a>(&'a Runtime, RefCell<Vec<Buffer>>);

impl Spare<'_> {
    fn take(&self, size: usize) -> Buffer {
        let mut buffer = self.1.borrow_mut().pop().unwrap_or_else(|| self.0.empty_buffer(size));
        buffer.resize(size);
        buffer
    }

    fn give_back(&self, mut sealed: Buffer) {
        sealed.advance(size_of::<u64>());
        self.1.borrow_mut().push(sealed);
    }
}

async fn through_queue(spare: &Spare<'_>, channels: &[Channel], sizes: &[usize]) {
    let mut queue = spare.0.queue(4 * BURST, Order::PerFlow);
    let (mut burst, mut done) = (Vec::new(), Vec::new());
    let mut requests = (sizes.iter().zip(channels.iter().cycle()))
        .map(|(&size, channel)| channel.seal_request(spare.take(size), &[]));
    loop {
        burst.extend(requests.by_ref().take(BURST.min(queue.room())));
        if queue.submit(&mut burst) == 0 && queue.wait(&mut done).await == 0 {
            return;
        }
        done.drain(..).for_each(|completion| spare.give_back(completion.result.unwrap()));
    }
}

async fn through_stream(spare: &Spare<'_>, channel: &Channel, sizes: &[usize]) {
    let mut sealed = channel.seal_stream(stream::iter(sizes).map(|&size| (spare.take(size), [])));
    while let Some(result) = sealed.next().await {
        spare.give_back(result.unwrap());
    }
}

/// Each thread submits half of the requests, on channels of its own.
fn on_two_threads(runtime: &Runtime, sizes: &[usize]) {
    thread::scope(|scope| {
        for half in sizes.chunks(sizes.len().div_ceil(2)) {
            let spare = Spare(runtime, RefCell::default());
            scope.spawn(move || {
                executor().block_on(through_queue(&spare, &channels(runtime), half))
            });
        }
    });
}

fn executor() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().build().unwrap()
}

fn channels(runtime: &Runtime) -> Vec<Channel> {
    (0..64).map(|_| runtime.channel(Cipher::RoccaS, &KEY).unwrap()).collect()
}

fn plain_loop(buffers: &mut [Vec<u8>], sizes: &[usize]) {
    for (number, &size) in sizes.iter().enumerate() {
        let peer = rocca::Rocca::new(&(number as u128).to_le_bytes(), black_box(&KEY));
        black_box(peer.encrypt_in_place(&mut buffers[number % BURST][..size], &[]));
    }
}

fn runtime(criterion: &mut Criterion) {
    let (tokio, runtime) = (executor(), Runtime::new().unwrap());
    let channels = channels(&runtime);
    let spare = Spare(&runtime, RefCell::default());
    let requests = flexmesh_benches::mmtc(40, BitRate(12.07e9));
    let sizes: Vec<_> = requests.iter().map(|request| request.size.0 as usize).collect();
    let mut buffers = vec![vec![0; *sizes.iter().max().unwrap()]; BURST];

    race(
        criterion,
        "runtime/queue",
        sizes.len() as u64,
        &mut [
            ("flexmesh", &mut || tokio.block_on(through_queue(&spare, &channels, &sizes))),
            (ROCCA_CRATE, &mut || plain_loop(&mut buffers, &sizes)),
        ],
    );
    race(
        criterion,
        "runtime/two-queues",
        sizes.len() as u64,
        &mut [
            ("flexmesh", &mut || on_two_threads(&runtime, &sizes)),
            (ROCCA_CRATE, &mut || plain_loop(&mut buffers, &sizes)),
        ],
    );
    race(
        criterion,
        "runtime/stream",
        sizes.len() as u64,
        &mut [
            ("flexmesh", &mut || tokio.block_on(through_stream(&spare, &channels[0], &sizes))),
            (ROCCA_CRATE, &mut || plain_loop(&mut buffers, &sizes)),
        ],
    );
    for size in [64, 1500, 65_536] {
        let message = vec![0; size];
        criterion.bench_function(&format!("runtime/one-awaited-seal/{size}"), |bencher| {
            bencher.iter_custom(|runs| {
                let start = Instant::now();
                tokio.block_on(async {
                    for _ in 0..runs {
                        black_box(channels[0].seal(runtime.buffer(&message), &[]).await.unwrap());
                    }
                });
                start.elapsed()
            });
        });
    }
}

/// Each request takes the next channel, so 10,000 of them do not stay in the nearer caches.
fn many_channels(criterion: &mut Criterion) {
    let requests = flexmesh_benches::mmtc(40, BitRate(12.07e9));
    let mmtc: Vec<_> = requests.iter().map(|request| request.size.0 as usize).collect();
    let to_workers = || Runtime::builder().inline_limit(Picos(0));
    for (job, builder, cipher, sizes) in [
        ("mmtc", Runtime::builder(), Cipher::RoccaS, &mmtc),
        ("64", Runtime::builder(), Cipher::RoccaS, &vec![64; mmtc.len()]),
        ("64-aes-gcm", Runtime::builder(), Cipher::Aes256Gcm, &vec![64; mmtc.len()]),
        ("mmtc-on-workers", to_workers(), Cipher::RoccaS, &mmtc),
    ] {
        let (tokio, runtime) = (executor(), builder.build().unwrap());
        let tenant = |_| runtime.tenant(Quota::default()).channel(cipher, &KEY).unwrap();
        let channels: Vec<_> = (0..10_000).map(tenant).collect();
        let spare = Spare(&runtime, RefCell::default());
        let run = |channels| tokio.block_on(through_queue(&spare, channels, sizes));
        race(
            criterion,
            &format!("tenants/{job}"),
            sizes.len() as u64,
            &mut [("one", &mut || run(&channels[..1])), ("10000", &mut || run(&channels))],
        );
    }
}

/// Opening uses up its input, so it is timed with the sealing that restores it.
fn round_trips(criterion: &mut Criterion) {
    let (requests, runtime) = (flexmesh_benches::mmtc(4, BitRate(1e9)), Runtime::new().unwrap());
    let mut queue = runtime.queue(BURST, Order::PerFlow);
    let mut group = criterion.benchmark_group("round-trip");
    group.throughput(Throughput::Elements(requests.len() as u64)).sample_size(10);
    for &cipher in Cipher::VARIANTS.iter().filter(|it| it.purpose() == Purpose::Authenticated) {
        let (channel, spare) =
            (runtime.channel(cipher, &KEY).unwrap(), Spare(&runtime, RefCell::default()));
        let (mut burst, mut done) = (Vec::new(), Vec::new());
        let mut round_trip = |requests: &[flexmesh_types::Request]| {
            let buffers = requests.iter().map(|request| spare.take(request.size.0 as usize));
            burst.extend(buffers.map(|buffer| channel.seal_request(buffer, &[])));
            queue.serve_blocking(&mut burst, &mut done);
            burst.extend(done.drain(..).map(|it| channel.open_request(it.result.unwrap(), &[])));
            queue.serve_blocking(&mut burst, &mut done);
            spare.1.borrow_mut().extend(done.drain(..).map(|it| it.result.unwrap()));
        };
        group.bench_function(cipher.to_string(), |bencher| {
            bencher.iter(|| requests.chunks(BURST).for_each(&mut round_trip));
        });
    }
}

criterion_group!(benches, runtime, round_trips, many_channels);
criterion_main!(benches);
