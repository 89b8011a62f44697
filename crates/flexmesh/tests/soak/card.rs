//! The soak on the emulator's vfio-user server.

use std::thread;

use flexmesh::{Backend, Cipher, Core, Runtime};
use flexmesh_emulator::{Card, Fault, Link, Tampering, server};
use rand::Rng;

use crate::{memory, rounds::Soak};

const CIPHERS: [Cipher; 4] = [Cipher::RoccaS, Cipher::Aes256Gcm, Cipher::Nea1, Cipher::Nia1];
/// The first is all that the card holds.
const CORES: [&str; 4] = [
    "rocca-s:M,rocca-s:L,aes-gcm:M,nia1:S",
    "rocca-s:L,aes-gcm:M,nia1:S",
    "rocca-s:cpu,rocca-s:M,aes-gcm:M,nia1:cpu",
    "rocca-s:M,rocca-s:L,aes-gcm:cpu,aes-gcm:M,nia1:S",
];

/// Each strikes within a few requests. The two that the driver has to wait out come last.
fn fault(number: u64, random: &mut impl Rng) -> Fault {
    match number % 8 {
        0 => Fault::Stalls(random.random_range(0..40)),
        1 => Fault::ReadError(random.random_range(0..4)),
        2 => Fault::WriteError(random.random_range(0..4)),
        // A flip in the last word hides the completion, as losing it does.
        3 => Fault::Completion(Tampering::Flip(random.random_range(0..224))),
        4 => Fault::Completion(Tampering::Repeat),
        5 => Fault::Completion(Tampering::Invent),
        6 => Fault::Completion(Tampering::Lose),
        _ => Fault::Freeze,
    }
}

#[test]
fn vfio_user() {
    let _alone = memory::alone();
    let lists = CORES.map(|list| Vec::from_iter(list.split(',').map(|core| core.parse().unwrap())));
    let mut card = Card::new(&Core::emulated(&[], &lists[0]).unwrap(), Link::default()).unwrap();
    let (faults, folder) = (card.injector(), tempfile::tempdir().unwrap());
    let socket = folder.path().join("card.sock");
    let (listener, _file) = server::listen(&socket).unwrap();
    thread::spawn(move || server::serve(&listener, &mut card));

    let builder = Runtime::builder().backend(Backend::Vfio).device(socket.to_str().unwrap());
    let mut soak = Soak::new(builder, lists.into(), &CIPHERS, 6);
    let mut injected = 0;
    while soak.goes_on(16) {
        let fault = fault(injected, &mut soak.random);
        injected += 1;
        soak.round_with(|| faults.send(fault).unwrap());
        soak.await_recovery();
        soak.round(false);
    }
    faults.send(Fault::LoseInterrupts).unwrap();
    soak.round(false);
    let card = soak.runtime.stats().card.unwrap();
    assert!(!card.is_lost && card.resets >= injected / 8 * 5, "{card:?}");

    soak.round_with(|| faults.send(Fault::Unplug).unwrap());
    soak.round(true);
    assert!(soak.runtime.stats().card.unwrap().is_lost);
    soak.finish(&format!(
        "vfio-user, {injected} faults, {} resets, {} key loads",
        card.resets, card.key_loads
    ));
}
