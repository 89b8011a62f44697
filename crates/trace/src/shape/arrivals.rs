//! Gives records arrival times that start at 0 and never step backwards.

use flexmesh_types::{Nanos, Request};

use super::{Requests, Stage};
use crate::{Batch, Error, ahead::Supply, decoder::Decoder};

pub struct Arrivals {
    decoder: Decoder,
    batch: Batch,
    origin: Option<Nanos>,
    latest: Nanos,
}

impl Arrivals {
    pub fn new(decoder: Decoder) -> Self {
        Self { decoder, batch: Batch::default(), origin: None, latest: Nanos(0) }
    }
}

impl Stage for Arrivals {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.decoder.refill(&mut self.batch);
        let records = self.batch.records();
        self.origin = self.origin.or_else(|| records.iter().find_map(|record| record.time));
        let origin = self.origin.unwrap_or_default();
        let mut latest = self.latest.max(origin);
        requests.list.extend(records.iter().map(|record| {
            latest = latest.max(record.time.unwrap_or_default());
            Request { arrival: latest - origin, size: record.size, flow: record.flow }
        }));
        self.latest = latest;
        requests.anomalies = self.batch.anomalies;
        supply
    }
}
