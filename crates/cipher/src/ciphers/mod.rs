//! The list of ciphers. Each has a file here that holds its [`Spec`].

mod aegis;
mod aes_gcm;
mod ascon;
mod chacha20_poly1305;
mod mobile;
mod rocca_s;
mod snow_v_gcm;
mod unauthenticated;

use strum::{Display, EnumString, VariantArray, VariantNames};

use crate::{KnownAnswers, Purpose, UsageLimit, simd::BLOCK_LEN, spec::Spec};

macro_rules! ciphers {
    ($($(#[$attribute:meta])* $variant:ident => $spec:path,)*) => {
        /// An authenticated cipher, an algorithm of 5G, or a block cipher in CBC or ECB.
        /// It parses from its name, in any case.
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
    /// SNOW-V-GCM, of IACR ToSC 2019, issue 3.
    #[strum(to_string = "snow-v-gcm")]
    SnowVGcm => snow_v_gcm::SPEC,
    /// NEA0 of 5G. No ciphering at all.
    #[strum(to_string = "nea0")]
    Nea0 => mobile::NEA0,
    /// NEA1 of 5G. Ciphering by SNOW 3G.
    #[strum(to_string = "nea1")]
    Nea1 => mobile::NEA1,
    /// NEA2 of 5G. Ciphering by AES-128 in counter mode.
    #[strum(to_string = "nea2")]
    Nea2 => mobile::NEA2,
    /// NEA3 of 5G. Ciphering by ZUC.
    #[strum(to_string = "nea3")]
    Nea3 => mobile::NEA3,
    /// NIA0 of 5G. No integrity at all: a MAC of zeros, which is never checked.
    #[strum(to_string = "nia0")]
    Nia0 => mobile::NIA0,
    /// NIA1 of 5G. Integrity by SNOW 3G.
    #[strum(to_string = "nia1")]
    Nia1 => mobile::NIA1,
    /// NIA2 of 5G. Integrity by AES-128-CMAC.
    #[strum(to_string = "nia2")]
    Nia2 => mobile::NIA2,
    /// NIA3 of 5G. Integrity by ZUC.
    #[strum(to_string = "nia3")]
    Nia3 => mobile::NIA3,
    /// AES in CBC, of NIST SP 800-38A, with a key of 128, 192 or 256 bits. No integrity.
    #[strum(to_string = "aes-cbc")]
    AesCbc => unauthenticated::AES_CBC,
    /// AES in ECB, with a key of 128, 192 or 256 bits. No integrity, and equal blocks show.
    #[strum(to_string = "aes-ecb")]
    AesEcb => unauthenticated::AES_ECB,
    /// SM4, of GB/T 32907, in CBC. No integrity.
    #[strum(to_string = "sm4-cbc")]
    Sm4Cbc => unauthenticated::SM4_CBC,
    /// SM4 in ECB. No integrity, and equal blocks show.
    #[strum(to_string = "sm4-ecb")]
    Sm4Ecb => unauthenticated::SM4_ECB,
}

/// No cipher has a longer key, in bytes.
pub const MAX_KEY_LEN: usize = 32;
/// No cipher has a longer nonce, in bytes.
pub const MAX_NONCE_LEN: usize = 32;
/// No cipher has a longer tag, in bytes.
pub const MAX_TAG_LEN: usize = 32;

impl Cipher {
    /// What it does for a message.
    #[inline]
    pub const fn purpose(self) -> Purpose {
        self.spec().purpose
    }

    /// Whether it is NEA0 or NIA0, which protect nothing.
    #[inline]
    pub const fn is_null(self) -> bool {
        matches!(self, Self::Nea0 | Self::Nia0)
    }

    /// The length of a key, in bytes; the shortest, where there are several.
    #[inline]
    pub const fn key_len(self) -> usize {
        self.key_lens()[0]
    }

    /// The lengths that a key may have, in bytes, ascending.
    #[inline]
    pub const fn key_lens(self) -> &'static [usize] {
        self.spec().key_lens
    }

    /// A message's length must be a multiple of this: 16 bytes in CBC and ECB, and otherwise 1.
    #[inline]
    pub const fn block_len(self) -> usize {
        if matches!(self.purpose(), Purpose::Unauthenticated) { BLOCK_LEN } else { 1 }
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
        KnownAnswers::from_json(self.spec().known_answers, self)
            .expect("the built-in vectors parse")
    }

    #[inline]
    pub(crate) const fn spec(self) -> &'static Spec {
        &SPECS[self as usize]
    }
}
