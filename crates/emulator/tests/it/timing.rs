//! How many cycles the cores take.

use flexmesh_cipher::{Cipher, Direction};
use flexmesh_emulator::{Command, Op};

use crate::{
    bench::{Bench, Timeline, benches},
    request::{DIRECTIONS, Request},
};

/// The figures of `docs/cores.md`.
struct Cycles {
    block: usize,
    /// Of the reference request: 256 bytes of message, and 128 of associated data where the cipher
    /// takes any.
    latency: usize,
    period: usize,
    /// What a change of key adds to the period.
    new_key: usize,
}

fn documented(bench: &Bench) -> Cycles {
    let (block, latency, period, new_key) = match (bench.cipher, bench.listing.size.as_str()) {
        (Cipher::RoccaS, "S") => (8, 284, 282, 1),
        (Cipher::RoccaS, "M") => (2, 92, 90, 1),
        (Cipher::RoccaS, "L") => (1, 48, 46, 1),
        (Cipher::Aes128Gcm, "S") => (10, 263, 250, 10),
        (Cipher::Aes128Gcm, "M") => (3, 92, 75, 3),
        (Cipher::Aes128Gcm, "L") => (1, 44, 26, 1),
        (Cipher::Aes256Gcm, "S") => (14, 363, 350, 14),
        (Cipher::Aes256Gcm, "M") => (4, 120, 100, 4),
        (Cipher::Aes256Gcm, "L") => (1, 44, 26, 1),
        (Cipher::Nea2, "S") => (10, 165, 163, 1),
        (Cipher::Nea2, "L") => (1, 30, 28, 1),
        (Cipher::Nia2, "S" | "L") => (10, 185, 183, 1),
        (Cipher::Nea1 | Cipher::Nea3, "S") => (8, 102, 100, 1),
        (Cipher::Nea1 | Cipher::Nea3, "L") => (4, 53, 51, 1),
        (Cipher::Nia1, "S") => (8, 108, 106, 1),
        (Cipher::Nia1, "L") => (4, 56, 54, 1),
        (Cipher::Nia3, "S") => (8, 104, 102, 1),
        (Cipher::Nia3, "L") => (4, 54, 52, 1),
        _ => panic!("no figures for {}", bench.listing.top),
    };
    Cycles { block, latency, period, new_key }
}

/// From the cycle in which the core takes the nonce to that of its last response, both included,
/// under a key that is already in use.
fn latency(bench: &mut Bench, request: &Request) -> usize {
    bench.run(&request.key_and_commands());
    let (responses, timeline) = bench.run_timed(&request.commands());
    assert_eq!(responses, request.responses());
    timeline.responses.last().unwrap() - timeline.commands[0] + 1
}

#[test]
fn reference_request_takes_the_documented_cycles() {
    for mut bench in benches() {
        for direction in DIRECTIONS {
            let request = bench.request(1, direction, 128, 256);
            let cycles = latency(&mut bench, &request);
            assert_eq!(cycles, documented(&bench).latency, "{}", bench.listing.top);
        }
    }
}

#[test]
fn rocca_s_takes_no_more_cycles_than_on_the_authors_cores() {
    let ours = benches().into_iter().filter(|bench| bench.cipher == Cipher::RoccaS);
    for (mut bench, authors) in ours.zip([292, 92, 48]) {
        let request = bench.request(1, Direction::Seal, 128, 256);
        assert!(latency(&mut bench, &request) <= authors);
    }
}

#[test]
fn requests_follow_each_other_without_a_gap_and_only_a_new_key_is_expanded() {
    for mut bench in benches() {
        let request = bench.request(2, Direction::Seal, 128, 256);
        let commands =
            [request.key_and_commands(), request.commands(), request.key_and_commands()].concat();
        let (_, timeline) = bench.run_timed(&commands);
        let finishes: Vec<_> = (commands.iter().zip(timeline.commands))
            .filter_map(|(command, cycle)| (command.op == Op::Finish).then_some(cycle))
            .collect();
        let Cycles { period, new_key, .. } = documented(&bench);
        assert_eq!(
            [finishes[1] - finishes[0], finishes[2] - finishes[1]],
            [period, period + new_key],
            "{}",
            bench.listing.top
        );
    }
}

#[test]
fn each_block_of_message_takes_the_documented_cycles() {
    for mut bench in benches() {
        let block = documented(&bench).block;
        // A short key takes fewer cycles than are listed, and CMAC cannot fill a pipeline.
        let differs = matches!(bench.cipher, Cipher::Aes128Gcm | Cipher::Nia2);
        assert!(block == bench.listing.cycles_per_block || differs);
        for direction in DIRECTIONS {
            let [short, long] = [2, 102].map(|blocks| {
                let request = bench.request(3, direction, 0, blocks * bench.listing.block_bytes);
                latency(&mut bench, &request)
            });
            assert_eq!(long - short, 100 * block);
        }
    }
}

#[test]
fn large_rocca_s_core_keeps_to_the_documented_timing_diagram() {
    let mut bench =
        benches().into_iter().find(|bench| bench.listing.top == "rocca_s_large").unwrap();
    let request = bench.request(4, Direction::Seal, 32, 64);
    assert_eq!(
        bench.run_timed(&request.key_and_commands()).1,
        Timeline { commands: vec![0, 1, 18, 19, 20, 21], responses: vec![21, 22, 39] }
    );
}

#[test]
fn core_is_ready_once_it_has_given_its_last_response() {
    for mut bench in benches() {
        let request = bench.request(5, Direction::Seal, 0, 0);
        for commands in [request.key_and_commands(), vec![Command::new(Op::DestroyKey, &[])]] {
            let last = *bench.run_timed(&commands).1.responses.last().unwrap();
            bench.run_partly(&commands, last + 1);
            assert_eq!(bench.run_timed(&request.key_and_commands()).1.commands[..2], [0, 1]);
        }
    }
}

#[test]
fn timing_depends_on_neither_key_nor_data_nor_tag() {
    for mut bench in benches() {
        let first = bench.request(0, Direction::Seal, 50, 100);
        let first = bench.run_timed(&first.key_and_commands()).1;
        for (byte, direction) in
            (0..bench.cipher.tag_len().max(4)).zip(DIRECTIONS.into_iter().cycle())
        {
            let mut request = bench.request(1 + byte as u64, direction, 50, 100);
            assert_eq!(bench.run_timed(&request.key_and_commands()).1, first);
            if let Some(byte) = request.answer.tag.get_mut(byte) {
                *byte ^= 1;
                assert_eq!(bench.run_timed(&request.key_and_commands()).1, first);
            }
        }
    }
}
