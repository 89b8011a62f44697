//! A request that breaks a rule fails, and harms no other.

use flexmesh_emulator::{Command, Kind, Op};

use super::{any_request, contexts, in_context, in_turns, of_context};
use crate::{
    bench::{block_benches, seeded},
    request::response,
    rules::Breach,
};

// Where each command lies in a request of three blocks.
const KEY: usize = 0;
const START: usize = 1;
const TWO_BLOCKS: usize = 2;
const ONE_BLOCK: usize = 3;
const FINISH: usize = 4;

const BREACHES: [(&str, Breach); 14] = [
    ("no key", |commands| _ = commands.remove(KEY)),
    ("no start", |commands| _ = commands.remove(START)),
    ("key of no length of the cipher's", |commands| commands[KEY].bit_count = 160),
    ("unknown mode", |commands| commands[START].variant = 2),
    ("nonce of the other mode", |commands| commands[START].variant ^= 1),
    ("short IV", |commands| commands[START].bit_count = 96),
    ("associated data", |commands| commands.insert(TWO_BLOCKS, Command::new(Op::Associated, &[1]))),
    ("less than a block", |commands| commands[ONE_BLOCK].bit_count -= 8),
    ("more than a block", |commands| commands[ONE_BLOCK].bit_count += 1),
    ("more blocks than a beat has", |commands| commands[ONE_BLOCK].bit_count = 384),
    ("message after a partial beat", |commands| commands.swap(TWO_BLOCKS, ONE_BLOCK)),
    ("a tag", |commands| commands[FINISH].bit_count = 128),
    ("new key", |commands| commands.insert(ONE_BLOCK, commands[KEY])),
    ("key destroyed", |commands| commands.insert(FINISH, Command::new(Op::DestroyKey, &[]))),
];

#[test]
fn request_that_breaks_a_rule_fails_while_its_neighbour_and_the_next_one_work() {
    let random = &mut seeded(1);
    for mut bench in block_benches() {
        // It is in the unit of context 0.
        let beside = bench.listing.units as u8;
        for (name, breach) in BREACHES {
            let [request, neighbour] = [3, 9].map(|blocks| any_request(random, &bench, blocks));
            let mut commands = request.key_and_commands();
            breach(&mut commands);
            bench.core.reset();
            let responses =
                bench.run(&in_turns(&[commands, in_context(beside, neighbour.key_and_commands())]));
            assert_eq!(
                of_context(0, &responses).last(),
                Some(&response(Kind::Fail, &[])),
                "{name}"
            );
            assert_eq!(of_context(beside, &responses), neighbour.responses(), "{name}");
            bench.assert_serves(std::slice::from_ref(&request));
        }
    }
}

#[test]
fn context_cannot_use_the_key_of_another_and_one_that_the_core_lacks_has_none() {
    let random = &mut seeded(2);
    for mut bench in block_benches() {
        let request = any_request(random, &bench, 1);
        bench.assert_serves(std::slice::from_ref(&request));
        for context in 1..16 {
            let is_lacking = context >= contexts(&bench);
            let other = any_request(random, &bench, 1);
            let commands = if is_lacking { other.key_and_commands() } else { other.commands() };
            assert_eq!(
                of_context(context, &bench.run(&in_context(context, commands))),
                [response(Kind::Message, &[0; 16]), response(Kind::Fail, &[])]
            );
        }
        bench.assert_gives(&request.commands(), &request.responses());
    }
}

#[test]
fn sm4_refuses_the_longer_keys_of_aes() {
    for mut bench in block_benches().into_iter().filter(|bench| bench.listing.cipher == "sm4") {
        for bit_count in [192, 256] {
            let mut commands = any_request(&mut seeded(3), &bench, 0).key_and_commands();
            commands[KEY].bit_count = bit_count;
            bench.assert_gives(&commands, &[response(Kind::Fail, &[])]);
        }
    }
}

#[test]
fn start_abandons_the_request_in_progress_once_its_blocks_are_out() {
    let random = &mut seeded(4);
    for mut bench in block_benches() {
        let request = any_request(random, &bench, 3);
        let commands = [&request.key_and_commands()[..ONE_BLOCK], &request.commands()].concat();
        bench.assert_gives(&commands, &[&request.responses()[..1], &request.responses()].concat());
    }
}
