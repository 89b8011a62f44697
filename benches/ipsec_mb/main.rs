//! The 5G algorithms, SNOW-V-GCM, CBC and ECB beside Intel's ipsec-mb, or OpenSSL for SM4. The peer
//! must give the same bytes.
//!
//! The two take turns, and each is judged by its best burst. Arguments may name the ciphers to run
//! and our path. With `many-keys`, each of our messages has a `Key` of its own.

mod peer;

use flexmesh_benches::best_of_turns;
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

fn run(
    path: CpuPath,
    keys: &[&Key; BURST],
    direction: Direction,
    packets: &mut [Packet],
    len: usize,
) {
    let (cipher, mut authentic) = (keys[0].cipher(), [false; BURST]);
    let burst = packets.iter_mut().zip(keys).zip(&mut authentic);
    path.run_all(burst.map(|((packet, key), authentic)| Operation {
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

fn main() {
    let peer = Peer::start(&KEY);
    let arguments = Vec::from_iter(std::env::args());
    let chosen = Vec::<Cipher>::from_iter(arguments.iter().filter_map(|name| name.parse().ok()));
    let key_count = if arguments.iter().any(|word| word == "many-keys") { BURST } else { 1 };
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
        let key = |_| Key::new(cipher, &KEY[..cipher.key_len()]).expect("the length is right");
        let keys = Vec::from_iter((0..key_count).map(key));
        let keys = std::array::from_fn(|index| &keys[index % key_count]);
        let name = if direction == Direction::Open {
            format!("{cipher} open")
        } else {
            cipher.to_string()
        };
        for len in SIZES.map(|len| len.next_multiple_of(cipher.block_len())) {
            let mut packets = Vec::from_iter((0..BURST).map(Packet::new));
            let mut expected = packets.clone();
            run(path, &keys, direction, &mut packets, len);
            peer.run(algorithm, &mut expected, len);
            assert!(packets == expected, "{name} differs from its peer at {len} bytes");

            let bests = best_of_turns(|turn| match turn {
                0 => run(path, &keys, direction, &mut packets, len),
                _ => peer.run(algorithm, &mut packets, len),
            });
            let [ours, theirs] = bests.map(|best| best.as_nanos() as f64 / BURST as f64);
            println!("{name:<12} {len:>5} {ours:>12.1} {theirs:>12.1} {:>14.2}", theirs / ours);
        }
    }
}
