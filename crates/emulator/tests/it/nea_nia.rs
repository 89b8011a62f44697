//! What the cores for NEA and NIA do beyond the others: lengths in bits, and two variants.

use flexmesh_cipher::Direction;
use flexmesh_emulator::{BEAT_BYTES, Command, Kind, Op};
use rand::{Rng, seq::IndexedRandom};

use crate::{
    bench::{Stalls, nea_nia_benches, seeded},
    request::{DIRECTIONS, Request, response},
    rules::{Breach, assert_breaches_fail},
};

// Where each command lies in a request with two beats of message.
const KEY: usize = 0;
const START: usize = 1;
const FULL: usize = 2;
const PARTIAL: usize = 3;
const FINISH: usize = 4;

const BREACHES: [(&str, Breach); 13] = [
    ("no key", |commands| _ = commands.remove(KEY)),
    ("no start", |commands| _ = commands.remove(START)),
    ("long key", |commands| commands[KEY].bit_count = 256),
    ("unknown key variant", |commands| commands[KEY].variant = 2),
    ("unknown algorithm", |commands| commands[START].variant += 2),
    ("long nonce", |commands| commands[START].bit_count += 8),
    ("the other variant's tag", |commands| commands[FINISH].bit_count ^= 32),
    ("short tag", |commands| commands[FINISH].bit_count = 16),
    ("more bits than a beat has", |commands| commands[PARTIAL].bit_count = 257),
    ("message after a partial beat", |commands| commands.swap(FULL, PARTIAL)),
    ("associated data", |commands| commands.insert(FULL, Command::new(Op::Associated, &[]))),
    ("new key", |commands| commands.insert(PARTIAL, commands[KEY])),
    ("key destroyed", |commands| commands.insert(FINISH, Command::new(Op::DestroyKey, &[]))),
];

/// Flips random bits among those that the core must ignore.
fn scramble(random: &mut impl Rng, command: &mut Command, direction: Direction) {
    let used = match command.op {
        Op::Finish if direction == Direction::Seal => 0,
        _ => usize::from(command.bit_count),
    };
    for bit in used..8 * BEAT_BYTES {
        command.data[bit / 8] ^= random.random::<u8>() & (0x80 >> (bit % 8));
    }
}

#[test]
fn every_bit_length_up_to_two_beats_agrees_with_software_whatever_lies_beyond_it() {
    let random = &mut seeded(1);
    for mut bench in nea_nia_benches() {
        let (mut commands, mut expected) = (Vec::new(), Vec::new());
        for bits in 0..=513 {
            let (key, direction) = (random.random(), *DIRECTIONS.choose(random).unwrap());
            let request = Request::of_bits(random, bench.cipher, key, direction, bits);
            for mut command in request.key_and_commands() {
                scramble(random, &mut command, direction);
                commands.push(command);
            }
            expected.extend(request.responses());
        }
        bench.assert_gives(&commands, &expected);
    }
}

#[test]
fn one_key_serves_both_variants_at_random_bit_lengths_through_stalls() {
    let random = &mut seeded(2);
    for mut bench in nea_nia_benches() {
        for (key_variant, sender, receiver) in [(0, 0.0, 0.0), (1, 0.9, 0.0), (1, 0.6, 0.9)] {
            let key = random.random();
            let requests = [(); 40].map(|()| {
                let cipher = *bench.listing.ciphers().choose(random).unwrap();
                let direction = *DIRECTIONS.choose(random).unwrap();
                let bits = random.random_range(0..4000);
                Request::of_bits(random, cipher, key, direction, bits)
            });
            let mut commands = vec![Command { variant: key_variant, ..requests[0].load_key() }];
            commands.extend(requests.iter().flat_map(Request::commands));
            let expected: Vec<_> = requests.iter().flat_map(Request::responses).collect();
            bench.stalls = Stalls { sender, receiver };
            bench.assert_gives(&commands, &expected);
        }
    }
}

#[test]
fn only_the_start_chooses_the_variant() {
    for mut bench in nea_nia_benches() {
        let request = bench.request(3, Direction::Seal, 0, 40);
        let mut commands = request.key_and_commands();
        commands[FULL..].iter_mut().for_each(|command| command.variant = 1);
        bench.assert_gives(&commands, &request.responses());
    }
}

#[test]
fn request_that_breaks_a_rule_fails_and_the_next_one_works() {
    for mut bench in nea_nia_benches() {
        assert_breaches_fail(&mut bench, &BREACHES);
    }
}

#[test]
fn start_of_either_variant_abandons_the_request_in_progress() {
    let random = &mut seeded(4);
    for mut bench in nea_nia_benches() {
        let key = random.random();
        let abandoned = Request::of_bits(random, bench.cipher, key, Direction::Seal, 300);
        for &cipher in bench.listing.ciphers() {
            for sent in FULL..=FINISH {
                let next = Request::of_bits(random, cipher, key, Direction::Seal, 300);
                bench.run(&abandoned.key_and_commands()[..sent]);
                bench.assert_gives(&next.commands(), &next.responses());
            }
        }
    }
}

/// A card need not clock a core that is ready and has answered.
#[test]
fn core_does_nothing_once_it_has_answered() {
    for mut bench in nea_nia_benches() {
        let request = bench.request(5, Direction::Open, 0, 40);
        let destroy = vec![Command::new(Op::DestroyKey, &[])];
        for (commands, kind) in
            [(request.key_and_commands(), Kind::Pass), (destroy, Kind::KeyDestroyed)]
        {
            let (responses, timeline) = bench.run_timed(&commands);
            assert_eq!(responses.last(), Some(&response(kind, &[])));
            bench.run_partly(&commands, timeline.responses.last().unwrap() + 2);
            let answered = bench.core.snapshot();
            bench.run(&[]);
            assert!(bench.core.snapshot() == answered, "{} works on", bench.listing.top);
        }
    }
}
