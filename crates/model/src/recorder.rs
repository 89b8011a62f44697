use flexmesh_histogram::{SizeCounter, Times};
use flexmesh_scheduler::ReorderBuffer;
use flexmesh_types::{Bytes, Picos};

use crate::{CoreUse, Events, Latency, Metrics, Profile, Served, Sink, Tenants, groups::Groups};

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
    latency: Times,
    in_order_latency: Times,
    sizes: SizeCounter,
    cores: Vec<CoreUse>,
    last_arrival: Picos,
    last_finish: Picos,
    held: Bytes,
    held_peak: Bytes,
    groups: Option<Box<Groups>>,
}

impl<O: Observer> Recorder<O> {
    /// A recorder for that many cores.
    pub fn new(cores: usize, observer: O) -> Self {
        Self {
            observer,
            reorder: ReorderBuffer::default(),
            latency: Times::default(),
            in_order_latency: Times::default(),
            sizes: SizeCounter::default(),
            cores: vec![CoreUse::default(); cores],
            last_arrival: Picos(0),
            last_finish: Picos(0),
            held: Bytes(0),
            held_peak: Bytes(0),
            groups: None,
        }
    }

    /// Also sums up each cipher of a [mix](Profile::mix), and each tenant.
    pub fn grouped(self, profile: &Profile, tenants: &Tenants) -> Self {
        Self { groups: Groups::new(profile, tenants).map(Box::new), ..self }
    }

    #[inline]
    fn finish(&mut self, served: Served, outbound: Picos) {
        let Served { job, core, start, finish } = served;
        // Only what is still held after all the events of an instant counts.
        if finish > self.last_finish {
            self.held_peak = self.held_peak.max(self.held);
            self.last_finish = finish;
        }
        self.sizes.add(job.size);
        self.last_arrival = self.last_arrival.max(job.arrival);
        let core = &mut self.cores[core];
        core.requests += 1;
        core.bytes += job.size;
        core.busy += finish - start - outbound;
        self.latency.add((finish - job.arrival).0);
        self.held += job.size;
        self.reorder.finish(job.number, served, |released| {
            self.held -= released.job.size;
            self.in_order_latency.add((finish - released.job.arrival).0);
            self.observer.released(&released, finish);
            if let Some(groups) = &mut self.groups {
                groups.add(&released, finish);
            }
        });
    }
}

impl<O: Observer> Sink for Recorder<O> {
    #[inline(never)]
    fn take(&mut self, events: &mut Events) -> usize {
        events.arrivals.drain(..).for_each(|flow| self.reorder.arrive(flow));
        events.finishes.drain(..).for_each(|served| self.finish(served, events.outbound));
        self.reorder.span()
    }

    fn into_metrics(self) -> Metrics {
        let mut metrics = Metrics {
            requests: self.cores.iter().map(|core| core.requests).sum(),
            bytes: self.cores.iter().map(|core| core.bytes).sum(),
            sizes: self.sizes.sizes(),
            last_arrival: self.last_arrival,
            last_finish: self.last_finish,
            latency: Latency::of(&self.latency),
            in_order_latency: Latency::of(&self.in_order_latency),
            reorder_peak: self.held_peak,
            cores: self.cores,
            ciphers: Vec::new(),
            tenants: Vec::new(),
            cipher_sizes: Vec::new(),
        };
        self.groups.into_iter().for_each(|groups| groups.report(&mut metrics));
        metrics
    }
}
