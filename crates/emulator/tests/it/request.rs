//! Requests as beats, with the responses that a vector or the software cipher says they must get.

use flexmesh_cipher::{Cipher, Direction, Key, KnownAnswer, Operation};
use flexmesh_emulator::{BEAT_BYTES, Command, Kind, Op, Response};
use rand::Rng;

pub const DIRECTIONS: [Direction; 2] = [Direction::Seal, Direction::Open];

pub fn response(kind: Kind, bytes: &[u8]) -> Response {
    let Command { context, bit_count, data, .. } = Command::new(Op::Message, bytes);
    Response { kind, context, bit_count, data }
}

#[derive(Clone)]
pub struct Request {
    pub direction: Direction,
    pub answer: KnownAnswer,
}

impl Request {
    /// Random content of the given lengths, under a random key.
    pub fn random(
        random: &mut impl Rng,
        cipher: Cipher,
        direction: Direction,
        ad: usize,
        message: usize,
    ) -> Self {
        let key = random.random();
        Self::with_key(random, cipher, key, direction, ad, message)
    }

    /// A cipher with a shorter key takes the start of `key`.
    pub fn with_key(
        random: &mut impl Rng,
        cipher: Cipher,
        key: [u8; 32],
        direction: Direction,
        ad: usize,
        message: usize,
    ) -> Self {
        let mut bytes = |length| (0..length).map(|_| random.random()).collect::<Vec<u8>>();
        let key = &key[..cipher.key_len()];
        let (nonce, ad, plaintext) = (bytes(cipher.nonce_len()), bytes(ad), bytes(message));
        let (mut ciphertext, mut tag) = (plaintext.clone(), vec![0; cipher.tag_len()]);
        Operation {
            key: &Key::new(cipher, key).unwrap(),
            direction: Direction::Seal,
            nonce: &nonce,
            associated: &ad,
            message: &mut ciphertext,
            tag: &mut tag,
            authentic: &mut false,
        }
        .run();
        let (name, key) = (String::new(), key.to_vec());
        Self { direction, answer: KnownAnswer { name, key, nonce, ad, plaintext, ciphertext, tag } }
    }

    pub fn load_key(&self) -> Command {
        Command::new(Op::LoadKey, &self.answer.key)
    }

    /// The commands for a core that already has the key.
    pub fn commands(&self) -> Vec<Command> {
        let answer = &self.answer;
        let (start, input, tag) = match self.direction {
            Direction::Seal => (Op::Seal, &answer.plaintext, &vec![0; answer.tag.len()]),
            Direction::Open => (Op::Open, &answer.ciphertext, &answer.tag),
        };
        let mut commands = vec![Command::new(start, &answer.nonce)];
        for (op, bytes) in [(Op::Associated, &answer.ad), (Op::Message, input)] {
            commands.extend(bytes.chunks(BEAT_BYTES).map(|piece| Command::new(op, piece)));
        }
        commands.push(Command::new(Op::Finish, tag));
        commands
    }

    pub fn key_and_commands(&self) -> Vec<Command> {
        [vec![self.load_key()], self.commands()].concat()
    }

    pub fn responses(&self) -> Vec<Response> {
        let (output, end) = match self.direction {
            Direction::Seal => (&self.answer.ciphertext, response(Kind::Tag, &self.answer.tag)),
            Direction::Open => (&self.answer.plaintext, response(Kind::Pass, &[])),
        };
        output.chunks(BEAT_BYTES).map(|piece| response(Kind::Message, piece)).chain([end]).collect()
    }
}
