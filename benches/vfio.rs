//! A saturating replay on the emulated card, over vfio-user and in one process, by the wall clock.
//! It needs Verilator.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use criterion::{Criterion, criterion_group, criterion_main};
use flexmesh_benches::{race, release_binary};

const TRACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../datasets/synthetic-mmtc.csv");
const SOCKET: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/card.sock");
const REQUESTS: u64 = 20_000;

fn vfio(criterion: &mut Criterion) {
    let flexmesh = release_binary("rtl");
    let mut emulate = Command::new(&flexmesh);
    emulate.args(["emulate", "--cores", "M,L", "--socket", SOCKET]).stderr(Stdio::piped());
    let mut server = emulate.spawn().unwrap();
    let first_line = BufReader::new(server.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(first_line.starts_with("serving"), "{first_line}");

    let replay = |backend: &[&str]| {
        let mut replay = Command::new(&flexmesh);
        replay.args(["replay", TRACE, "--cores", "M,L", "--rate", "100G", "--users", "4"]);
        assert!(replay.args(backend).output().unwrap().status.success());
    };
    let mut over_socket = || replay(&["--backend", "vfio", "--device", SOCKET]);
    let mut in_process = || replay(&["--backend", "rtl"]);
    let entrants = &mut [("vfio-user", &mut over_socket as _), ("rtl", &mut in_process as _)];
    race(criterion, "replay/card", REQUESTS, entrants);
    server.kill().and_then(|()| server.wait()).unwrap();
}

criterion_group!(benches, vfio);
criterion_main!(benches);
