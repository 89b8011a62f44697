use std::collections::BTreeMap;

use flexmesh_scheduler::{Job, ReorderBuffer};
use flexmesh_types::{Bytes, FlowId, Picos};

use crate::{CoreUse, Metrics, latency::LatencyHistogram, service::TABULATED_SIZES};

/// A request that a core has served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Served {
    /// The request.
    pub job: Job,
    /// The core's place in the list.
    pub core: usize,
    /// When the core began it.
    pub start: Picos,
    /// When the core was done.
    pub finish: Picos,
}

/// Sees each request once, at its release. `()` ignores them; closures are observers too.
pub trait Observer {
    /// `served` and all earlier requests of its flow have finished by `release`.
    fn released(&mut self, served: &Served, release: Picos);
}

impl Observer for () {
    fn released(&mut self, _: &Served, _: Picos) {}
}

impl<O: Observer> Observer for Option<O> {
    #[inline]
    fn released(&mut self, served: &Served, release: Picos) {
        if let Some(observer) = self {
            observer.released(served, release);
        }
    }
}

impl<F: FnMut(&Served, Picos)> Observer for F {
    fn released(&mut self, served: &Served, release: Picos) {
        self(served, release);
    }
}

/// Turns the arrivals and finishes of any back end into [`Metrics`].
pub struct Recorder<O> {
    observer: O,
    reorder: ReorderBuffer<Served>,
    latency: LatencyHistogram,
    in_order_latency: LatencyHistogram,
    common_sizes: Vec<u64>,
    large_sizes: BTreeMap<Bytes, u64>,
    cores: Vec<CoreUse>,
    last_arrival: Picos,
    last_finish: Picos,
    held: Bytes,
    held_peak: Bytes,
}

impl<O: Observer> Recorder<O> {
    /// A recorder for that many cores.
    pub fn new(cores: usize, observer: O) -> Self {
        Self {
            observer,
            reorder: ReorderBuffer::default(),
            latency: LatencyHistogram::new(),
            in_order_latency: LatencyHistogram::new(),
            common_sizes: vec![0; TABULATED_SIZES],
            large_sizes: BTreeMap::new(),
            cores: vec![CoreUse::default(); cores],
            last_arrival: Picos(0),
            last_finish: Picos(0),
            held: Bytes(0),
            held_peak: Bytes(0),
        }
    }

    /// Notes the next request. Requests are numbered from 0 in the order of these calls.
    #[inline]
    pub fn arrive(&mut self, arrival: Picos, size: Bytes, flow: FlowId) {
        self.reorder.arrive(flow);
        self.last_arrival = arrival;
        match self.common_sizes.get_mut(size.0 as usize) {
            Some(count) => *count += 1,
            None => *self.large_sizes.entry(size).or_default() += 1,
        }
    }

    /// Notes a finish. Finishes must come in the order of their times.
    #[inline]
    pub fn finish(&mut self, served: Served) {
        let Served { job, core, start, finish } = served;
        // Only what is still held after all the events of an instant counts.
        if finish > self.last_finish {
            self.held_peak = self.held_peak.max(self.held);
            self.last_finish = finish;
        }
        let core = &mut self.cores[core];
        core.requests += 1;
        core.bytes += job.size;
        core.busy += finish - start;
        self.latency.record(finish - job.arrival);
        self.held += job.size;
        self.reorder.finish(job.number, served, |released| {
            self.held -= released.job.size;
            self.in_order_latency.record(finish - released.job.arrival);
            self.observer.released(&released, finish);
        });
    }

    /// How many requests have arrived since the oldest unreleased one.
    pub fn backlog(&mut self) -> usize {
        self.reorder.span()
    }

    /// The metrics of the requests so far, which must all have finished.
    pub fn metrics(&self) -> Metrics {
        let common = (0..).map(Bytes).zip(self.common_sizes.iter().copied());
        let large = self.large_sizes.iter().map(|(&size, &count)| (size, count));
        Metrics {
            requests: self.cores.iter().map(|core| core.requests).sum(),
            bytes: self.cores.iter().map(|core| core.bytes).sum(),
            sizes: common.filter(|&(_, count)| count > 0).chain(large).collect(),
            last_arrival: self.last_arrival,
            last_finish: self.last_finish,
            latency: self.latency.summary(),
            in_order_latency: self.in_order_latency.summary(),
            reorder_peak: self.held_peak,
            cores: self.cores.clone(),
        }
    }
}
