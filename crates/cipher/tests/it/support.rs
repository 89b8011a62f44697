//! Messages that own their buffers, and every way to run them.

use std::sync::Arc;

use flexmesh_cipher::{
    Cipher, CpuPath, Direction, Key, KnownAnswer, Operation, PacketNonce, Purpose,
};
use rand::{Rng, seq::IndexedRandom};
use strum::VariantArray;

#[derive(Clone, Debug)]
pub struct Packet {
    pub key: Arc<Key>,
    pub direction: Direction,
    pub nonce: Vec<u8>,
    pub associated: Vec<u8>,
    pub message: Vec<u8>,
    pub tag: Vec<u8>,
    pub authentic: bool,
}

impl Packet {
    /// The input of `answer` in one direction.
    pub fn of(cipher: Cipher, answer: &KnownAnswer, direction: Direction) -> Self {
        let (message, tag) = match direction {
            Direction::Seal => (answer.plaintext.clone(), vec![0xaa; answer.tag.len()]),
            Direction::Open => (answer.ciphertext.clone(), answer.tag.clone()),
        };
        Self {
            key: Arc::new(Key::new(cipher, &answer.key).unwrap()),
            direction,
            nonce: answer.nonce.clone(),
            associated: answer.ad.clone(),
            message,
            tag,
            authentic: false,
        }
    }

    pub fn operation(&mut self) -> Operation<'_> {
        Operation {
            key: &self.key,
            direction: self.direction,
            nonce: &self.nonce,
            associated: &self.associated,
            message: &mut self.message,
            tag: &mut self.tag,
            authentic: &mut self.authentic,
        }
    }

    pub fn result(&self) -> (bool, &[u8], &[u8]) {
        (self.authentic, &self.message, &self.tag)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    Alone,
    Reference,
    Burst(CpuPath),
}

impl Way {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Alone, Self::Reference].into_iter().chain(CpuPath::available().map(Self::Burst))
    }

    pub fn run(self, packets: &[Packet]) -> Vec<Packet> {
        let mut packets = packets.to_vec();
        let operations = packets.iter_mut().map(Packet::operation);
        match self {
            Self::Alone => operations.for_each(Operation::run),
            Self::Reference => operations.for_each(Operation::run_reference),
            Self::Burst(path) => path.run_all(operations),
        }
        packets
    }
}

/// Checks that the burst gives the reference's results in every way, and returns them.
pub fn assert_agree(packets: &[Packet]) -> Vec<Packet> {
    let expected = Way::Reference.run(packets);
    for way in Way::all() {
        for (packet, expected) in way.run(packets).iter().zip(&expected) {
            assert_eq!(packet.result(), expected.result(), "{way:?} {packet:?}");
        }
    }
    expected
}

/// Seals and opens all of `answers` as one burst, in every way.
pub fn assert_answers(cipher: Cipher, answers: &[KnownAnswer]) {
    assert!(!answers.is_empty(), "no vectors for {cipher}");
    for direction in [Direction::Seal, Direction::Open] {
        let packets: Vec<_> =
            answers.iter().map(|answer| Packet::of(cipher, answer, direction)).collect();
        for way in Way::all() {
            for (packet, answer) in way.run(&packets).iter().zip(answers) {
                let message = match direction {
                    Direction::Seal => &answer.ciphertext,
                    Direction::Open => &answer.plaintext,
                };
                let expected = (true, &message[..], &answer.tag[..]);
                assert_eq!(
                    packet.result(),
                    expected,
                    "{cipher} {} {direction:?} {way:?}",
                    answer.name
                );
            }
        }
    }
}

pub fn ciphers(purpose: Purpose) -> impl Iterator<Item = Cipher> {
    Cipher::VARIANTS.iter().copied().filter(move |cipher| cipher.purpose() == purpose)
}

pub fn bytes(random: &mut impl Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| random.random()).collect()
}

/// A packet to seal, with a key of its own. Only authenticated ciphers get associated data, and
/// the message is rounded up to whole blocks.
pub fn random_packet(
    random: &mut impl Rng,
    cipher: Cipher,
    associated_len: usize,
    message_len: usize,
) -> Packet {
    let (nonce, associated) = if cipher.purpose() == Purpose::Authenticated {
        (bytes(random, cipher.nonce_len()), bytes(random, associated_len))
    } else if cipher.purpose() == Purpose::Unauthenticated {
        (bytes(random, cipher.nonce_len()), Vec::new())
    } else {
        let bits = (message_len as u64 * 8).saturating_sub(random.random_range(0..8));
        let nonce =
            PacketNonce::new(random.random(), random.random_range(0..32), random.random(), bits);
        (nonce.unwrap().to_bytes().into(), Vec::new())
    };
    let key_len = *cipher.key_lens().choose(random).unwrap();
    Packet {
        key: Arc::new(Key::new(cipher, &bytes(random, key_len)).unwrap()),
        direction: Direction::Seal,
        nonce,
        associated,
        message: bytes(random, message_len.next_multiple_of(cipher.block_len())),
        tag: bytes(random, cipher.tag_len()),
        authentic: false,
    }
}

/// Seals the packet, and returns it ready to open.
pub fn sealed(mut packet: Packet) -> Packet {
    packet.operation().run();
    Packet { direction: Direction::Open, authentic: false, ..packet }
}

/// Checks that each packet, run in every way, fails and is left zeroed.
pub fn assert_refused(packets: &[Packet]) {
    assert!(!packets.is_empty());
    let packets: Vec<_> =
        packets.iter().map(|packet| Packet { authentic: true, ..packet.clone() }).collect();
    for way in Way::all() {
        for (after, before) in way.run(&packets).iter().zip(&packets) {
            let zeros = vec![0; before.message.len()];
            assert_eq!(after.result(), (false, &zeros[..], &before.tag[..]), "{way:?} {before:?}");
        }
    }
}
