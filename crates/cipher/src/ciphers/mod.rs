//! The list of ciphers. Each has a file here that holds its [`Spec`].

mod aegis;
mod aes_gcm;
mod ascon;
mod chacha20_poly1305;
mod rocca_s;

use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::{KnownAnswers, UsageLimit, spec::Spec};

macro_rules! ciphers {
    ($($(#[$attribute:meta])* $variant:ident => $spec:path,)*) => {
        /// An authenticated cipher with associated data. It parses from its name, in any case.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[derive(Display, EnumString, VariantArray, VariantNames)]
        #[strum(ascii_case_insensitive)]
        pub enum Cipher {
            $($(#[$attribute])* $variant,)*
        }

        const SPECS: &[Spec] = &[$($spec,)*];
    };
}

ciphers! {
    /// Rocca-S, of draft-nakano-rocca-s from revision 03 on.
    #[default]
    #[strum(to_string = "rocca-s")]
    RoccaS => rocca_s::SPEC,
    /// AES-GCM with a 128-bit key, of NIST SP 800-38D.
    #[strum(to_string = "aes-128-gcm")]
    Aes128Gcm => aes_gcm::SPEC_128,
    /// AES-GCM with a 256-bit key, of NIST SP 800-38D.
    #[strum(to_string = "aes-256-gcm", serialize = "aes-gcm")]
    Aes256Gcm => aes_gcm::SPEC_256,
    /// ChaCha20-Poly1305, of RFC 8439.
    #[strum(to_string = "chacha20-poly1305")]
    ChaCha20Poly1305 => chacha20_poly1305::SPEC,
    /// AEGIS-256 with a 128-bit tag, of draft-irtf-cfrg-aegis-aead.
    #[strum(to_string = "aegis-256")]
    Aegis256 => aegis::SPEC,
    /// Ascon-AEAD128, of NIST SP 800-232.
    #[strum(to_string = "ascon-aead128")]
    AsconAead128 => ascon::SPEC,
}

/// No cipher has a longer key, in bytes.
pub const MAX_KEY_LEN: usize = 32;
/// No cipher has a longer nonce, in bytes.
pub const MAX_NONCE_LEN: usize = 32;
/// No cipher has a longer tag, in bytes.
pub const MAX_TAG_LEN: usize = 32;

impl Cipher {
    /// The length of a key, in bytes.
    #[inline]
    pub const fn key_len(self) -> usize {
        self.spec().key_len
    }

    /// The length of a nonce, in bytes.
    #[inline]
    pub const fn nonce_len(self) -> usize {
        self.spec().nonce_len
    }

    /// The length of a tag, in bytes.
    #[inline]
    pub const fn tag_len(self) -> usize {
        self.spec().tag_len
    }

    /// What one key may seal with counted nonces.
    #[inline]
    pub const fn usage_limit(self) -> UsageLimit {
        self.spec().usage_limit
    }

    /// A few published test vectors, and their source.
    pub fn known_answers(self) -> KnownAnswers {
        serde_json::from_str(self.spec().known_answers).expect("the built-in vectors parse")
    }

    #[inline]
    pub(crate) const fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }
}
