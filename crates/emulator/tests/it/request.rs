//! Requests as beats, with the responses that a vector or the software cipher says they must get.

use flexmesh_cipher::{Cipher, Direction, Key, KnownAnswer, Operation, Purpose};
use flexmesh_emulator::{BEAT_BYTES, Command, Kind, Op, Response};
use rand::Rng;

pub const DIRECTIONS: [Direction; 2] = [Direction::Seal, Direction::Open];

pub fn response(kind: Kind, bytes: &[u8]) -> Response {
    let Command { context, bit_count, data, .. } = Command::new(Op::Message, bytes);
    Response { kind, context, bit_count, data }
}

/// The variant that asks a core for this cipher, if it is an NEA or an NIA.
pub fn variant_3gpp(cipher: Cipher) -> Option<u8> {
    match cipher {
        Cipher::Nea1 | Cipher::Nea2 | Cipher::Nea3 => Some(0),
        Cipher::Nia1 | Cipher::Nia2 | Cipher::Nia3 => Some(1),
        _ => None,
    }
}

pub fn bytes(random: &mut impl Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| random.random()).collect()
}

#[derive(Clone)]
pub struct Request {
    pub cipher: Cipher,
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

    /// A cipher with a shorter key takes the start of `key`. NEA and NIA take no associated data.
    pub fn with_key(
        random: &mut impl Rng,
        cipher: Cipher,
        key: [u8; 32],
        direction: Direction,
        ad: usize,
        message: usize,
    ) -> Self {
        if variant_3gpp(cipher).is_some() {
            return Self::of_bits(random, cipher, key, direction, 8 * message);
        }
        let inputs = [cipher.nonce_len(), ad, message].map(|length| bytes(random, length));
        Self::from_software(cipher, &key[..cipher.key_len()], direction, inputs)
    }

    /// A request for CBC or ECB.
    pub fn of_blocks(
        random: &mut impl Rng,
        cipher: Cipher,
        key: &[u8],
        direction: Direction,
        blocks: usize,
    ) -> Self {
        let inputs = [cipher.nonce_len(), 0, 16 * blocks].map(|length| bytes(random, length));
        Self::from_software(cipher, key, direction, inputs)
    }

    /// A request for NEA or NIA.
    pub fn of_bits(
        random: &mut impl Rng,
        cipher: Cipher,
        key: [u8; 32],
        direction: Direction,
        bits: usize,
    ) -> Self {
        let spare_bits = (bits.next_multiple_of(8) - bits) as u8;
        let nonce = [bytes(random, 4), vec![random.random::<u8>() << 2, spare_bits]].concat();
        let mut message = bytes(random, bits.div_ceil(8));
        if let Some(last) = message.last_mut() {
            *last &= u8::MAX << spare_bits;
        }
        Self::from_software(
            cipher,
            &key[..cipher.key_len()],
            direction,
            [nonce, Vec::new(), message],
        )
    }

    fn from_software(
        cipher: Cipher,
        key: &[u8],
        direction: Direction,
        [nonce, ad, plaintext]: [Vec<u8>; 3],
    ) -> Self {
        let (mut ciphertext, mut tag) = (plaintext.clone(), vec![0; cipher.tag_len()]);
        let operation = Operation {
            key: &Key::new(cipher, key).unwrap(),
            direction: Direction::Seal,
            nonce: &nonce,
            associated: &ad,
            message: &mut ciphertext,
            tag: &mut tag,
            authentic: &mut false,
        };
        // For CBC and ECB, the reference is RustCrypto.
        match cipher.purpose() {
            Purpose::Unauthenticated => operation.run_reference(),
            _ => operation.run(),
        }
        let (name, key) = (String::new(), key.to_vec());
        let answer = KnownAnswer { name, key, nonce, ad, plaintext, ciphertext, tag };
        Self { cipher, direction, answer }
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
        let variant = variant_3gpp(self.cipher)
            .unwrap_or(matches!(self.cipher, Cipher::AesEcb | Cipher::Sm4Ecb).into());
        let (nonce, spare_bits) = self.nonce_and_spare_bits();
        let mut commands = vec![Command { variant, ..Command::new(start, nonce) }];
        for (op, bytes) in [(Op::Associated, &answer.ad), (Op::Message, input)] {
            commands.extend(bytes.chunks(BEAT_BYTES).map(|piece| Command::new(op, piece)));
        }
        commands.last_mut().unwrap().bit_count -= spare_bits;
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
        let mut responses: Vec<_> =
            output.chunks(BEAT_BYTES).map(|piece| response(Kind::Message, piece)).collect();
        if let Some(last) = responses.last_mut() {
            last.bit_count -= self.nonce_and_spare_bits().1;
        }
        responses.push(end);
        responses
    }

    /// In software, an NEA or NIA nonce ends with how many bits of the last byte do not count.
    fn nonce_and_spare_bits(&self) -> (&[u8], u16) {
        match (variant_3gpp(self.cipher), self.answer.nonce.as_slice()) {
            (Some(_), [nonce @ .., spare_bits]) => (nonce, (*spare_bits).into()),
            (_, nonce) => (nonce, 0),
        }
    }
}
