//! Bursts that mix everything.

use flexmesh_cipher::{Cipher, run_all};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use crate::support::{Packet, Way, random_packet, sealed};

/// Seals, opens, forgeries and bad nonces, mostly of Rocca-S.
fn mixed_burst(random: &mut impl Rng, count: usize) -> Vec<Packet> {
    let mut packets = Vec::new();
    for _ in 0..count {
        let any = *Cipher::VARIANTS.choose(random).unwrap();
        let cipher = if random.random_bool(0.3) { any } else { Cipher::RoccaS };
        let associated_len = *[0, 8, 8, 40].choose(random).unwrap();
        let longest = *[0, 100, 100, 3000].choose(random).unwrap();
        let len = random.random_range(0..=longest);
        let mut packet = random_packet(random, cipher, associated_len, len);
        if random.random() {
            packet = sealed(packet);
        }
        match random.random_range(0..10) {
            0 | 1 if cipher.tag_len() > 0 => packet.tag[0] ^= 1,
            2 => packet.nonce.push(0),
            _ => {}
        }
        packets.push(packet);
    }
    packets
}

#[test]
fn mixed_burst_gives_what_each_message_gives_alone() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for count in [0, 1, 2, 3, 16, 64, 257, 1000] {
        let packets = mixed_burst(random, count);
        let expected = Way::Reference.run(&packets);
        for way in Way::all() {
            for (packet, expected) in way.run(&packets).iter().zip(&expected) {
                assert_eq!(packet.result(), expected.result(), "{way:?} {packet:?}");
            }
        }
    }
}

#[test]
fn burst_allocates_nothing() {
    let mut packets = mixed_burst(&mut ChaCha8Rng::seed_from_u64(2), 300);
    let usage = allocation_counter::measure(|| run_all(packets.iter_mut().map(Packet::operation)));
    assert_eq!(usage.count_total, 0);
    assert!(packets.iter().any(|packet| packet.authentic));
}
