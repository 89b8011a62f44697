//! Gives the records that pass the filter arrival times that start at 0 and never step backwards.

use flexmesh_types::{Nanos, Request};

use super::{Filter, Groups, Period, Requests, Stage, filter::Sieve, groups::Grouper};
use crate::{Batch, Error, Record, ahead::Supply, decoder::Decoder};

pub struct Arrivals {
    decoder: Decoder,
    batch: Batch,
    sieve: Option<Sieve>,
    grouper: Option<Grouper>,
    origin: Option<Nanos>,
    latest: Nanos,
}

impl Arrivals {
    pub fn new(decoder: Decoder, filter: &Filter, groups: Option<&Groups>) -> Self {
        let sieve = (*filter != Filter::default()).then(|| Sieve::new(filter));
        let mut batch = Batch::default();
        if groups.is_some() || filter.needs_labels() {
            batch.labels.get_or_insert_default();
        }
        let grouper = groups.map(Grouper::new);
        Self { decoder, batch, sieve, grouper, origin: None, latest: Nanos(0) }
    }

    /// Filters the batch, and lists the groups of what is left.
    fn select(&mut self, requests: &mut Requests) {
        if self.sieve.is_none() && self.grouper.is_none() {
            return requests.groups.resize(self.batch.records.len(), 0);
        }
        let mut kept = 0;
        for index in 0..self.batch.records.len() {
            if self.sieve.as_mut().is_none_or(|sieve| sieve.passes(&self.batch, index)) {
                let group = self.grouper.as_mut().map(|grouper| grouper.group(&self.batch, index));
                requests.groups.push(group.unwrap_or(0));
                self.batch.records[kept] = self.batch.records[index];
                kept += 1;
            }
        }
        self.batch.records.truncate(kept);
    }
}

impl Stage for Arrivals {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.decoder.refill(&mut self.batch);
        self.select(requests);
        let records = self.batch.records();
        self.origin = self.origin.or_else(|| records.iter().find_map(|record| record.time));
        let origin = self.origin.unwrap_or_default();
        let (mut earliest, mut latest) = (origin, self.latest.max(origin));
        requests.list.extend(records.iter().map(|&Record { time, size, flow }| {
            let time = time.unwrap_or(latest);
            (earliest, latest) = (earliest.min(time), latest.max(time));
            Request { arrival: latest - origin, size, flow }
        }));
        self.latest = latest;
        requests.notes.anomalies = self.batch.anomalies;
        requests.notes.period = self.origin.and(Some(Period { earliest, latest }));
        supply
    }
}
