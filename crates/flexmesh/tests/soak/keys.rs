//! Requests of every cipher, each with what it must give.

use flexmesh::{
    Buffer, Cipher, Error, ExplicitKey, Purpose, Request, Runtime,
    mobile::{Bearer, CipheringKey, IntegrityKey, Length, Link},
    unauthenticated::UnauthenticatedKey,
};
use flexmesh_cipher::{Direction, Key, Operation, PacketNonce};
use rand::{Rng, seq::IndexedRandom};

pub type Outcome = Result<Vec<u8>, Error>;

/// With its headroom and tag, the longest message fits a buffer of 16 KiB.
pub const LONGEST: usize = 16_000;

pub struct TestKey {
    runtime: Runtime,
    loaded: Loaded,
    /// The same key, apart from the runtime.
    own: Key,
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
        }
    }

    /// A seal, an open, or an open that must be refused.
    pub fn request(&self, random: &mut impl Rng) -> (Request, Outcome) {
        let (cipher, count) = (self.own.cipher(), random.random());
        let mut plain = message(random);
        plain.truncate(plain.len() / cipher.block_len() * cipher.block_len());
        let associated_len =
            if cipher.purpose() == Purpose::Authenticated { random.random_range(0..40) } else { 0 };
        let associated = bytes(random, associated_len);
        let nonce = match cipher.purpose() {
            Purpose::Authenticated | Purpose::Unauthenticated => bytes(random, cipher.nonce_len()),
            Purpose::Ciphering | Purpose::Integrity => {
                PacketNonce::new(count, 3, false, 8 * plain.len() as u64).unwrap().to_bytes().into()
            }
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
        let (bearer, whole) = (Bearer::new(3, Link::Uplink).unwrap(), Length::Whole);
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
