//! The compact form in which requests are kept for later.

use flexmesh_types::{Bytes, FlowId, Nanos, Request};

use crate::limits;

const _: () = assert!(limits::REQUEST_BYTES.0 <= u32::MAX as u64);

/// The arrival, the flow and a 32-bit size.
pub type Packed = [u8; 20];

#[inline]
pub fn pack(request: &Request) -> Packed {
    let mut packed = [0; 20];
    packed[..8].copy_from_slice(&request.arrival.0.to_le_bytes());
    packed[8..16].copy_from_slice(&request.flow.0.to_le_bytes());
    packed[16..].copy_from_slice(&(request.size.0 as u32).to_le_bytes());
    packed
}

#[inline]
pub fn unpack(packed: &Packed) -> Request {
    let field = |bytes: &[u8]| {
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        u64::from_le_bytes(word)
    };
    Request {
        arrival: Nanos(field(&packed[..8])),
        flow: FlowId(field(&packed[8..16])),
        size: Bytes(field(&packed[16..])),
    }
}
