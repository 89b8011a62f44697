use flexmesh_types::Nanos;

use super::PortId;
use crate::{Completion, Request, Service};

/// A request on its way through the engine. It is moved, never shared, so it ends exactly once.
pub(crate) struct Task {
    pub request: Request,
    pub port: PortId,
    /// Its place among its queue's requests.
    pub number: u64,
    pub submitted: Nanos,
    pub service: Service,
}

impl Task {
    #[inline]
    pub fn new(request: Request, port: PortId, number: u64, submitted: Nanos) -> Self {
        Self { request, port, number, submitted, service: Service::default() }
    }

    #[inline]
    pub fn complete(self) -> Completion {
        self.request.complete(self.service)
    }
}
