//! Forgeries and malformed operations.

use flexmesh_cipher::Purpose;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::support::{Packet, assert_refused, ciphers, random_packet, sealed};

const NONCE: Field = |packet| &mut packet.nonce;
const ASSOCIATED: Field = |packet| &mut packet.associated;
const MESSAGE: Field = |packet| &mut packet.message;
const TAG: Field = |packet| &mut packet.tag;

type Field = fn(&mut Packet) -> &mut Vec<u8>;

fn altered(packet: &Packet, alter: impl FnOnce(&mut Packet)) -> Packet {
    let mut packet = packet.clone();
    alter(&mut packet);
    packet
}

#[test]
fn any_flipped_bit_fails_and_zeroes_the_message() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for cipher in ciphers(Purpose::Authenticated) {
        let mut packet = sealed(random_packet(random, cipher, 35, 70));
        for field in [NONCE, ASSOCIATED, MESSAGE, TAG] {
            let forgeries: Vec<_> = (0..field(&mut packet).len() * 8)
                .map(|bit| altered(&packet, |packet| field(packet)[bit / 8] ^= 1 << (bit % 8)))
                .collect();
            assert_refused(&forgeries);
        }
    }
}

#[test]
fn appended_zero_is_not_taken_for_padding() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for cipher in ciphers(Purpose::Authenticated) {
        let packet = sealed(random_packet(random, cipher, 5, 5));
        let appended = |field: Field| altered(&packet, |packet| field(packet).push(0));
        assert_refused(&[ASSOCIATED, MESSAGE].map(appended));
    }
}

#[test]
fn nonce_or_tag_of_the_wrong_length_fails_in_both_directions() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for cipher in ciphers(Purpose::Authenticated) {
        let plain = random_packet(random, cipher, 8, 50);
        for packet in [sealed(plain.clone()), plain] {
            for (field, right) in [(NONCE, cipher.nonce_len()), (TAG, cipher.tag_len())] {
                let resized = |len| altered(&packet, |packet| field(packet).resize(len, 0));
                assert_refused(&[0, right - 1, right + 1, 2 * right].map(resized));
            }
        }
    }
}
