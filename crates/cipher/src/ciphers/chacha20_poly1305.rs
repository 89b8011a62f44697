//! ChaCha20-Poly1305, from `ring`.

use chacha20poly1305::ChaCha20Poly1305;
use ring::aead::CHACHA20_POLY1305;

use crate::{
    Purpose, UsageLimit,
    engine::{Ring, RustCrypto},
    spec::Spec,
};

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[32],
    nonce_len: 12,
    tag_len: 16,
    // RFC 8446, section 5.5: a 64-bit message counter wraps before the cipher wears out.
    usage_limit: UsageLimit::COUNTERS,
    fastest: |key| Ring::expand(&CHACHA20_POLY1305, key),
    reference: RustCrypto::<ChaCha20Poly1305>::expand,
    known_answers: include_str!("../../vectors/chacha20-poly1305.json"),
};
