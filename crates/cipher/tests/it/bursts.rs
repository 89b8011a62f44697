//! Bursts that mix everything.

use std::sync::Arc;

use flexmesh_cipher::{Cipher, CpuPath, run_all};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use crate::support::{Packet, assert_agree, random_packet, sealed};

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
        assert_agree(&mixed_burst(random, count));
    }
}

/// The counts fill the lanes of each width, and overflow them by one.
#[test]
fn burst_of_one_cipher_agrees_whether_or_not_it_shares_a_key() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for &cipher in Cipher::VARIANTS {
        for count in [2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 65, 200] {
            let longest = *[20, 300, 1100].choose(random).unwrap();
            let mut packets = Vec::from_iter((0..count).map(|_| {
                let (associated_len, len) =
                    (random.random_range(0..300), random.random_range(0..longest));
                random_packet(random, cipher, associated_len, len)
            }));
            let (key, other) = (Arc::clone(&packets[0].key), Arc::clone(&packets[1].key));
            packets.iter_mut().for_each(|packet| packet.key = Arc::clone(&key));
            assert!(assert_agree(&packets).iter().all(|packet| packet.authentic));
            packets[random.random_range(0..count)].key = other;
            assert_agree(&packets);
        }
    }
}

#[test]
fn paths_run_from_the_fastest_to_the_portable() {
    assert_eq!(CpuPath::available().next(), Some(CpuPath::fastest()));
    assert_eq!(CpuPath::available().last(), Some(CpuPath::PORTABLE));
}

#[test]
fn burst_allocates_nothing() {
    let mut packets = mixed_burst(&mut ChaCha8Rng::seed_from_u64(2), 300);
    let usage = allocation_counter::measure(|| run_all(packets.iter_mut().map(Packet::operation)));
    assert_eq!(usage.count_total, 0);
    assert!(packets.iter().any(|packet| packet.authentic));
}
