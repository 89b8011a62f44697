//! What a peer needs, besides the key, to open a channel's messages. Messages sealed by any release
//! must open in all later ones, so any change here is a new version beside this one.

use flexmesh_cipher::{Key, MAX_KEY_LEN, MAX_NONCE_LEN};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::{Cipher, SetupError, shared_key::Nonce};

const VERSION: u8 = 1;

/// A format version and a channel's random salt. It is not secret.
///
/// Send [`Header::as_bytes`] to the peer, or store it beside the messages, and read it back with
/// `Header::try_from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Header([u8; Self::LEN]);

impl Header {
    /// Its length in bytes.
    pub const LEN: usize = 33;

    /// Its form on the wire.
    pub fn as_bytes(&self) -> &[u8; Self::LEN] {
        &self.0
    }

    pub(crate) fn random() -> Result<Self, SetupError> {
        let mut bytes = [VERSION; Self::LEN];
        getrandom::fill(&mut bytes[1..])
            .map_err(|error| SetupError::Randomness(std::io::Error::other(error.to_string())))?;
        Ok(Self(bytes))
    }

    /// The channel's subkey, and the nonce of its message number 0.
    pub(crate) fn derive(&self, cipher: Cipher, key: &[u8]) -> Result<(Key, Nonce), SetupError> {
        if key.len() < cipher.key_len() {
            return Err(SetupError::KeyLength { cipher, given: key.len() });
        }
        let mut derived = Zeroizing::new([0; MAX_KEY_LEN + MAX_NONCE_LEN]);
        let derived = &mut derived[..cipher.key_len() + cipher.nonce_len()];
        Hkdf::<Sha256>::new(Some(&self.0[1..]), key)
            .expand(format!("flexmesh channel v1 {cipher}").as_bytes(), derived)
            .expect("HKDF can give this much");
        let (subkey, first_nonce) = derived.split_at(cipher.key_len());
        let mut nonce = Nonce::default();
        nonce[..first_nonce.len()].copy_from_slice(first_nonce);
        Ok((Key::new(cipher, subkey).expect("the subkey has the cipher's length"), nonce))
    }
}

impl TryFrom<&[u8]> for Header {
    type Error = SetupError;

    fn try_from(bytes: &[u8]) -> Result<Self, SetupError> {
        match bytes.first() {
            Some(&version) if version != VERSION => Err(SetupError::HeaderVersion(version)),
            _ => bytes.try_into().map(Self).map_err(|_| SetupError::HeaderLength(bytes.len())),
        }
    }
}
