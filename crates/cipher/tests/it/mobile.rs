//! NEA and NIA.

use flexmesh_cipher::{Cipher, KnownAnswers, Purpose};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::support::{Packet, Way, assert_agree, assert_refused, ciphers, random_packet, sealed};

fn mobile() -> impl Iterator<Item = Cipher> {
    ciphers(Purpose::Ciphering).chain(ciphers(Purpose::Integrity))
}

#[test]
fn every_short_length_and_some_long_ones_agree_on_all_paths() {
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    for cipher in mobile().chain([Cipher::SnowVGcm]) {
        let lens = (0..600).map(|index| index / 4).chain((0..45).map(|index| 150 + index * index));
        let mut packets: Vec<_> =
            lens.map(|len| random_packet(random, cipher, len % 40 * 7, len)).collect();
        packets.extend(packets.clone().into_iter().map(sealed));
        rand::seq::SliceRandom::shuffle(&mut packets[..], random);
        assert!(assert_agree(&packets).iter().all(|packet| packet.authentic));
    }
}

#[test]
fn unused_bits_are_ignored_and_only_ciphering_clears_them() {
    let random = &mut ChaCha8Rng::seed_from_u64(2);
    for cipher in mobile() {
        for len in 1..40 {
            let mut set = random_packet(random, cipher, 0, len);
            set.nonce[5] = random.random_range(1..8);
            let unused = !(0xff << set.nonce[5]);
            let mut clear = set.clone();
            set.message[len - 1] |= unused;
            clear.message[len - 1] &= !unused;
            for way in Way::all() {
                let results = way.run(&[set.clone(), clear.clone()]);
                assert_eq!(results[0].tag, results[1].tag);
                if cipher.purpose() == Purpose::Integrity {
                    assert_eq!(results[0].message, set.message);
                } else {
                    assert_eq!(results[0].message, results[1].message);
                    assert_eq!(results[0].message[len - 1] & unused, 0);
                }
            }
        }
    }
}

#[test]
fn any_flipped_bit_fails_integrity_except_under_nia0() {
    let random = &mut ChaCha8Rng::seed_from_u64(3);
    for cipher in ciphers(Purpose::Integrity) {
        let mut packet = random_packet(random, cipher, 0, 70);
        packet.nonce[5] = 0;
        let packet = sealed(packet);
        let flip = |bit: usize| {
            let mut forged = packet.clone();
            let mut bytes =
                forged.tag.iter_mut().chain(&mut forged.message).chain(&mut forged.nonce);
            *bytes.nth(bit / 8).unwrap() ^= 0x80 >> (bit % 8);
            forged
        };
        let forgeries: Vec<_> = (0..(4 + 70) * 8 + 38).map(flip).collect();
        if cipher.is_null() {
            assert!(Way::Alone.run(&forgeries).iter().all(|packet| packet.authentic));
        } else {
            assert_refused(&forgeries);
        }
    }
}

#[test]
fn malformed_nonce_tag_or_associated_data_is_refused() {
    let faults: [fn(&mut Packet); 6] = [
        |packet| packet.nonce[4] |= 1,
        |packet| packet.nonce[5] = 8,
        |packet| packet.nonce.push(0),
        |packet| packet.tag.push(0),
        |packet| packet.associated.push(0),
        |packet| (packet.nonce[5], packet.message) = (1, Vec::new()),
    ];
    let random = &mut ChaCha8Rng::seed_from_u64(4);
    for cipher in mobile() {
        assert_refused(&faults.map(|fault| {
            let mut packet = random_packet(random, cipher, 0, 20);
            fault(&mut packet);
            packet
        }));
    }
}

#[test]
fn test_set_is_read_for_its_own_algorithm_and_checked() {
    let read = |cipher, bearer: u8, bits: u64| {
        let set = serde_json::json!({ "vectors": [{
            "algorithm": "NIA2", "name": "", "key": "", "count": "38a6f056", "bearer": bearer,
            "direction": 1, "length_bits": bits, "message": "ffe0", "mac": "00000000",
        }]});
        KnownAnswers::from_json(&set.to_string(), cipher).map(|answers| answers.vectors)
    };
    assert_eq!(read(Cipher::Nia2, 31, 11).unwrap()[0].nonce, [0x38, 0xa6, 0xf0, 0x56, 0xfc, 5]);
    assert!(read(Cipher::Nia1, 31, 11).unwrap().is_empty());
    assert!(read(Cipher::Nia2, 32, 11).is_err() && read(Cipher::Nia2, 31, 8).is_err());
}
