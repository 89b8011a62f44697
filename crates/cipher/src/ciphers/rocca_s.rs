//! Rocca-S, from this crate.

use crate::{
    CpuPath, Purpose, RoccaS, UsageLimit,
    engine::{RustCrypto, fitted},
    spec::Spec,
};

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[32],
    nonce_len: 16,
    tag_len: 32,
    // The counters run out long before the 2^128 nonces or a message's 2^125 bytes do.
    usage_limit: UsageLimit::COUNTERS,
    fastest: RustCrypto::<RoccaS>::expand,
    reference: |key| Box::new(RustCrypto(RoccaS::on_path(CpuPath::PORTABLE, fitted(key)))),
    known_answers: include_str!("../../vectors/rocca-s.json"),
};
