//! Ascon-AEAD128, from RustCrypto.

use ascon_aead::AsconAead128;

use crate::{Purpose, UsageLimit, engine::RustCrypto, spec::Spec};

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[16],
    nonce_len: 16,
    tag_len: 16,
    // NIST SP 800-232 allows a key 2^54 bytes, nonces and the peer's opening included.
    // These come to 2^53 with the nonces.
    usage_limit: UsageLimit { messages: 1 << 48, bytes: 1 << 52 },
    fastest: RustCrypto::<AsconAead128>::expand,
    reference: RustCrypto::<AsconAead128>::expand,
    known_answers: include_str!("../../vectors/ascon-aead128.json"),
};
