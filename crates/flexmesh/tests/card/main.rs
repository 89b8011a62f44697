//! The public API on an emulated card, against the same API on the CPU.

mod adapting;
mod failures;
mod mixes;
mod serving;
mod tenants;
mod traffic;

use std::sync::mpsc::Sender;

use flexmesh::{Backend, Builder, Channel, Cipher, Completion, Core, Order, Runtime};
use flexmesh_emulator::{Card, CardBus, Fault, Link};

const KEY: [u8; 32] = [9; 32];

fn on_rtl() -> Builder {
    Runtime::builder().backend(Backend::Rtl)
}

fn with_faults(builder: Builder) -> (Runtime, Channel, Sender<Fault>) {
    let card = Card::new(&Core::emulated(&[], &[]).unwrap(), Link::default()).unwrap();
    let faults = card.injector();
    let runtime = builder.bus(Box::new(CardBus::new(card))).build().unwrap();
    let channel = runtime.channel(Cipher::RoccaS, &KEY).unwrap();
    (runtime, channel, faults)
}

fn message(size: usize) -> Vec<u8> {
    (0..size).map(|index| (index * 7 + size) as u8).collect()
}

/// Seals a message of each size. Checks that each ends once and in order, and that the CPU opens
/// all that succeed.
async fn seal_all(
    runtime: &Runtime,
    channel: &Channel,
    cipher: Cipher,
    sizes: &[usize],
) -> Vec<Completion> {
    let request = |(token, &size)| {
        channel.seal_request(runtime.buffer(&message(size)), b"header").with_token(token)
    };
    let (mut queue, mut done) = (runtime.queue(sizes.len(), Order::PerFlow), Vec::new());
    queue.submit(&mut (0..).zip(sizes).map(request).collect());
    while queue.wait(&mut done).await > 0 {}
    assert!(done.iter().map(|done| done.token).eq(0..sizes.len() as u64));

    let cpu = Runtime::builder().backend(Backend::Cpu).build().unwrap();
    let opener = cpu.opener(cipher, &KEY, channel.header()).unwrap();
    for (done, &size) in done.iter().zip(sizes) {
        if let Ok(sealed) = &done.result {
            assert_eq!(*opener.open(cpu.buffer(sealed), b"header").await.unwrap(), message(size));
        }
    }
    done
}

fn mixed_sizes(count: usize) -> Vec<usize> {
    (0..count).map(|index| index * index * 37 % 1700).collect()
}
