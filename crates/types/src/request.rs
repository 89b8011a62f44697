use derive_more::Display;

use crate::{Bytes, Nanos};

/// Names a flow. Requests of one flow are released in the order of their arrival.
#[derive(Clone, Copy, Debug, Default, Display, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FlowId(pub u64);

/// One message to protect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// When it arrives, from an origin that the trace chooses.
    pub arrival: Nanos,
    /// How long it is.
    pub size: Bytes,
    /// The flow that it belongs to.
    pub flow: FlowId,
}
