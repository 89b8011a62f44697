//! The 5G algorithms, SNOW-V-GCM, CBC and ECB beside Intel's ipsec-mb, or OpenSSL for SM4. The peer
//! must give the same bytes.
//!
//! The two take turns, and each is judged by its best burst, so that other load on the machine
//! cancels out as far as it can. Arguments may name the ciphers to run, and our path.

mod peer;

use std::time::{Duration, Instant};

use flexmesh_cipher::{Cipher, CpuPath, Direction, Key, MAX_NONCE_LEN, Operation};
use peer::{Packet, Peer};

const CIPHERS: [(Cipher, Direction); 13] = [
    (Cipher::Nea1, Direction::Seal),
    (Cipher::Nea2, Direction::Seal),
    (Cipher::Nea3, Direction::Seal),
    (Cipher::Nia1, Direction::Seal),
    (Cipher::Nia2, Direction::Seal),
    (Cipher::Nia3, Direction::Seal),
    (Cipher::SnowVGcm, Direction::Seal),
    (Cipher::AesCbc, Direction::Seal),
    (Cipher::AesCbc, Direction::Open),
    (Cipher::AesEcb, Direction::Seal),
    (Cipher::Sm4Cbc, Direction::Seal),
    (Cipher::Sm4Cbc, Direction::Open),
    (Cipher::Sm4Ecb, Direction::Seal),
];
const KEY: [u8; 32] = *b"a key that protects no packet...";
const SIZES: [usize; 3] = [64, 1500, 8000];
const BURST: usize = 64;
const TIME_FOR_EACH: Duration = Duration::from_millis(250);

fn run(path: CpuPath, key: &Key, direction: Direction, packets: &mut [Packet], len: usize) {
    let (cipher, mut authentic) = (key.cipher(), [false; BURST]);
    path.run_all(packets.iter_mut().zip(&mut authentic).map(|(packet, authentic)| Operation {
        key,
        direction,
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
    let arguments = Vec::from_iter(std::env::args());
    let chosen = Vec::<Cipher>::from_iter(arguments.iter().filter_map(|name| name.parse().ok()));
    let path = CpuPath::available().find(|path| arguments.contains(&path.to_string()));
    let path = path.unwrap_or_else(CpuPath::fastest);
    println!("Bursts of {BURST}; flexmesh runs on {path}, and ipsec-mb on {}", peer.instructions);
    println!(
        "{:<12} {:>5} {:>12} {:>12} {:>14}",
        "cipher", "bytes", "flexmesh, ns", "peer, ns", "times as fast"
    );
    for (algorithm, (cipher, direction)) in (0..).zip(CIPHERS) {
        if !chosen.is_empty() && !chosen.contains(&cipher) {
            continue;
        }
        let key = Key::new(cipher, &KEY[..cipher.key_len()]).expect("the length is right");
        let name = if direction == Direction::Open {
            format!("{cipher} open")
        } else {
            cipher.to_string()
        };
        for len in SIZES.map(|len| len.next_multiple_of(cipher.block_len())) {
            let mut packets = Vec::from_iter((0..BURST).map(Packet::new));
            let mut expected = packets.clone();
            run(path, &key, direction, &mut packets, len);
            peer.run(algorithm, &mut expected, len);
            assert!(packets == expected, "{name} differs from its peer at {len} bytes");

            let (mut ours, mut theirs, start) = (f64::INFINITY, f64::INFINITY, Instant::now());
            while start.elapsed() < TIME_FOR_EACH {
                ours = ours.min(nanos_for_each(|| run(path, &key, direction, &mut packets, len)));
                theirs = theirs.min(nanos_for_each(|| peer.run(algorithm, &mut packets, len)));
            }
            println!("{name:<12} {len:>5} {ours:>12.1} {theirs:>12.1} {:>14.2}", theirs / ours);
        }
    }
}
