//! One way to make requests of every cipher, for the commands that check or time them.

use anyhow::{Context, ensure};
use flexmesh::{
    Buffer, Cipher, ExplicitKey, Purpose, Request, Runtime, SetupError,
    mobile::{Bearer, CipheringKey, IntegrityKey, Length, Link},
    unauthenticated::UnauthenticatedKey,
};
use flexmesh_cipher::{MAX_NONCE_LEN, PacketNonce};

/// A sealed message is the output and then the tag, if the cipher has one.
pub enum AnyKey {
    Authenticated(ExplicitKey),
    Ciphering(CipheringKey),
    Integrity(IntegrityKey),
    Unauthenticated(UnauthenticatedKey),
}

/// A nonce that suits any cipher and message, once it is cut to the cipher's length.
#[inline]
pub fn numbered_nonce(cipher: Cipher, number: u64) -> [u8; MAX_NONCE_LEN] {
    let counted = match cipher.purpose() {
        Purpose::Authenticated | Purpose::Unauthenticated => number,
        Purpose::Ciphering | Purpose::Integrity => number & u64::from(u32::MAX),
    };
    let mut nonce = [0; MAX_NONCE_LEN];
    nonce[..8].copy_from_slice(&counted.to_le_bytes());
    nonce
}

impl AnyKey {
    pub fn new(runtime: &Runtime, cipher: Cipher, key: &[u8]) -> Result<Self, SetupError> {
        match cipher.purpose() {
            Purpose::Authenticated => runtime.explicit_key(cipher, key).map(Self::Authenticated),
            Purpose::Ciphering => runtime.ciphering_key(cipher, key).map(Self::Ciphering),
            Purpose::Integrity => runtime.integrity_key(cipher, key).map(Self::Integrity),
            Purpose::Unauthenticated => {
                runtime.unauthenticated_key(cipher, key).map(Self::Unauthenticated)
            }
        }
    }

    /// Seals with [`numbered_nonce`] and no associated data. The message grows to whole blocks.
    #[inline]
    pub fn seal_numbered(&self, cipher: Cipher, number: u64, mut message: Buffer) -> Request {
        if cipher.block_len() > 1 {
            message.resize(message.len().next_multiple_of(cipher.block_len()));
        }
        let nonce = numbered_nonce(cipher, number);
        self.seal(&nonce[..cipher.nonce_len()], message, &[]).expect("the nonce suits the cipher")
    }

    #[inline]
    pub fn seal(
        &self,
        nonce: &[u8],
        message: Buffer,
        associated: &[u8],
    ) -> anyhow::Result<Request> {
        Ok(match self {
            Self::Authenticated(key) => key.seal_with_explicit_nonce(nonce, message, associated),
            Self::Ciphering(key) => {
                let (bearer, count, length) = inputs(nonce, associated, message.len())?;
                key.cipher_request(bearer, count, message, length)
            }
            Self::Integrity(key) => {
                let (bearer, count, length) = inputs(nonce, associated, message.len())?;
                key.sign_request(bearer, count, message, length)
            }
            Self::Unauthenticated(key) => key.encrypt_request(iv(nonce, associated)?, message),
        })
    }

    pub fn open(&self, nonce: &[u8], sealed: Buffer, associated: &[u8]) -> anyhow::Result<Request> {
        Ok(match self {
            Self::Authenticated(key) => key.open_with_explicit_nonce(nonce, sealed, associated),
            Self::Ciphering(key) => {
                let (bearer, count, length) = inputs(nonce, associated, sealed.len())?;
                key.decipher_request(bearer, count, sealed, length)
            }
            Self::Integrity(key) => {
                let len = sealed.len().saturating_sub(Cipher::Nia0.tag_len());
                let (bearer, count, length) = inputs(nonce, associated, len)?;
                key.verify_request(bearer, count, sealed, length)
            }
            Self::Unauthenticated(key) => key.decrypt_request(iv(nonce, associated)?, sealed),
        })
    }
}

#[inline]
fn iv<'a>(nonce: &'a [u8], associated: &[u8]) -> anyhow::Result<&'a [u8]> {
    ensure!(associated.is_empty(), "CBC and ECB take no associated data");
    Ok(nonce)
}

#[inline]
fn inputs(nonce: &[u8], associated: &[u8], len: usize) -> anyhow::Result<(Bearer, u32, Length)> {
    ensure!(associated.is_empty(), "NEA and NIA take no associated data");
    let nonce = PacketNonce::parse(nonce, len).context("the nonce is not one of NEA or NIA")?;
    let link = if nonce.is_downlink() { Link::Downlink } else { Link::Uplink };
    Ok((Bearer::new(nonce.bearer(), link)?, nonce.count(), Length::Bits(nonce.bits(len))))
}
