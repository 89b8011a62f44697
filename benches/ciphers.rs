//! Rocca-S beside the `rocca` crate, and every cipher on its own.
//!
//! That crate uses AES instructions only if they are enabled when it is compiled, so a fair race
//! needs `RUSTFLAGS="-C target-feature=+aes"`.
//!
//! The argument `best` prints tables of best bursts in place of Criterion's statistics.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::hint::black_box;

use criterion::{Criterion, criterion_group, criterion_main};
use flexmesh_benches::{ROCCA_CRATE, best_of_turns, race};
use flexmesh_cipher::{
    Cipher, CpuPath, Direction, Key, MAX_KEY_LEN, MAX_NONCE_LEN, MAX_TAG_LEN, Operation,
};
use flexmesh_types::BitRate;
use strum::VariantArray;

const KEY: [u8; MAX_KEY_LEN] = [7; MAX_KEY_LEN];
const BURST: usize = 64;
const SIZES: [usize; 4] = [64, 256, 1500, 8000];
const SEAL: &[Direction] = &[Direction::Seal];
/// Opening in place uses up its input, so it is timed with the sealing that restores it.
const ROUND_TRIP: &[Direction] = &[Direction::Seal, Direction::Open];
const JOBS: [(&str, &[Direction]); 2] = [("seal", SEAL), ("round-trip", ROUND_TRIP)];

struct Buffer {
    bytes: Vec<u8>,
    tag: [u8; MAX_TAG_LEN],
    authentic: bool,
}

/// Messages of given sizes, which go through one burst's worth of buffers as they would a pool.
struct Traffic<'a> {
    key: Key,
    sizes: &'a [usize],
    directions: &'a [Direction],
    buffers: Vec<Buffer>,
}

impl<'a> Traffic<'a> {
    fn new(cipher: Cipher, sizes: &'a [usize], directions: &'a [Direction]) -> Self {
        let longest = *sizes.iter().max().unwrap();
        let buffer =
            |_| Buffer { bytes: vec![0; longest], tag: [0; MAX_TAG_LEN], authentic: false };
        let key = Key::new(cipher, &KEY[..cipher.key_len()]).unwrap();
        Self { key, sizes, directions, buffers: (0..BURST).map(buffer).collect() }
    }

    fn run(&mut self, runner: impl Runner) {
        let cipher = self.key.cipher();
        for sizes in self.sizes.chunks(BURST) {
            for &direction in self.directions {
                runner.run(self.buffers.iter_mut().zip(sizes).map(|(buffer, &size)| Operation {
                    key: &self.key,
                    direction,
                    nonce: &[0; MAX_NONCE_LEN][..cipher.nonce_len()],
                    associated: &[],
                    message: &mut buffer.bytes[..size],
                    tag: &mut buffer.tag[..cipher.tag_len()],
                    authentic: &mut buffer.authentic,
                }));
            }
        }
        assert!(self.buffers.iter().all(|buffer| buffer.authentic));
    }
}

trait Runner {
    fn run<'a>(&self, burst: impl Iterator<Item = Operation<'a>>);
}

#[derive(Clone, Copy)]
struct OneByOne;
struct Peer;

impl Runner for OneByOne {
    fn run<'a>(&self, burst: impl Iterator<Item = Operation<'a>>) {
        burst.for_each(Operation::run);
    }
}

impl Runner for CpuPath {
    fn run<'a>(&self, burst: impl Iterator<Item = Operation<'a>>) {
        self.run_all(burst);
    }
}

impl Runner for Peer {
    fn run<'a>(&self, burst: impl Iterator<Item = Operation<'a>>) {
        for Operation { direction, nonce, associated, message, tag, authentic, .. } in burst {
            // Were the key and nonce constants, the initialisation could be hoisted out of the loop.
            let peer = rocca::Rocca::new(black_box(nonce).try_into().unwrap(), black_box(&KEY));
            let tag: &mut rocca::Tag = tag.try_into().unwrap();
            *authentic = match direction {
                Direction::Seal => {
                    *tag = peer.encrypt_in_place(message, associated);
                    true
                }
                Direction::Open => peer.decrypt_in_place(message, tag, associated).is_ok(),
            };
        }
    }
}

/// The fixed sizes, and then too many for the branch predictor to learn.
fn workloads() -> impl Iterator<Item = (String, Vec<usize>)> {
    let mmtc = flexmesh_benches::mmtc(4, BitRate(12.07e9));
    let mmtc = mmtc.iter().map(|request| request.size.0 as usize).collect();
    let fixed = SIZES.map(|size| (size.to_string(), vec![size; BURST]));
    fixed.into_iter().chain([("mmtc".to_owned(), mmtc)])
}

fn rocca_s(criterion: &mut Criterion) {
    for (name, sizes) in workloads() {
        for (job, directions) in JOBS {
            let traffic = || Traffic::new(Cipher::RoccaS, &sizes, directions);
            let (mut ours, mut theirs, messages) = (traffic(), traffic(), sizes.len() as u64);
            race(
                criterion,
                &format!("rocca-s/burst/{job}/{name}"),
                messages,
                &mut [
                    ("flexmesh", &mut || ours.run(CpuPath::fastest())),
                    (ROCCA_CRATE, &mut || theirs.run(Peer)),
                ],
            );
            race(
                criterion,
                &format!("rocca-s/one/{job}/{name}"),
                messages,
                &mut [
                    ("flexmesh", &mut || ours.run(OneByOne)),
                    (ROCCA_CRATE, &mut || theirs.run(Peer)),
                ],
            );
        }
    }
}

fn alone(criterion: &mut Criterion, name: &str, cipher: Cipher, runner: impl Runner + Copy) {
    for size in SIZES {
        let sizes = [size.next_multiple_of(cipher.block_len()); BURST];
        let mut traffic = Traffic::new(cipher, &sizes, SEAL);
        let job = format!("{name}/{size}");
        race(criterion, &job, BURST as u64, &mut [("flexmesh", &mut || traffic.run(runner))]);
    }
}

fn ciphers_and_paths(criterion: &mut Criterion) {
    for &cipher in Cipher::VARIANTS {
        alone(criterion, &format!("cipher/{cipher}"), cipher, OneByOne);
    }
    for path in CpuPath::available() {
        alone(criterion, &format!("path/{path}"), Cipher::RoccaS, path);
    }
}

fn best_bursts(_: &mut Criterion) {
    if !std::env::args().any(|word| word == "best") {
        return;
    }
    println!("Times as fast as {ROCCA_CRATE}, on {}: in bursts, and alone", CpuPath::fastest());
    for (job, directions) in JOBS {
        for (name, sizes) in workloads() {
            let mut traffic = Traffic::new(Cipher::RoccaS, &sizes, directions);
            let [peer, ours @ ..] = best_of_turns::<3>(|turn| match turn {
                0 => traffic.run(Peer),
                1 => traffic.run(CpuPath::fastest()),
                _ => traffic.run(OneByOne),
            });
            let [burst, alone] = ours.map(|best| peer.div_duration_f64(best));
            println!("{job:<10} {name:>5} {burst:>6.2} {alone:>6.2}");
        }
    }
    println!("Nanoseconds to seal {SIZES:?} bytes");
    for path in CpuPath::available() {
        print_best(&format!("rocca-s, bursts on {path}"), Cipher::RoccaS, path);
    }
    for &cipher in Cipher::VARIANTS {
        print_best(&cipher.to_string(), cipher, OneByOne);
    }
}

fn print_best(name: &str, cipher: Cipher, runner: impl Runner + Copy) {
    let sizes = SIZES.map(|size| [size.next_multiple_of(cipher.block_len()); BURST]);
    let nanos = sizes.map(|sizes| {
        let mut traffic = Traffic::new(cipher, &sizes, SEAL);
        let [best] = best_of_turns(|_| traffic.run(runner));
        best.as_nanos() as f64 / BURST as f64
    });
    println!("{name:<28} {nanos:8.0?}");
}

criterion_group!(benches, best_bursts, rocca_s, ciphers_and_paths);
criterion_main!(benches);
