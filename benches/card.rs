//! The driver on its own, and the emulator's speed. It needs the feature `rtl`.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::{
    sync::Arc,
    task::Waker,
    time::{Duration, Instant},
};

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use flexmesh::{Backend, Cipher, Nanos, Order, Runtime};
use flexmesh_device::{
    Bus, BusError, Driver, Link, Memory, Parts, Task,
    interface::{Completion, CoreCipher, Status, limit, register},
};
use flexmesh_types::BitRate;

const BATCH: usize = 64;

/// A card that does no work: it completes all that it has been told of when the driver pauses.
#[derive(Default)]
struct IdleCard {
    pool: Option<Memory>,
    completion_ring: usize,
    entries: u32,
    doorbell: u32,
    completed: u32,
}

impl Bus for IdleCard {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        Ok(match offset {
            register::IDENTITY => limit::IDENTITY,
            register::VERSION => limit::VERSION,
            _ => 1,
        })
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        match offset {
            register::COMPLETION_RING => self.completion_ring = value as usize,
            register::RING_ENTRIES => self.entries = value,
            register::DOORBELL => self.doorbell = value,
            _ => {}
        }
        Ok(())
    }

    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        Ok(self.pool.insert(Memory::anonymous(0, len)?).clone())
    }

    fn pause(&mut self, _: Nanos) {
        while self.completed != self.doorbell {
            let (request, status) = (self.completed, Status::Done as u16);
            self.completed = request.wrapping_add(1);
            let completion =
                Completion { request, status, position: self.completed, ..Completion::default() };
            let offset = self.completion_ring + 32 * (request % self.entries) as usize;
            self.pool.as_ref().unwrap().write(offset, &completion.with_check().to_bytes());
        }
    }

    fn reset(&mut self) -> Result<(), BusError> {
        Ok(())
    }

    fn wait(&mut self, _: Nanos) -> Result<(), BusError> {
        Ok(())
    }

    fn waker(&self) -> Waker {
        Waker::noop().clone()
    }
}

/// Behind one pointer, as the library's requests are.
struct Seal(Box<Packet>);

struct Packet {
    key: Arc<[u8; 32]>,
    message: Vec<u8>,
    tag: [u8; 32],
}

impl Task for Seal {
    type Key = [u8; 32];

    fn parts(&mut self) -> Parts<'_, Self::Key> {
        let Packet { key, message, tag } = &mut *self.0;
        Parts {
            variant: 0,
            unused_bits: 0,
            keeps_message: false,
            cipher: CoreCipher::RoccaS,
            key,
            opens: false,
            nonce: &[0; 16],
            associated: &[],
            message,
            tag,
        }
    }
}

fn driver(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("driver");
    group.throughput(Throughput::Elements(BATCH as u64));
    for size in [0, 64, 256, 1500] {
        let mut driver = Driver::open(Box::new(IdleCard::default())).unwrap();
        let seal = |key| {
            Seal(Box::new(Packet {
                key: Arc::new([key as u8; 32]),
                message: vec![0; size],
                tag: [0; 32],
            }))
        };
        let mut tasks: Vec<_> = (0..BATCH).map(seal).collect();
        let mut batch = |_| {
            let start = Instant::now();
            tasks.drain(..).for_each(|task| assert!(driver.submit(task, Some(0)).is_ok()));
            driver.ring();
            let submitting = start.elapsed();
            driver.pause(Nanos(0));
            let start = Instant::now();
            driver.poll(|task, _| tasks.push(task)).unwrap();
            submitting + start.elapsed()
        };
        group.bench_function(format!("{size} B"), |bencher| {
            bencher.iter_custom(|runs| (0..runs).map(&mut batch).sum());
        });
    }
}

/// M and L at saturation, through the whole runtime. An element is a cycle, and none is skipped.
fn emulator(criterion: &mut Criterion) {
    let requests = flexmesh_benches::mmtc(1, BitRate(1e9));
    let (runtime, mut stepper) = Runtime::builder().backend(Backend::Rtl).build_stepped().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &[7; 32]).unwrap();
    let mut saturate = || {
        let request = |request: &flexmesh_types::Request| {
            channel.seal_request(runtime.buffer(&vec![0; request.size.0 as usize]), &[])
        };
        let (mut queue, mut done) = (runtime.queue(requests.len(), Order::Any), Vec::new());
        queue.submit(&mut requests.iter().map(request).collect());
        let start = runtime.now();
        while queue.outstanding() > 0 {
            stepper.step(runtime.now() + Nanos(1_000_000));
            queue.poll(&mut done);
        }
        Link::default().cycles_in(runtime.now() - start)
    };
    let mut group = criterion.benchmark_group("emulator");
    group
        .throughput(Throughput::Elements(saturate()))
        .sample_size(10)
        .measurement_time(Duration::from_secs(4));
    group.bench_function("M,L", |bencher| bencher.iter(&mut saturate));
}

criterion_group!(benches, driver, emulator);
criterion_main!(benches);
