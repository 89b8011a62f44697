//! A request that breaks a rule of the stream fails, and harms no other.

use flexmesh_cipher::Direction;
use flexmesh_emulator::{Command, Kind, Op};

use crate::{
    bench::{Bench, aead_benches, benches},
    request::{DIRECTIONS, response},
};

// Where each command lies in a request with two beats of associated data and two of message.
const KEY: usize = 0;
const START: usize = 1;
const FULL_AD: usize = 2;
const PARTIAL_AD: usize = 3;
const FULL_MESSAGE: usize = 4;
const PARTIAL_MESSAGE: usize = 5;
const FINISH: usize = 6;

pub type Breach = fn(&mut Vec<Command>);

const BREACHES: [(&str, Breach); 14] = [
    ("no key", |commands| _ = commands.remove(KEY)),
    ("no start", |commands| _ = commands.remove(START)),
    ("short key", |commands| commands[KEY].bit_count -= 64),
    ("unknown key variant", |commands| commands[KEY].variant = 1),
    ("unknown algorithm", |commands| commands[START].variant = 8),
    ("short nonce", |commands| commands[START].bit_count -= 32),
    ("short tag", |commands| commands[FINISH].bit_count /= 2),
    ("empty tag", |commands| commands[FINISH].bit_count = 0),
    ("part of a byte", |commands| commands[PARTIAL_MESSAGE].bit_count += 1),
    ("more bits than a beat has", |commands| commands[PARTIAL_AD].bit_count = 264),
    ("data after a partial beat", |commands| commands.swap(FULL_AD, PARTIAL_AD)),
    ("message after a partial beat", |commands| commands.swap(FULL_MESSAGE, PARTIAL_MESSAGE)),
    ("data after the message", |commands| commands.swap(PARTIAL_AD, FULL_MESSAGE)),
    ("key destroyed", |commands| commands.insert(FINISH, Command::new(Op::DestroyKey, &[]))),
];

/// Each breach alters a request with 40 bytes of message, and of associated data if it takes any.
pub fn assert_breaches_fail(bench: &mut Bench, breaches: &[(&str, Breach)]) {
    for direction in DIRECTIONS {
        let request = bench.request(1, direction, 40, 40);
        for (name, breach) in breaches {
            let mut commands = request.key_and_commands();
            breach(&mut commands);
            bench.core.reset();
            assert_eq!(bench.run(&commands).last(), Some(&response(Kind::Fail, &[])), "{name}");
            bench.assert_serves(std::slice::from_ref(&request));
        }
    }
}

#[test]
fn request_that_breaks_a_rule_fails_and_the_next_one_works() {
    for mut bench in aead_benches() {
        assert_breaches_fail(&mut bench, &BREACHES);
    }
}

#[test]
fn message_without_a_key_comes_back_as_zeros() {
    for mut bench in benches() {
        let request = bench.request(2, Direction::Seal, 0, 20);
        let expected = [response(Kind::Message, &[0; 20]), response(Kind::Fail, &[])];
        bench.assert_gives(&request.commands(), &expected);
    }
}

#[test]
fn second_finish_fails_even_with_the_same_tag() {
    for mut bench in benches() {
        let request = bench.request(3, Direction::Open, 0, 0);
        let mut commands = request.key_and_commands();
        commands.extend(commands.last().copied());
        bench.assert_gives(&commands, &[response(Kind::Pass, &[]), response(Kind::Fail, &[])]);
    }
}

#[test]
fn start_abandons_the_request_in_progress() {
    for mut bench in aead_benches() {
        let [abandoned, next] = [4, 5].map(|seed| bench.request(seed, Direction::Seal, 40, 40));
        bench.assert_gives(&abandoned.key_and_commands()[..FULL_MESSAGE], &[]);
        bench.assert_serves(std::slice::from_ref(&next));
    }
}

#[test]
fn new_key_spoils_an_aes_gcm_request_in_progress() {
    for mut bench in benches().into_iter().filter(|bench| bench.listing.cipher == "aes-gcm") {
        let mut commands = bench.request(6, Direction::Seal, 40, 40).key_and_commands();
        commands.insert(FULL_MESSAGE, commands[KEY]);
        let zeros = [32, 8].map(|length| response(Kind::Message, &vec![0; length]));
        bench.assert_gives(&commands, &[zeros[0], zeros[1], response(Kind::Fail, &[])]);
    }
}
