//! The 5G algorithms and SNOW-V-GCM beside Intel's ipsec-mb, which must give the same bytes.
//!
//! The two take turns, and each is judged by its best burst, so that other load on the machine
//! cancels out as far as it can.

mod peer;

use std::time::{Duration, Instant};

use flexmesh_cipher::{Cipher, Direction, Key, MAX_NONCE_LEN, Operation, run_all};
use peer::{Packet, Peer};

const CIPHERS: [Cipher; 7] = [
    Cipher::Nea1,
    Cipher::Nea2,
    Cipher::Nea3,
    Cipher::Nia1,
    Cipher::Nia2,
    Cipher::Nia3,
    Cipher::SnowVGcm,
];
const KEY: [u8; 32] = *b"a key that protects no packet...";
const SIZES: [usize; 3] = [64, 1500, 8000];
const BURST: usize = 64;
const TIME_FOR_EACH: Duration = Duration::from_millis(250);

fn seal(key: &Key, packets: &mut [Packet], len: usize) {
    let (cipher, mut authentic) = (key.cipher(), [false; BURST]);
    run_all(packets.iter_mut().zip(&mut authentic).map(|(packet, authentic)| Operation {
        key,
        direction: Direction::Seal,
        nonce: &[0; MAX_NONCE_LEN][..cipher.nonce_len()],
        associated: &[],
        message: &mut packet.bytes[..len],
        tag: &mut packet.tag[..cipher.tag_len()],
        authentic,
    }));
    assert_eq!(authentic, [true; BURST]);
}

fn nanos_for_each(burst: impl FnOnce()) -> f64 {
    let start = Instant::now();
    burst();
    start.elapsed().as_nanos() as f64 / BURST as f64
}

fn main() {
    let peer = Peer::start(&KEY);
    println!("Bursts of {BURST}; ipsec-mb runs on {}", peer.instructions);
    println!(
        "{:<10} {:>5} {:>12} {:>12} {:>14}",
        "cipher", "bytes", "flexmesh, ns", "ipsec-mb, ns", "times as fast"
    );
    for (algorithm, cipher) in (0..).zip(CIPHERS) {
        let key = Key::new(cipher, &KEY[..cipher.key_len()]).expect("the length is right");
        for len in SIZES {
            let mut packets = Vec::from_iter((0..BURST).map(Packet::new));
            let mut expected = packets.clone();
            seal(&key, &mut packets, len);
            peer.seal(algorithm, &mut expected, len);
            assert!(packets == expected, "{cipher} differs from ipsec-mb at {len} bytes");

            let (mut ours, mut theirs, start) = (f64::INFINITY, f64::INFINITY, Instant::now());
            while start.elapsed() < TIME_FOR_EACH {
                ours = ours.min(nanos_for_each(|| seal(&key, &mut packets, len)));
                theirs = theirs.min(nanos_for_each(|| peer.seal(algorithm, &mut packets, len)));
            }
            println!("{cipher:<10} {len:>5} {ours:>12.1} {theirs:>12.1} {:>14.2}", theirs / ours);
        }
    }
}
