//! AES and SM4 in CBC and ECB.

use std::sync::Arc;

use flexmesh_cipher::{Cipher, CpuPath, Direction, Key, KnownAnswer, Purpose};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::support::{
    Packet, Way, assert_agree, assert_answers, assert_refused, ciphers, random_packet,
};

#[test]
fn bursts_of_any_keys_and_lengths_agree_with_the_crates() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for cipher in ciphers(Purpose::Unauthenticated) {
        for count in [1, 3, 4, 17, 64, 400] {
            let mut packets: Vec<Packet> = Vec::new();
            for _ in 0..count {
                let longest = *[64, 600, 5000].choose(random).unwrap();
                let len = random.random_range(0..longest);
                let mut packet = random_packet(random, cipher, 0, len);
                if random.random_bool(0.3) {
                    packet.direction = Direction::Open;
                }
                if let Some(last) = packets.last().filter(|_| random.random()) {
                    packet.key = Arc::clone(&last.key);
                }
                packets.push(packet);
            }
            assert!(assert_agree(&packets).iter().all(|packet| packet.authentic));
        }
    }
}

/// Example 2 of GB/T 32907 encrypts one block a million times, as CBC does its IV over zeros.
#[test]
fn sm4_gives_the_standards_millionth_block() {
    let example = Cipher::Sm4Ecb.known_answers().vectors.remove(0);
    let answer =
        KnownAnswer { nonce: example.plaintext.clone(), plaintext: vec![0; 16_000_000], ..example };
    let burst = vec![Packet::of(Cipher::Sm4Cbc, &answer, Direction::Seal); 4];
    for packet in Way::Burst(CpuPath::fastest()).run(&burst) {
        let last = u128::from_be_bytes(*packet.message.last_chunk().unwrap());
        assert_eq!(last, 0x5952_98c7_c6fd_271f_0402_f804_c33d_3f66);
    }
}

#[test]
fn known_answers_hold_in_full_lanes() {
    for cipher in ciphers(Purpose::Unauthenticated) {
        let vectors = cipher.known_answers().vectors;
        assert_answers(cipher, &Vec::from_iter(vectors.iter().cycle().take(60).cloned()));
    }
}

#[test]
fn partial_block_associated_data_tag_or_wrong_iv_is_refused() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    let faults: [fn(&mut Packet); 5] = [
        |packet| packet.message.push(1),
        |packet| packet.message.truncate(15),
        |packet| packet.associated.push(1),
        |packet| packet.tag.push(1),
        |packet| packet.nonce.push(1),
    ];
    for cipher in ciphers(Purpose::Unauthenticated) {
        for direction in [Direction::Seal, Direction::Open] {
            assert_refused(&faults.map(|fault| {
                let mut packet = Packet { direction, ..random_packet(random, cipher, 0, 320) };
                fault(&mut packet);
                packet
            }));
        }
    }
}

#[test]
fn aes_takes_three_lengths_of_key_and_sm4_one() {
    let lens = |cipher| (0..40).filter(move |&len| Key::new(cipher, &vec![0; len]).is_ok());
    assert!(lens(Cipher::AesCbc).eq([16, 24, 32]) && lens(Cipher::AesEcb).eq([16, 24, 32]));
    assert!(lens(Cipher::Sm4Cbc).eq([16]) && lens(Cipher::Sm4Ecb).eq([16]));
    let error = Key::new(Cipher::AesCbc, &[0; 20]).unwrap_err();
    assert_eq!(error.to_string(), "aes-cbc takes a key of 16, 24 or 32 bytes, not 20");
}
