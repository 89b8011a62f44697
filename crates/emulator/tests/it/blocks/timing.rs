//! The cycles of `docs/block-cores.md`.

use flexmesh_cipher::{Cipher, Direction};
use flexmesh_emulator::Command;

use super::{contexts, in_context, in_turns};
use crate::{
    bench::{Bench, Timeline, block_benches, seeded},
    request::{DIRECTIONS, Request, bytes},
};

fn rounds(bench: &Bench, key_len: usize) -> usize {
    if bench.listing.cipher == "sm4" { 32 } else { key_len / 4 + 6 }
}

/// So many tasks of so many blocks each, with their keys.
fn tasks(
    bench: &Bench,
    seed: u64,
    key_len: usize,
    direction: Direction,
    [count, blocks]: [usize; 2],
) -> Vec<Command> {
    let random = &mut seeded(seed);
    let task = |context| {
        let key = bytes(random, key_len);
        let request = Request::of_blocks(random, bench.cipher, &key, direction, blocks);
        in_context(context, request.key_and_commands())
    };
    in_turns(&(0..count as u8).map(task).collect::<Vec<_>>())
}

fn timeline(bench: &mut Bench, commands: &[Command]) -> Timeline {
    bench.core.reset();
    bench.run_timed(commands).1
}

/// The cycles that one more block for each task adds.
fn cycles_per_block(bench: &mut Bench, key_len: usize, direction: Direction, count: usize) -> f64 {
    let [short, long] = [24, 64].map(|blocks| {
        let commands = tasks(bench, 1, key_len, direction, [count, blocks]);
        *timeline(bench, &commands).responses.last().unwrap()
    });
    (long - short) as f64 / 40.0
}

#[test]
fn unit_with_four_tasks_takes_a_cycle_for_each_round_of_a_block() {
    for mut bench in block_benches() {
        let (count, key_lens) = (contexts(&bench).into(), bench.cipher.key_lens());
        assert_eq!(rounds(&bench, key_lens[key_lens.len() - 1]), bench.listing.cycles_per_block);
        for (&key_len, direction) in
            key_lens.iter().flat_map(|len| DIRECTIONS.map(|way| (len, way)))
        {
            let cycles = cycles_per_block(&mut bench, key_len, direction, count) / 4.0;
            assert_eq!(cycles, rounds(&bench, key_len) as f64, "{}", bench.listing.top);
        }
    }
}

#[test]
fn lone_task_fills_its_unit_unless_it_encrypts_in_cbc() {
    for mut bench in block_benches() {
        for direction in DIRECTIONS {
            let is_cbc = matches!(bench.cipher, Cipher::AesCbc | Cipher::Sm4Cbc);
            let stages = if is_cbc && direction == Direction::Seal { 4 } else { 1 };
            let cycles = cycles_per_block(&mut bench, 16, direction, 1);
            assert_eq!(cycles, (stages * rounds(&bench, 16)) as f64, "{}", bench.listing.top);
        }
    }
}

#[test]
fn lone_block_takes_the_documented_cycles_with_and_without_a_new_key() {
    for mut bench in block_benches() {
        let commands = tasks(&bench, 2, 16, Direction::Seal, [1, 1]);
        let cycles = [&commands[1..], &commands].map(|measured| {
            bench.run(&commands);
            let timeline = bench.run_timed(measured).1;
            timeline.responses[1] - timeline.commands[0] + 1
        });
        let documented = if bench.listing.cipher == "sm4" { [138, 169] } else { [50, 106] };
        assert_eq!(cycles, documented, "{}", bench.listing.top);
    }
}

#[test]
fn timing_depends_on_neither_keys_nor_data() {
    for mut bench in block_benches() {
        for direction in DIRECTIONS {
            let [first, second, third] = [3, 4, 5].map(|seed| {
                let commands = tasks(&bench, seed, 16, direction, [contexts(&bench).into(), 7]);
                timeline(&mut bench, &commands)
            });
            assert!(first == second && first == third);
        }
    }
}
