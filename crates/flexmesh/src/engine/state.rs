//! All that the engine's lock guards.

use std::task::Waker;

use flexmesh_model::Observation;
use flexmesh_scheduler::{Dispatch, Policy};
use flexmesh_types::{Nanos, Picos};

use super::{
    Settings,
    adapter::Adapter,
    classes::Classes,
    cores::{Cores, WorkerId},
    ports::Ports,
};
use crate::{Cipher, CoreStats, Request, Scheduling, Service, Stats};

const DAY: Nanos = Nanos(86_400_000_000_000);

/// Aligned, so that those who spin on the lock do not take cache lines from its holder.
#[repr(align(128))]
pub(crate) struct State {
    pub(super) settings: Settings,
    pub(super) classes: Classes,
    pub(super) has_tenants: bool,
    pub(super) policy: Policy,
    pub(super) scheduling: Scheduling,
    pub(super) adapter: Option<Box<Adapter>>,
    /// What has reached a scheduler, the host's or the card's, by class, for the orchestrator.
    pub counted: Vec<Observation>,
    /// Where the scheduler's clock starts. That clock ends after 213 days, so it is set back.
    epoch: Nanos,
    pub(super) latest: Nanos,
    pub cores: Cores,
    pub ports: Ports,
    /// Requests in a scheduler or on a core. While there is none, none waits at a gate.
    pub admitted: usize,
    pub(super) is_closed: bool,
    totals: Stats,
}

impl State {
    pub fn new(settings: Settings, ciphers: &[Cipher]) -> Self {
        Self {
            settings,
            policy: Policy::Fifo,
            scheduling: Scheduling::Host,
            adapter: None,
            counted: vec![Observation::default(); ciphers.len().max(1)],
            classes: Classes::new(ciphers),
            has_tenants: false,
            epoch: Nanos(0),
            latest: Nanos(0),
            cores: Cores::default(),
            ports: Ports::default(),
            admitted: 0,
            is_closed: false,
            totals: Stats::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.admitted == 0 && !self.is_closed
    }

    /// Takes back a worker's finished `batch`, and adds to `wakers` whom to tell.
    pub fn finish(
        &mut self,
        core: WorkerId,
        batch: &mut Vec<Request>,
        service: Service,
        wakers: &mut Vec<Waker>,
    ) {
        if let Some(core) = core {
            self.cores.stats_mut(core).busy += service.finish - service.start;
        }
        self.retire(core, batch, service, wakers);
        self.refill(service.finish);
    }

    /// The first half of [`Self::finish`], for a card that finishes several batches at once.
    pub fn retire(
        &mut self,
        core: WorkerId,
        batch: &mut Vec<Request>,
        service: Service,
        wakers: &mut Vec<Waker>,
    ) {
        self.admitted -= batch.len();
        // A place in the list may have passed from one class to another.
        for alike in batch.chunk_by(|a, b| a.particulars().class == b.particulars().class) {
            let class = &mut self.classes.all[usize::from(alike[0].particulars().class)];
            class.gate.finish(alike.len(), alike.iter().map(|it| it.particulars().toll).sum());
            core.into_iter().for_each(|core| class.scheduler.finish_many(core, alike.len()));
        }
        if let Some(core) = service.core {
            let stats = self.cores.stats_mut(core.into());
            stats.requests += batch.len() as u64;
            stats.bytes += batch.iter().map(|request| request.particulars().size).sum();
        }
        if self.cores.card.is_some() {
            self.send_pairs_on(batch, service.finish);
        }
        for burst in batch
            .chunk_by(|a, b| a.particulars().stamp.submitted == b.particulars().stamp.submitted)
        {
            self.record(burst, burst[0].particulars().stamp.submitted, service);
        }
        self.ports.deliver(batch, service, wakers);
    }

    /// The second half: gives the room that has come free to those who wait.
    pub fn refill(&mut self, now: Nanos) {
        let time = self.scheduler_time(now);
        self.dispatch(time);
        self.adapt_without_card();
        self.end_drains(self.latest);
        if self.is_drained() {
            self.cores.ring_all();
        }
    }

    /// Counts requests that were submitted and served together.
    pub fn record(&mut self, burst: &[Request], submitted: Nanos, service: Service) {
        let count = burst.len() as u64;
        self.totals.finished += count;
        if service.core.is_none() {
            self.totals.inline += count;
        }
        self.totals.latency.add_many((service.finish - submitted).0, count);
        for request in burst {
            self.totals.failed += u64::from(request.error().is_some());
            self.totals.rank_bins[request.particulars().size.rank_bin()] += 1;
        }
    }

    pub fn close(&mut self) {
        self.is_closed = true;
        self.cores.ring_all();
    }

    /// Whether the workers may end.
    pub fn is_drained(&self) -> bool {
        self.is_closed && self.admitted == 0
    }

    pub fn stats(&self, uptime: Nanos) -> Stats {
        let core = |(core, stats)| CoreStats { committed: self.classes.committed(core), ..stats };
        Stats {
            uptime,
            held_back: self.classes.held_back() - self.ports.abandoned,
            waiting: self.classes.waiting()
                + self.cores.card.as_ref().map_or(0, |card| card.unassigned),
            scheduling: self.scheduling,
            cores: self.cores.stats().enumerate().map(core).collect(),
            card: self.cores.card.as_ref().map(|card| card.stats.clone()),
            ..self.totals.clone()
        }
    }

    /// There is no timer: with no requests there is nothing to adapt to. A card's thread has one.
    #[inline]
    pub(super) fn adapt_without_card(&mut self) {
        if self.cores.card.is_none() {
            self.wake_adapter(self.latest);
        }
    }

    pub(super) fn dispatch(&mut self, time: Picos) {
        for class in 0..self.classes.all.len() {
            self.admit_held(class, time);
            self.classes.all[class].scheduler.dispatch(
                time,
                |Dispatch { core, payload, .. }| {
                    self.cores.give(Some(core), payload, self.latest);
                },
            );
        }
    }

    /// Threads read the clock before they get the lock, so `now` may be a little behind.
    pub(super) fn scheduler_time(&mut self, now: Nanos) -> Picos {
        self.latest = self.latest.max(now);
        if self.latest - self.epoch > DAY && self.classes.waiting() == 0 {
            self.epoch = self.latest;
        }
        (self.latest - self.epoch).to_picos().unwrap_or(Picos::MAX)
    }
}
