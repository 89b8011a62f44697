//! The cores agree with the published vectors and with the software cipher.

use flexmesh_cipher::{Cipher, Direction};
use flexmesh_emulator::{Core, Kind, Op};
use rand::{Rng, seq::IndexedRandom};

use crate::{
    bench::{Stalls, benches, seeded},
    request::{DIRECTIONS, Request, response},
};

#[test]
fn cores_give_the_official_answers_both_ways() {
    let vectors = Cipher::RoccaS.known_answers().vectors.into_iter();
    let requests: Vec<_> = vectors
        .flat_map(|answer| {
            DIRECTIONS.map(|direction| Request { direction, answer: answer.clone() })
        })
        .collect();
    assert!(!requests.is_empty());
    for mut bench in benches() {
        bench.assert_serves(&requests);
    }
}

#[test]
fn every_length_up_to_two_blocks_agrees_with_software() {
    let random = &mut seeded(1);
    let mut requests = Vec::new();
    for direction in DIRECTIONS {
        for length in 0..=65 {
            for (ad, message) in [(length, 0), (0, length), (length, 65 - length)] {
                requests.push(Request::random(random, direction, ad, message));
            }
        }
    }
    for mut bench in benches() {
        bench.assert_serves(&requests);
    }
}

#[test]
fn long_requests_stream_through() {
    let requests =
        DIRECTIONS.map(|direction| Request::random(&mut seeded(2), direction, 9001, 140_001));
    for mut bench in benches() {
        bench.assert_serves(&requests);
    }
}

#[test]
fn back_to_back_requests_survive_stalls_on_either_side() {
    let random = &mut seeded(3);
    for (sender, receiver) in [(0.0, 0.0), (0.8, 0.0), (0.0, 0.9), (0.5, 0.5), (0.9, 0.9)] {
        let keys: [[u8; 32]; 2] = random.random();
        let requests = [(); 60].map(|()| {
            let key = *keys.choose(random).unwrap();
            let direction = *DIRECTIONS.choose(random).unwrap();
            let (ad, message) = (random.random_range(0..200), random.random_range(0..1600));
            Request::with_key(random, key, direction, ad, message)
        });
        for mut bench in benches() {
            bench.stalls = Stalls { sender, receiver };
            bench.assert_serves(&requests);
        }
    }
}

#[test]
fn bytes_beyond_a_commands_length_are_ignored() {
    let random = &mut seeded(4);
    for direction in DIRECTIONS {
        let request = Request::random(random, direction, 37, 45);
        let mut commands = request.key_and_commands();
        for command in &mut commands {
            let unused = command.op == Op::Finish && direction == Direction::Seal;
            let used = if unused { 0 } else { usize::from(command.bit_count / 8) };
            random.fill(&mut command.data[used..]);
        }
        for mut bench in benches() {
            bench.assert_gives(&commands, &request.responses());
        }
    }
}

#[test]
fn responses_carry_the_context_of_their_commands() {
    let request = Request::random(&mut seeded(5), Direction::Seal, 0, 40);
    for mut bench in benches() {
        for context in 0..16 {
            let (mut commands, mut expected) = (request.key_and_commands(), request.responses());
            commands.iter_mut().for_each(|command| command.context = context);
            expected.iter_mut().for_each(|response| response.context = context);
            bench.assert_gives(&commands, &expected);
        }
    }
}

#[test]
fn any_wrong_bit_of_a_tag_gives_a_bare_fail() {
    let request = Request::random(&mut seeded(6), Direction::Open, 5, 0);
    let mut commands = vec![request.load_key()];
    for bit in 0..256 {
        let mut forged = request.clone();
        forged.answer.tag[bit / 8] ^= 1 << (bit % 8);
        commands.extend(forged.commands());
    }
    for mut bench in benches() {
        bench.assert_gives(&commands, &[response(Kind::Fail, &[]); 256]);
        bench.assert_gives(&request.commands(), &request.responses());
    }
}

#[test]
fn open_fails_if_any_of_its_commands_is_altered() {
    let genuine = Request::random(&mut seeded(7), Direction::Open, 40, 70).key_and_commands();
    for mut bench in benches() {
        for index in 0..genuine.len() {
            let mut commands = genuine.clone();
            commands[index].data[0] ^= 1;
            assert_eq!(bench.run(&commands).last(), Some(&response(Kind::Fail, &[])));
        }
    }
}

#[test]
fn unknown_core_is_an_error_that_names_it() {
    assert!(Core::new("rocca_s").is_err_and(|error| error.to_string().contains("`rocca_s`")));
}
