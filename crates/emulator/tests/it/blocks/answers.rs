//! They agree with the standards and with RustCrypto.

use flexmesh_cipher::{Cipher, KnownAnswer};
use rand::Rng;

use super::{any_request, contexts, in_context, of_context};
use crate::{
    bench::{Stalls, block_benches, seeded},
    request::{DIRECTIONS, Request},
};

/// Appendix C of FIPS 197.
fn fips_197() -> [KnownAnswer; 3] {
    [
        (16, 0x69c4e0d8_6a7b0430_d8cdb780_70b4c55a_u128),
        (24, 0xdda97ca4_864cdfe0_6eaf70a0_ec0d7191),
        (32, 0x8ea2b7ca_516745bf_eafc4990_4b496089),
    ]
    .map(|(key_len, ciphertext)| KnownAnswer {
        name: format!("AES with {key_len} bytes of key"),
        key: (0..key_len).collect(),
        nonce: Vec::new(),
        ad: Vec::new(),
        plaintext: (0..16).map(|byte| 0x11 * byte).collect(),
        ciphertext: ciphertext.to_be_bytes().into(),
        tag: Vec::new(),
    })
}

#[test]
fn cores_give_the_official_answers_both_ways() {
    for mut bench in block_benches() {
        let cipher = bench.cipher;
        let mut vectors = cipher.known_answers().vectors;
        vectors.extend(fips_197().into_iter().filter(|_| cipher == Cipher::AesEcb));
        let both_ways = |answer: KnownAnswer| {
            DIRECTIONS.map(|direction| Request { cipher, direction, answer: answer.clone() })
        };
        let requests: Vec<_> = vectors.into_iter().flat_map(both_ways).collect();
        assert!(requests.len() >= 4);
        bench.assert_serves(&requests);
    }
}

#[test]
fn every_length_up_to_twice_round_the_ring_agrees_with_software() {
    let random = &mut seeded(1);
    for mut bench in block_benches() {
        let lengths = (0..=17).flat_map(|blocks| [blocks; 3]);
        let requests: Vec<_> = lengths.map(|blocks| any_request(random, &bench, blocks)).collect();
        bench.assert_serves(&requests);
    }
}

#[test]
fn contexts_keep_apart_however_they_interleave_and_stall() {
    let random = &mut seeded(2);
    for (sender, receiver) in [(0.0, 0.0), (0.9, 0.0), (0.0, 0.95), (0.5, 0.5)] {
        // A core's two modes share its pipelines too.
        for [mut bench, other] in pairs(block_benches()) {
            let (mut lists, mut expected) = (Vec::new(), Vec::new());
            for context in 0..contexts(&bench) {
                let requests = [(); 4].map(|()| {
                    let (mode, blocks) = (random.random(), random.random_range(0..30));
                    any_request(random, if mode { &bench } else { &other }, blocks)
                });
                // The second of each two reuses the key.
                let twice = |request: &Request| [request.key_and_commands(), request.commands()];
                let commands = requests.iter().flat_map(twice).flatten().collect();
                lists.push(in_context(context, commands).into_iter());
                let responses = requests.iter().flat_map(|request| request.responses().repeat(2));
                expected.push(responses.collect::<Vec<_>>());
            }
            let mut commands = Vec::new();
            while !lists.is_empty() {
                let list = random.random_range(0..lists.len());
                commands.extend(lists[list].by_ref().take(random.random_range(1..4)));
                lists.retain(|list| list.len() > 0);
            }
            bench.stalls = Stalls { sender, receiver };
            let responses = bench.run(&commands);
            for (context, expected) in (0..).zip(expected) {
                let top = &bench.listing.top;
                assert!(of_context(context, &responses) == expected, "context {context} of {top}");
            }
        }
    }
}

fn pairs<T>(items: Vec<T>) -> impl Iterator<Item = [T; 2]> {
    let mut items = items.into_iter();
    std::iter::from_fn(move || Some([items.next()?, items.next()?]))
}
