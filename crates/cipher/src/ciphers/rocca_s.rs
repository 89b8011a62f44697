//! Rocca-S, from this crate.

use crate::{RoccaS, RoccaSPath, UsageLimit, engine::RustCrypto, spec::Spec};

pub const SPEC: Spec = Spec {
    key_len: 32,
    nonce_len: 16,
    tag_len: 32,
    // With a 128-bit nonce and an 896-bit state, no bound is known that 64-bit counters can reach.
    usage_limit: UsageLimit::COUNTERS,
    fastest: RustCrypto::<RoccaS>::expand,
    reference: |key| {
        let key = key.try_into().expect("the key's length was checked");
        Box::new(RustCrypto(RoccaS::on_path(RoccaSPath::PORTABLE, key)))
    },
    known_answers: include_str!("../../vectors/rocca-s.json"),
};
