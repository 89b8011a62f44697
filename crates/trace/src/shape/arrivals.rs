//! Gives the records that pass the filter arrival times that start at 0 and never step backwards.

use flexmesh_types::{Nanos, Request};

use super::{Filter, Group, Groups, Period, Requests, Stage, filter::Sieve};
use crate::{Batch, Error, Record, ahead::Supply, decoder::Decoder, label::Labels};

pub struct Arrivals {
    decoder: Decoder,
    batch: Batch,
    sieve: Option<Sieve>,
    groups: Option<Groups>,
    origin: Option<Nanos>,
    latest: Nanos,
}

impl Arrivals {
    pub fn new(decoder: Decoder, filter: &Filter, groups: Option<&Groups>) -> Self {
        let sieve = (*filter != Filter::default()).then(|| Sieve::new(filter));
        let filtered_by = sieve.iter().flat_map(Sieve::labels);
        let labels = Labels::of(filtered_by.chain(groups.map(|groups| groups.label)));
        let batch = Batch { labels, ..Batch::default() };
        Self { decoder, batch, sieve, groups: groups.cloned(), origin: None, latest: Nanos(0) }
    }

    /// Filters the batch, and lists the groups of what is left.
    fn select(&mut self, numbers: &mut Vec<Group>) {
        let Self { batch, sieve, groups, .. } = self;
        if sieve.is_none() && groups.is_none() {
            return numbers.resize(batch.records.len(), 0);
        }
        let passes = |&index: &usize| sieve.as_mut().is_none_or(|sieve| sieve.passes(batch, index));
        let kept: Vec<_> = (0..batch.records.len()).filter(passes).collect();
        match groups.as_ref().zip(batch.labels.as_ref()) {
            Some((groups, labels)) => {
                let records = kept.iter().map(|&index| (index, batch.records[index].flow));
                groups.number(labels, records, numbers);
            }
            None => numbers.resize(kept.len(), 0),
        }
        for (place, &index) in kept.iter().enumerate() {
            batch.records[place] = batch.records[index];
        }
        batch.records.truncate(kept.len());
    }
}

impl Stage for Arrivals {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.decoder.refill(&mut self.batch);
        self.select(&mut requests.groups);
        let records = &self.batch.records;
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
        if self.sieve.as_ref().is_some_and(Sieve::is_closed) { Ok(Supply::Ended) } else { supply }
    }
}
