//! Requests of every cipher, each with what it must give.

use flexmesh::{
    Buffer, Cipher, Error, ExplicitKey, Purpose, Request, Runtime,
    mobile::{Bearer, CipheringKey, IntegrityKey, Length, Link, PdcpKeys},
    unauthenticated::UnauthenticatedKey,
};
use flexmesh_cipher::{Direction, Key, Operation, PacketNonce};
use rand::{Rng, seq::IndexedRandom};

pub type Outcome = Result<Vec<u8>, Error>;

/// With its headroom and tag, the longest message fits a buffer of 16 KiB.
pub const LONGEST: usize = 16_000;

const BEARER: u8 = 3;

pub struct TestKey {
    runtime: Runtime,
    loaded: Loaded,
    /// The same key, apart from the runtime.
    own: Key,
    /// The COUNT of its latest PDCP packet.
    count: u32,
}

enum Loaded {
    Authenticated(ExplicitKey),
    Ciphering(CipheringKey),
    Integrity(IntegrityKey),
    Unauthenticated(UnauthenticatedKey),
}

pub fn bytes(random: &mut impl Rng, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    random.fill_bytes(&mut bytes);
    bytes
}

pub fn message(random: &mut impl Rng) -> Vec<u8> {
    let longest =
        if random.random_ratio(1, 50) { LONGEST } else { *[40, 300, 1500].choose(random).unwrap() };
    let len = random.random_range(0..=longest);
    bytes(random, len)
}

fn bearer() -> Bearer {
    Bearer::new(BEARER, Link::Uplink).unwrap()
}

/// For a message of whole bytes.
fn packet_nonce(count: u32) -> [u8; PacketNonce::LEN] {
    PacketNonce::new(count, BEARER, false, 0).unwrap().to_bytes()
}

impl TestKey {
    pub fn new(runtime: &Runtime, cipher: Cipher, random: &mut impl Rng) -> Self {
        let len = *cipher.key_lens().choose(random).unwrap();
        let key = &bytes(random, len);
        let loaded = match cipher.purpose() {
            Purpose::Authenticated => runtime.explicit_key(cipher, key).map(Loaded::Authenticated),
            Purpose::Ciphering => runtime.ciphering_key(cipher, key).map(Loaded::Ciphering),
            Purpose::Integrity => runtime.integrity_key(cipher, key).map(Loaded::Integrity),
            Purpose::Unauthenticated => {
                runtime.unauthenticated_key(cipher, key).map(Loaded::Unauthenticated)
            }
        };
        Self {
            runtime: runtime.clone(),
            loaded: loaded.unwrap(),
            own: Key::new(cipher, key).unwrap(),
            count: 0,
        }
    }

    /// A seal, an open, or an open that must be refused.
    pub fn request(&mut self, random: &mut impl Rng) -> (Request, Outcome) {
        if let Loaded::Ciphering(ciphering) = &self.loaded
            && random.random()
        {
            self.count += 1;
            return self.pdcp_request(ciphering, random);
        }
        let (cipher, count) = (self.own.cipher(), random.random());
        let mut plain = message(random);
        plain.truncate(plain.len() / cipher.block_len() * cipher.block_len());
        let associated_len =
            if cipher.purpose() == Purpose::Authenticated { random.random_range(0..40) } else { 0 };
        let associated = bytes(random, associated_len);
        let nonce = match cipher.purpose() {
            Purpose::Authenticated | Purpose::Unauthenticated => bytes(random, cipher.nonce_len()),
            Purpose::Ciphering | Purpose::Integrity => packet_nonce(count).into(),
        };
        let mut sealed = self.seal_here(&nonce, &associated, &plain);
        let (seals, input, outcome) = match random.random_range(0..10) {
            0..5 => (true, plain, Ok(sealed)),
            5 if cipher.tag_len() > 0 && !cipher.is_null() => {
                *sealed.last_mut().unwrap() ^= 1;
                (false, sealed, Err(Error::NotAuthentic))
            }
            5 if cipher.block_len() > 1 => {
                (false, [sealed, vec![0]].concat(), Err(Error::PartialBlock))
            }
            _ => (false, sealed, Ok(plain)),
        };
        (self.make(seals, &nonce, count, &associated, self.runtime.buffer(&input)), outcome)
    }

    /// A packet under this key and a new one of NIA1, which a card serves in two steps.
    fn pdcp_request(&self, ciphering: &CipheringKey, random: &mut impl Rng) -> (Request, Outcome) {
        let signer = Self::new(&self.runtime, Cipher::Nia1, random);
        let Loaded::Integrity(integrity) = &signer.loaded else { unreachable!() };
        let (keys, nonce) = (PdcpKeys::new(ciphering, integrity), packet_nonce(self.count));
        let plain = message(random);
        let (header, signed) = (plain.len().min(3), signer.seal_here(&nonce, &[], &plain));
        let mut sent = [&plain[..header], &self.seal_here(&nonce, &[], &signed[header..])].concat();
        let receive = |sent: &[u8]| {
            keys.unprotect_request(bearer(), self.count, self.runtime.buffer(sent), header)
        };
        match random.random_range(0..5) {
            0 => {
                *sent.last_mut().unwrap() ^= 1;
                (receive(&sent), Err(Error::NotAuthentic))
            }
            1..3 => (receive(&sent), Ok(plain)),
            _ => {
                let packet = self.runtime.buffer(&plain);
                (keys.sender(bearer()).protect_request(self.count, packet, header), Ok(sent))
            }
        }
    }

    fn seal_here(&self, nonce: &[u8], associated: &[u8], plain: &[u8]) -> Vec<u8> {
        let mut sealed = [plain, &vec![0; self.own.cipher().tag_len()]].concat();
        let ((message, tag), mut authentic) = (sealed.split_at_mut(plain.len()), false);
        let (key, direction) = (&self.own, Direction::Seal);
        Operation { key, direction, nonce, associated, message, tag, authentic: &mut authentic }
            .run();
        assert!(authentic);
        sealed
    }

    fn make(
        &self,
        seals: bool,
        nonce: &[u8],
        count: u32,
        associated: &[u8],
        input: Buffer,
    ) -> Request {
        let (bearer, whole) = (bearer(), Length::Whole);
        match &self.loaded {
            Loaded::Authenticated(key) if seals => {
                key.seal_with_explicit_nonce(nonce, input, associated)
            }
            Loaded::Authenticated(key) => key.open_with_explicit_nonce(nonce, input, associated),
            Loaded::Ciphering(key) if seals => key.cipher_request(bearer, count, input, whole),
            Loaded::Ciphering(key) => key.decipher_request(bearer, count, input, whole),
            Loaded::Integrity(key) if seals => key.sign_request(bearer, count, input, whole),
            Loaded::Integrity(key) => key.verify_request(bearer, count, input, whole),
            Loaded::Unauthenticated(key) if seals => key.encrypt_request(nonce, input),
            Loaded::Unauthenticated(key) => key.decrypt_request(nonce, input),
        }
    }
}
