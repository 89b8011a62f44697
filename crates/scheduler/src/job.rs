use flexmesh_types::{Bytes, FlowId, Picos};

/// What the scheduler knows about a request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Job {
    /// Its place in the order of arrival, from 0.
    pub number: u64,
    /// When it arrived.
    pub arrival: Picos,
    /// How long it is.
    pub size: Bytes,
    /// The flow that it belongs to.
    pub flow: FlowId,
}

/// A job with whatever its owner attached.
pub(crate) struct Entry<T> {
    pub job: Job,
    pub payload: T,
}
