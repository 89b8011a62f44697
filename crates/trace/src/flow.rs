//! Flow identifiers as hashes of what names the flow, so that no table of flows is needed.

use flexmesh_types::FlowId;
use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};

/// A 63-bit hash, the same on every platform and in every run. It fits the signed integers of
/// the tools that read logs.
#[inline(always)]
pub fn hashed(bytes: &[u8], extra: u64) -> FlowId {
    FlowId(rapidhash_v3_inline::<true, true, false>(bytes, &RapidSecrets::seed_cpp(extra)) >> 1)
}
