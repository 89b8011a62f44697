//! Flow identifiers as hashes of what names the flow, so that no table of flows is needed.

use flexmesh_types::FlowId;
use rapidhash::v3::{RapidSecrets, rapidhash_v3_inline};

/// A 63-bit hash, the same on every platform and in every run. It fits the signed integers of
/// the tools that read logs.
#[inline(always)]
pub fn hashed(bytes: &[u8], extra: u64) -> FlowId {
    FlowId(rapidhash_v3_inline::<true, true, false>(bytes, &RapidSecrets::seed_cpp(extra)) >> 1)
}

/// Likewise for a pair of IP addresses, or none. Knowing their length saves most of the work.
#[inline(always)]
pub fn of_addresses(addresses: &[u8], extra: u64) -> FlowId {
    // Hexadecimal digits of pi, so that no usual address multiplies by 0.
    const KEYS: [u64; 4] = [
        0x243f_6a88_85a3_08d3,
        0x1319_8a2e_0370_7344,
        0xa409_3822_299f_31d0,
        0x082e_fa98_ec4e_6c89,
    ];
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        product as u64 ^ (product >> 64) as u64
    };
    let word = |bytes, key: usize| u64::from_le_bytes(bytes) ^ KEYS[key];
    let hosts = match *addresses.as_chunks().0 {
        [both] => word(both, 0),
        [a, b, c, d] => fold(word(a, 0), word(b, 1)) ^ fold(word(c, 2), word(d, 3)),
        _ => KEYS[0],
    };
    FlowId(fold(fold(hosts, extra ^ KEYS[3]), KEYS[2] | 1) >> 1)
}
