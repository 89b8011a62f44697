//! SNOW-V-GCM, from this crate.

use crate::{
    Purpose, UsageLimit,
    snow_v::{KEY_LEN, SnowVGcm},
    spec::Spec,
};

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[KEY_LEN],
    nonce_len: 16,
    tag_len: 16,
    // Its designers allow a key 2^64 IVs, and each IV has a hash key of its own.
    usage_limit: UsageLimit::COUNTERS,
    fastest: SnowVGcm::expand,
    reference: SnowVGcm::expand,
    known_answers: include_str!("../../vectors/snow-v-gcm.json"),
};
