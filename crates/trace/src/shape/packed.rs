//! The compact form in which requests are kept for later.

use flexmesh_types::{Bytes, FlowId, Nanos, Request};

use super::{Group, Notes, Pipeline, run_ahead};
use crate::{Error, ShapingFault, Source, limits};

const _: () = assert!(limits::REQUEST_BYTES.0 <= u32::MAX as u64);

/// The arrival, the flow, and the group above a 32-bit size.
pub type Packed = [[u8; 8]; 3];

#[inline]
pub fn pack((request, group): (Request, Group)) -> Packed {
    [request.arrival.0, request.flow.0, u64::from(group) << 32 | request.size.0]
        .map(u64::to_le_bytes)
}

#[inline]
pub fn unpack(packed: &Packed) -> (Request, Group) {
    let [arrival, flow, rest] = packed.map(u64::from_le_bytes);
    let size = Bytes((rest as u32).into());
    (Request { arrival: Nanos(arrival), size, flow: FlowId(flow) }, (rest >> 32) as Group)
}

/// Reads all of `earlier` into memory.
pub fn load(source: &Source, earlier: Pipeline, notes: &mut Notes) -> Result<Vec<Packed>, Error> {
    let mut batches = run_ahead(earlier);
    let mut trace = Vec::new();
    while batches.advance()? {
        let requests = batches.current();
        *notes += requests.notes;
        if trace.len() + requests.list.len() > limits::COPIED_REQUESTS {
            return Err(ShapingFault::TooLongToCopy.of(source));
        }
        trace.extend(requests.iter().map(pack));
    }
    Ok(trace)
}
