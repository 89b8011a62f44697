//! The cores agree with the published vectors and with the software cipher.

use flexmesh_cipher::{Cipher, Direction};
use flexmesh_emulator::{Command, Core, Kind, Op};
use rand::{Rng, seq::IndexedRandom};

use crate::{
    bench::{Stalls, benches, seeded},
    request::{DIRECTIONS, Request, response, variant_3gpp},
};

#[test]
fn cores_give_the_official_answers_both_ways() {
    for mut bench in benches() {
        let cipher = bench.cipher;
        let vectors = cipher.known_answers().vectors.into_iter();
        let requests: Vec<_> = vectors
            .flat_map(|answer| {
                DIRECTIONS.map(|direction| Request { cipher, direction, answer: answer.clone() })
            })
            .collect();
        assert!(!requests.is_empty());
        bench.assert_serves(&requests);
    }
}

#[test]
fn every_length_up_to_two_beats_agrees_with_software() {
    let random = &mut seeded(1);
    for mut bench in benches() {
        let mut requests = Vec::new();
        for direction in DIRECTIONS {
            for length in 0..=65 {
                for (ad, message) in [(length, 0), (0, length), (length, 65 - length)] {
                    requests.push(Request::random(random, bench.cipher, direction, ad, message));
                }
            }
        }
        bench.assert_serves(&requests);
    }
}

#[test]
fn long_requests_stream_through() {
    for mut bench in benches() {
        let requests = DIRECTIONS.map(|direction| bench.request(2, direction, 9001, 140_001));
        bench.assert_serves(&requests);
    }
}

#[test]
fn back_to_back_requests_survive_stalls_on_either_side() {
    let random = &mut seeded(3);
    for (sender, receiver) in [(0.0, 0.0), (0.8, 0.0), (0.0, 0.9), (0.5, 0.5), (0.9, 0.9)] {
        for mut bench in benches() {
            let keys: [[u8; 32]; 2] = random.random();
            let requests = [(); 60].map(|()| {
                let key = *keys.choose(random).unwrap();
                let direction = *DIRECTIONS.choose(random).unwrap();
                let (ad, message) = (random.random_range(0..200), random.random_range(0..1600));
                Request::with_key(random, bench.cipher, key, direction, ad, message)
            });
            bench.stalls = Stalls { sender, receiver };
            bench.assert_serves(&requests);
        }
    }
}

/// Short requests, so that a pipeline holds several of them and their keys at once.
#[test]
fn keys_of_any_length_are_loaded_reused_and_destroyed_between_any_two_requests() {
    let random = &mut seeded(8);
    for mut bench in benches() {
        for (sender, receiver) in [(0.0, 0.0), (0.7, 0.7)] {
            let (mut commands, mut expected) = (Vec::new(), Vec::new());
            for _ in 0..100 {
                let cipher = *bench.listing.ciphers().choose(random).unwrap();
                let key: [u8; 32] = random.random();
                commands.push(Command::new(Op::LoadKey, &key[..cipher.key_len()]));
                for _ in 0..random.random_range(0..4) {
                    let direction = *DIRECTIONS.choose(random).unwrap();
                    let [ad, message] = [(); 2].map(|()| *[0, 7, 50].choose(random).unwrap());
                    let request = Request::with_key(random, cipher, key, direction, ad, message);
                    commands.extend(request.commands());
                    expected.extend(request.responses());
                }
                for _ in 0..*[0, 0, 1, 3].choose(random).unwrap() {
                    commands.push(Command::new(Op::DestroyKey, &[]));
                    expected.push(response(Kind::KeyDestroyed, &[]));
                }
            }
            bench.stalls = Stalls { sender, receiver };
            bench.assert_gives(&commands, &expected);
        }
    }
}

#[test]
fn bytes_beyond_a_commands_length_are_ignored() {
    let random = &mut seeded(4);
    for mut bench in benches() {
        for (direction, ad, message) in [(Direction::Seal, 37, 61), (Direction::Open, 53, 45)] {
            let request = bench.request(4, direction, ad, message);
            let mut commands = request.key_and_commands();
            for command in &mut commands {
                let unused = command.op == Op::Finish && direction == Direction::Seal;
                let used = if unused { 0 } else { usize::from(command.bit_count / 8) };
                random.fill(&mut command.data[used..]);
            }
            bench.assert_gives(&commands, &request.responses());
        }
    }
}

#[test]
fn empty_beat_adds_nothing() {
    for mut bench in benches().into_iter().filter(|bench| bench.cipher != Cipher::RoccaS) {
        for length in [0, 32] {
            let request = bench.request(9, Direction::Seal, length, length);
            let (mut commands, mut expected) = (request.key_and_commands(), request.responses());
            if variant_3gpp(bench.cipher).is_none() {
                commands.insert(2 + length / 32, Command::new(Op::Associated, &[]));
            }
            commands.insert(commands.len() - 1, Command::new(Op::Message, &[]));
            expected.insert(expected.len() - 1, response(Kind::Message, &[]));
            bench.assert_gives(&commands, &expected);
        }
    }
}

#[test]
fn responses_carry_the_context_of_their_commands() {
    for mut bench in benches() {
        let request = bench.request(5, Direction::Seal, 0, 40);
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
    for mut bench in benches().into_iter().filter(|bench| bench.cipher.tag_len() > 0) {
        let request = bench.request(6, Direction::Open, 5, 0);
        let mut commands = vec![request.load_key()];
        let bits = 8 * bench.cipher.tag_len();
        for bit in 0..bits {
            let mut forged = request.clone();
            forged.answer.tag[bit / 8] ^= 1 << (bit % 8);
            commands.extend(forged.commands());
        }
        bench.assert_gives(&commands, &vec![response(Kind::Fail, &[]); bits]);
        bench.assert_gives(&request.commands(), &request.responses());
    }
}

#[test]
fn open_fails_if_any_of_its_commands_is_altered() {
    for mut bench in benches().into_iter().filter(|bench| bench.cipher.tag_len() > 0) {
        let genuine = bench.request(7, Direction::Open, 40, 70).key_and_commands();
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
