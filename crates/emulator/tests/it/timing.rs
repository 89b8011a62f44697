//! How many cycles the cores take.

use flexmesh_cipher::Direction;
use flexmesh_emulator::Op;

use crate::{
    bench::{Bench, Timeline, benches, seeded},
    request::{DIRECTIONS, Request},
};

/// Cycles for 128 bytes of associated data and 256 of message.
struct Reference {
    latency: usize,
    period: usize,
    authors: usize,
}

fn reference(bench: &Bench) -> Reference {
    match bench.listing.size.as_str() {
        "S" => Reference { latency: 284, period: 282, authors: 292 },
        "M" => Reference { latency: 92, period: 90, authors: 92 },
        "L" => Reference { latency: 48, period: 46, authors: 48 },
        size => panic!("no reference figures for size {size}"),
    }
}

/// From the cycle in which the core takes the nonce to that of its last response, both included.
fn latency(bench: &mut Bench, request: &Request) -> usize {
    bench.run(&[request.load_key()]);
    let (responses, timeline) = bench.run_timed(&request.commands());
    assert_eq!(responses, request.responses());
    timeline.responses.last().unwrap() - timeline.commands[0] + 1
}

#[test]
fn reference_request_takes_no_more_cycles_than_on_the_authors_cores() {
    for mut bench in benches() {
        for direction in DIRECTIONS {
            let cycles = latency(&mut bench, &Request::random(&mut seeded(1), direction, 128, 256));
            assert!(cycles <= reference(&bench).authors);
            assert_eq!(cycles, reference(&bench).latency);
        }
    }
}

#[test]
fn requests_follow_each_other_without_a_gap_and_a_new_key_costs_one_cycle() {
    let request = Request::random(&mut seeded(2), Direction::Seal, 128, 256);
    let commands =
        [request.key_and_commands(), request.commands(), request.key_and_commands()].concat();
    for mut bench in benches() {
        let (_, timeline) = bench.run_timed(&commands);
        let finishes: Vec<_> = (commands.iter().zip(timeline.commands))
            .filter_map(|(command, cycle)| (command.op == Op::Finish).then_some(cycle))
            .collect();
        let period = reference(&bench).period;
        assert_eq!([finishes[1] - finishes[0], finishes[2] - finishes[1]], [period, period + 1]);
    }
}

#[test]
fn each_block_of_message_takes_the_listed_cycles() {
    for mut bench in benches() {
        for direction in DIRECTIONS {
            let [empty, long] = [0, 100 * bench.listing.block_bytes].map(|message| {
                latency(&mut bench, &Request::random(&mut seeded(3), direction, 0, message))
            });
            assert_eq!(long - empty, 100 * bench.listing.cycles_per_block);
        }
    }
}

#[test]
fn large_core_keeps_to_the_documented_timing_diagram() {
    let mut bench = benches().into_iter().find(|bench| bench.listing.size == "L").unwrap();
    let request = Request::random(&mut seeded(4), Direction::Seal, 32, 64);
    assert_eq!(
        bench.run_timed(&request.key_and_commands()).1,
        Timeline { commands: vec![0, 1, 18, 19, 20, 21], responses: vec![21, 22, 39] }
    );
}

#[test]
fn timing_depends_on_neither_key_nor_data_nor_tag() {
    for mut bench in benches() {
        let mut timeline = |request: &Request| bench.run_timed(&request.key_and_commands()).1;
        let first = timeline(&Request::random(&mut seeded(0), Direction::Seal, 50, 100));
        for (seed, direction) in (1..=32).zip(DIRECTIONS.into_iter().cycle()) {
            let mut request = Request::random(&mut seeded(seed), direction, 50, 100);
            assert_eq!(timeline(&request), first);
            request.answer.tag[seed as usize - 1] ^= 1;
            assert_eq!(timeline(&request), first);
        }
    }
}
