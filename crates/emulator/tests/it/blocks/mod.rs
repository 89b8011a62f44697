//! The block cores, whose contexts share the streams.

mod answers;
mod rules;
mod secrets;
mod timing;

use flexmesh_emulator::{Command, Response};
use rand::{Rng, seq::IndexedRandom};

use crate::{
    bench::Bench,
    request::{DIRECTIONS, Request, bytes},
};

/// After a reset, a core wipes its RAMs for this long.
const SWEEP_CYCLES: usize = 137;

fn contexts(bench: &Bench) -> u8 {
    4 * bench.listing.units as u8
}

/// A request in any direction, under a new key of any length.
fn any_request(random: &mut impl Rng, bench: &Bench, blocks: usize) -> Request {
    let length = *bench.cipher.key_lens().choose(random).unwrap();
    let (key, direction) = (bytes(random, length), *DIRECTIONS.choose(random).unwrap());
    Request::of_blocks(random, bench.cipher, &key, direction, blocks)
}

fn in_context(context: u8, commands: Vec<Command>) -> Vec<Command> {
    commands.into_iter().map(|command| Command { context, ..command }).collect()
}

/// The responses of one context, as context 0 would have given them.
fn of_context(context: u8, responses: &[Response]) -> Vec<Response> {
    let own = responses.iter().filter(|response| response.context == context);
    own.map(|&response| Response { context: 0, ..response }).collect()
}

/// A command of each context in turn.
fn in_turns(lists: &[Vec<Command>]) -> Vec<Command> {
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0);
    (0..longest)
        .flat_map(|turn| lists.iter().filter_map(move |list| list.get(turn)))
        .copied()
        .collect()
}
