//! Every Rocca-S path against the `rocca` crate.

use flexmesh_cipher::{
    Cipher, KnownAnswer, RoccaS,
    aead::{Aead, AeadInOut, KeyInit, Payload, inout::InOutBuf},
};
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::support::{assert_answers, bytes};

fn peer_answer(random: &mut impl Rng, ad_len: usize, len: usize) -> KnownAnswer {
    let (key, nonce): ([u8; 32], [u8; 16]) = random.random();
    let (ad, plaintext) = (bytes(random, ad_len), bytes(random, len));
    let (ciphertext, tag) = rocca::Rocca::new(&nonce, &key).encrypt(&plaintext, &ad);
    let (key, nonce, tag) = (key.into(), nonce.into(), tag.into());
    KnownAnswer { name: format!("{ad_len}+{len}"), key, nonce, ad, plaintext, ciphertext, tag }
}

#[test]
fn every_short_length_agrees_with_the_peer() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let mut answers = Vec::new();
    for len in 0..=130 {
        for edge in [0, 1, 31, 32, 33, 64, 65] {
            answers.extend([peer_answer(random, edge, len), peer_answer(random, len, edge)]);
        }
    }
    answers.shuffle(random);
    assert_answers(Cipher::RoccaS, &answers);
}

#[test]
fn bursts_of_random_lengths_agree_with_the_peer() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for burst in (1..=12).chain([63, 300]) {
        let answers: Vec<_> = (0..burst)
            .map(|_| {
                let (ad_bits, bits) = (random.random_range(0..9), random.random_range(0..18));
                let ad_len = random.random_range(0..1 << ad_bits);
                let len = random.random_range(0..1 << bits);
                peer_answer(random, ad_len, len)
            })
            .collect();
        assert_answers(Cipher::RoccaS, &answers);
    }
}

#[test]
fn aead_traits_agree_with_the_peer() {
    let answer = peer_answer(&mut ChaCha8Rng::seed_from_u64(3), 12, 100);
    let cipher = RoccaS::new_from_slice(&answer.key).unwrap();
    let nonce = answer.nonce[..].try_into().unwrap();
    let payload = |msg| Payload { msg, aad: &answer.ad };
    let sealed = [&answer.ciphertext[..], &answer.tag].concat();
    assert_eq!(cipher.encrypt(nonce, payload(&answer.plaintext)).unwrap(), sealed);
    assert_eq!(cipher.decrypt(nonce, payload(&sealed)).unwrap(), answer.plaintext);
}

#[test]
fn aead_traits_leave_no_plaintext_in_a_separate_output_for_a_wrong_tag() {
    let answer = peer_answer(&mut ChaCha8Rng::seed_from_u64(4), 0, 100);
    let cipher = RoccaS::new_from_slice(&answer.key).unwrap();
    let nonce = answer.nonce[..].try_into().unwrap();
    let mut output = [1; 100];
    let buffer = InOutBuf::new(&answer.ciphertext, &mut output).unwrap();
    assert!(cipher.decrypt_inout_detached(nonce, &[], buffer, &[0; 32].into()).is_err());
    assert_eq!(output, [0; 100]);
}
