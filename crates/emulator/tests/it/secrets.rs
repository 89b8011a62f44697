//! Reset and key destruction leave no trace in any register: afterwards the whole simulated core
//! is the same, whichever secrets it held.

use flexmesh_cipher::Direction;
use flexmesh_emulator::{Command, Kind, Op};

use crate::{
    bench::{Bench, benches},
    request::{DIRECTIONS, response},
};

/// Snapshots before and after `wipe`, of a core that `work` has given the secrets of `seed`.
fn snapshots(
    bench: &mut Bench,
    direction: Direction,
    seed: u64,
    work: impl Fn(&mut Bench, &[Command]),
    wipe: impl Fn(&mut Bench),
) -> [Vec<u8>; 2] {
    bench.core.reset();
    let request = bench.request(seed, direction, 40, 100);
    work(bench, &request.key_and_commands());
    let before = bench.core.snapshot();
    wipe(bench);
    [before, bench.core.snapshot()]
}

#[track_caller]
fn assert_wipes(bench: &mut Bench, work: impl Fn(&mut Bench, &[Command]), wipe: fn(&mut Bench)) {
    for direction in DIRECTIONS {
        let [[one_before, one_after], [other_before, other_after]] =
            [1, 2].map(|seed| snapshots(bench, direction, seed, &work, wipe));
        assert!(one_before != other_before, "the snapshots do not show the secrets");
        assert!(one_after == other_after, "{} keeps a secret", bench.listing.top);
    }
}

/// Stops as soon as the core answers, since that is when it claims that the key is gone.
fn destroy_key(bench: &mut Bench) {
    let mut offer = Some(Command::new(Op::DestroyKey, &[]));
    for _ in 0..1000 {
        // A cycle without `ready` shows each response before it is taken.
        let cycle = bench.core.cycle(offer, false);
        offer.take_if(|_| cycle.took_command);
        if cycle.response == Some(response(Kind::KeyDestroyed, &[])) {
            return;
        }
        if cycle.response.is_some() && bench.core.cycle(offer, true).took_command {
            offer = None;
        }
    }
    panic!("{} does not answer", bench.listing.top);
}

#[test]
fn reset_in_any_cycle_clears_every_secret() {
    for mut bench in benches() {
        for cycles in 1..300 {
            let work = |bench: &mut Bench, commands: &[Command]| bench.run_partly(commands, cycles);
            assert_wipes(&mut bench, work, |bench| bench.core.reset());
        }
    }
}

#[test]
fn destroying_the_key_after_any_command_clears_every_secret() {
    for mut bench in benches() {
        for sent in 1..=9 {
            let work = |bench: &mut Bench, commands: &[Command]| {
                bench.run(&commands[..sent.min(commands.len())]);
            };
            assert_wipes(&mut bench, work, destroy_key);
        }
    }
}

#[test]
fn destroying_the_key_of_a_busy_core_clears_every_secret() {
    for mut bench in benches() {
        for cycles in 1..200 {
            let work = |bench: &mut Bench, commands: &[Command]| bench.run_partly(commands, cycles);
            assert_wipes(&mut bench, work, destroy_key);
        }
    }
}

#[test]
fn core_reset_in_mid_message_serves_the_next_request() {
    for mut bench in benches() {
        let [interrupted, next] = [3, 4].map(|seed| bench.request(seed, Direction::Open, 10, 8000));
        bench.run_partly(&interrupted.key_and_commands(), 200);
        bench.core.reset();
        bench.assert_serves(std::slice::from_ref(&next));
    }
}
