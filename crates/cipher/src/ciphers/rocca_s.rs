//! Rocca-S, from this crate.

use crate::{Purpose, RoccaS, RoccaSPath, UsageLimit, engine::RustCrypto, spec::Spec};

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[32],
    nonce_len: 16,
    tag_len: 32,
    // The counters run out long before the 2^128 nonces or a message's 2^125 bytes do.
    usage_limit: UsageLimit::COUNTERS,
    fastest: RustCrypto::<RoccaS>::expand,
    reference: |key| {
        let key = key.try_into().expect("the key's length was checked");
        Box::new(RustCrypto(RoccaS::on_path(RoccaSPath::PORTABLE, key)))
    },
    known_answers: include_str!("../../vectors/rocca-s.json"),
};
