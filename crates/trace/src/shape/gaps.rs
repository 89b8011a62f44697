//! Shortens idle gaps.

use flexmesh_types::Nanos;

use super::{Pipeline, Requests, Stage};
use crate::{Error, ahead::Supply};

pub struct CapGaps {
    earlier: Pipeline,
    longest: Nanos,
    /// The last arrival, as it came and as it left.
    last: (Nanos, Nanos),
}

impl CapGaps {
    pub fn new(earlier: Pipeline, longest: Nanos) -> Self {
        Self { earlier, longest, last: Default::default() }
    }
}

impl Stage for CapGaps {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.earlier.fill(requests);
        for request in &mut requests.list {
            let (came, left) = self.last;
            self.last = (request.arrival, left + (request.arrival - came).min(self.longest));
            request.arrival = self.last.1;
        }
        supply
    }
}
