//! The vfio-user bus, against a server that works and against some that do not.

use std::{
    io::{Read, Write},
    os::unix::{
        fs::FileExt,
        net::{UnixListener, UnixStream},
    },
    thread,
    time::{Duration, Instant},
};

use flexmesh_device::{Bus, Cause, doctor::Finding};
use flexmesh_types::Nanos;
use tempfile::TempDir;

use crate::peer::{OUR_IDS, Peer};

const FOREVER: Nanos = Nanos(u64::MAX);

fn card() -> (Peer, Box<dyn Bus>) {
    let (peer, bus) = Peer::open(OUR_IDS, true);
    (peer, bus.unwrap())
}

/// Why a server that only runs `serve` cannot be opened.
fn refusal_of(serve: impl FnOnce(UnixStream) + Send + 'static) -> Cause {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("card.sock");
    let listener = UnixListener::bind(&path).unwrap();
    thread::spawn(move || serve(listener.accept().unwrap().0));
    flexmesh_device::open(path.to_str().unwrap()).err().unwrap().cause
}

#[test]
fn registers_and_memory_are_shared_with_an_independent_server() {
    let (peer, mut bus) = card();
    let memory = bus.map(8192).unwrap();
    bus.write(0x40, 0x0403_0201).unwrap();
    assert_eq!(bus.read(0x40).unwrap(), 0x0403_0201);

    let seen = peer.seen();
    assert_eq!(seen.changes[1..], ["map 3 0 8192", "write 0 64 [1, 2, 3, 4]"]);
    let (address, file) = seen.memory.as_ref().unwrap();
    file.write_all_at(&[7], 4096).unwrap();
    assert_eq!((memory.address(), memory.read_word(4096)), (*address, 7));
}

#[test]
fn card_masters_the_bus_only_after_a_reset() {
    let (peer, mut bus) = card();
    bus.reset().unwrap();
    let changes = ["write 7 4 [2, 0]", "reset", "route 2 0 1", "write 7 4 [6, 0]"];
    assert_eq!(peer.seen().changes, changes);
}

#[test]
fn nothing_is_written_to_another_device_or_to_one_without_a_reset() {
    let (peer, bus) = Peer::open([0x86, 0x80, 0x53, 0x09], true);
    assert!(bus.err().unwrap().to_string().contains("card.sock: it is 8086:0953, not a FlexMesh"));
    assert!(peer.seen().changes.is_empty());
    let (peer, bus) = Peer::open(OUR_IDS, false);
    assert!(matches!(bus.err().unwrap().cause, Cause::Host(Finding::NoReset)));
    assert!(peer.seen().changes.is_empty());
}

#[test]
fn each_interrupt_and_each_wake_ends_one_wait() {
    let (peer, mut bus) = card();
    bus.reset().unwrap();
    for _ in 0..2 {
        peer.seen().eventfd.as_ref().unwrap().write_all(&1u64.to_ne_bytes()).unwrap();
        bus.wait(FOREVER).unwrap();
        let waker = bus.waker();
        thread::spawn(|| waker.wake());
        bus.wait(FOREVER).unwrap();
    }
    let start = Instant::now();
    bus.wait(Nanos(20_000_000)).unwrap();
    assert!(start.elapsed() >= Duration::from_millis(20));
}

#[test]
fn refusals_are_errors() {
    let (peer, mut bus) = card();
    peer.seen().refuses = true;
    assert!(bus.map(4096).unwrap_err().to_string().contains("cannot map memory for DMA"));
    assert!(bus.read(0).unwrap_err().to_string().contains("cannot read a register"));
    assert!(bus.reset().unwrap_err().to_string().contains("cannot reset the card"));
}

#[test]
fn refusal_of_a_posted_write_ends_the_wait_and_the_connection() {
    let (peer, mut bus) = card();
    peer.seen().refuses = true;
    bus.write(0, 0).unwrap();
    assert!(bus.wait(FOREVER).is_err());
    assert!(bus.wait(FOREVER).is_err() && bus.write(0, 0).is_err());
}

#[test]
fn server_that_hangs_up_babbles_or_is_silent_is_an_error() {
    let listen = |mut socket: UnixStream| drop(socket.read_to_end(&mut Vec::new()));
    assert!(matches!(refusal_of(drop), Cause::Closed));
    assert!(matches!(refusal_of(listen), Cause::Silent));
    let babble = move |mut socket: UnixStream| {
        socket.write_all(b"HTTP/1.1 400 Bad Request\r\n").unwrap();
        listen(socket);
    };
    assert!(matches!(refusal_of(babble), Cause::Garbled));
}

#[test]
fn missing_socket_says_how_to_serve_one() {
    let folder = TempDir::new().unwrap();
    let error = flexmesh_device::open(folder.path().join("card.sock").to_str().unwrap());
    assert!(error.err().unwrap().to_string().contains("flexmesh emulate"));
}

#[tokio::test]
async fn bus_can_live_inside_another_runtime() {
    let (_peer, mut bus) = card();
    bus.waker().wake();
    bus.wait(FOREVER).unwrap();
}
