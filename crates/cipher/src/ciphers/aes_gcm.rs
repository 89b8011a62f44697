//! AES-GCM, from `ring`.

use aes_gcm::{Aes128Gcm, Aes256Gcm};
use ring::aead::{AES_128_GCM, AES_256_GCM};

use crate::{
    Purpose, UsageLimit,
    engine::{Ring, RustCrypto},
    spec::Spec,
};

pub const SPEC_128: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[16],
    nonce_len: 12,
    tag_len: 16,
    // RFC 8446, section 5.5, keeps an attacker's advantage at 2^-57, which allows 2^36 AES blocks.
    // A message takes its whole blocks, one for the rest and one for the tag: 3 * 2^34 in all.
    usage_limit: UsageLimit { messages: 1 << 34, bytes: 1 << 38 },
    fastest: |key| Ring::expand(&AES_128_GCM, key),
    reference: RustCrypto::<Aes128Gcm>::expand,
    known_answers: include_str!("../../vectors/aes-128-gcm.json"),
};

pub const SPEC_256: Spec = Spec {
    key_lens: &[32],
    fastest: |key| Ring::expand(&AES_256_GCM, key),
    reference: RustCrypto::<Aes256Gcm>::expand,
    known_answers: include_str!("../../vectors/aes-256-gcm.json"),
    ..SPEC_128
};
