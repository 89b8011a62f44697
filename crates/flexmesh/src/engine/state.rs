//! All that the engine's lock guards.

use std::{io, mem, task::Waker};

use flexmesh_scheduler::{Core, Dispatch, Policy, Scheduler};
use flexmesh_types::{Nanos, Picos};

use super::{ports::Ports, worker::Doorbell};
use crate::{
    CoreKind, CoreStats, Error, Request, Service, SetupError, Stats, request::Particulars,
};

const DAY: Nanos = Nanos(86_400_000_000_000);

/// Aligned, so that those who spin on the lock do not take cache lines from its holder.
#[repr(align(128))]
pub(crate) struct State {
    scheduler: Scheduler<Request>,
    /// Where the scheduler's clock starts. That clock ends after 213 days, so it is set back.
    epoch: Nanos,
    latest: Nanos,
    workers: Vec<Worker>,
    /// Workers past these have been retired.
    cores: usize,
    pub ports: Ports,
    /// Tasks in the scheduler or on a core. While it is below `capacity`, none is held back.
    admitted: usize,
    capacity: usize,
    is_closed: bool,
    totals: Stats,
}

struct Worker {
    inbox: Vec<Request>,
    /// Whether it needs the doorbell to look again.
    is_waiting: bool,
    doorbell: Doorbell,
    stats: CoreStats,
}

impl State {
    pub fn new(capacity: usize) -> Self {
        Self {
            scheduler: Scheduler::new(Policy::Fifo, &[Core::of_kind(0)])
                .expect("one core is valid"),
            epoch: Nanos(0),
            latest: Nanos(0),
            workers: Vec::new(),
            cores: 0,
            ports: Ports::default(),
            admitted: 0,
            capacity,
            is_closed: false,
            totals: Stats::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.admitted == 0 && !self.is_closed
    }

    pub fn accept(&mut self, requests: impl Iterator<Item = Request>, now: Nanos) {
        if self.is_closed {
            return self.refuse(requests.collect(), now);
        }
        let time = self.scheduler_time(now);
        for request in requests {
            if self.admitted < self.capacity {
                self.admit(request, time);
            } else {
                self.ports.hold_back(request);
            }
        }
        self.dispatch(time);
    }

    /// Takes back a worker's finished `batch`, and adds to `wakers` whom to tell.
    pub fn finish(
        &mut self,
        core: usize,
        batch: &mut Vec<Request>,
        service: Service,
        wakers: &mut Vec<Waker>,
    ) {
        let time = self.scheduler_time(service.finish);
        self.admitted -= batch.len();
        self.scheduler.finish_many(core, batch.len());
        let stats = &mut self.workers[core].stats;
        stats.requests += batch.len() as u64;
        stats.bytes += batch.iter().map(|request| request.particulars().size).sum();
        stats.busy += service.finish - service.start;
        for burst in batch
            .chunk_by(|a, b| a.particulars().stamp.submitted == b.particulars().stamp.submitted)
        {
            self.record(burst, burst[0].particulars().stamp.submitted, service);
        }
        self.ports.deliver(batch, service, wakers);
        while self.admitted < self.capacity
            && let Some(request) = self.ports.next_held_back()
        {
            self.admit(request, time);
        }
        self.dispatch(time);
        if self.is_drained() {
            self.ring_all();
        }
    }

    /// Swaps the empty `batch` for what is committed to a worker. With none, it is to wait.
    pub fn next_batch(&mut self, core: usize, batch: &mut Vec<Request>) {
        let worker = &mut self.workers[core];
        mem::swap(batch, &mut worker.inbox);
        worker.is_waiting = batch.is_empty();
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

    pub fn reconfigure(
        &mut self,
        policy: Policy,
        kinds: &[CoreKind],
        depth: usize,
        spawn: impl Fn(usize) -> io::Result<Doorbell>,
        now: Nanos,
    ) -> Result<(), SetupError> {
        if self.is_closed {
            return Err(SetupError::ShutDown);
        }
        for (core, &kind) in kinds.iter().enumerate().skip(self.workers.len()) {
            let doorbell = spawn(core).map_err(SetupError::Thread)?;
            self.workers.push(Worker {
                inbox: Vec::new(),
                is_waiting: true,
                doorbell,
                stats: CoreStats::new(kind),
            });
        }
        let cores: Vec<_> = kinds.iter().map(|&kind| Core { kind: kind as usize, depth }).collect();
        self.scheduler.reconfigure(policy, &cores)?;
        self.workers.iter_mut().zip(kinds).for_each(|(worker, &kind)| worker.stats.kind = kind);
        self.cores = kinds.len();
        let time = self.scheduler_time(now);
        self.dispatch(time);
        Ok(())
    }

    pub fn close(&mut self) {
        self.is_closed = true;
        self.ring_all();
    }

    /// Whether the workers may end.
    pub fn is_drained(&self) -> bool {
        self.is_closed && self.admitted == 0
    }

    pub fn stats(&self, uptime: Nanos) -> Stats {
        let core = |(core, worker): (usize, &Worker)| CoreStats {
            committed: self.scheduler.committed(core),
            ..worker.stats
        };
        Stats {
            uptime,
            held_back: self.ports.held_back(),
            waiting: self.scheduler.waiting(),
            cores: self.workers.iter().enumerate().take(self.cores).map(core).collect(),
            ..self.totals.clone()
        }
    }

    #[cold]
    fn refuse(&mut self, mut burst: Vec<Request>, now: Nanos) {
        for request in &mut burst {
            request.refuse(Error::ShutDown);
            self.ports.refer_to(request.particulars().stamp.port);
        }
        let service = Service { core: None, start: now, finish: now };
        self.record(&burst, now, service);
        // The queue's owner is here, so nobody needs waking.
        self.ports.deliver(&mut burst, service, &mut Vec::new());
    }

    #[inline(always)]
    fn admit(&mut self, request: Request, time: Picos) {
        self.admitted += 1;
        let Particulars { stamp, size, flow, .. } = *request.particulars();
        self.ports.refer_to(stamp.port);
        self.scheduler.arrive(time, size, flow, request);
    }

    fn dispatch(&mut self, time: Picos) {
        self.scheduler.dispatch(time, |Dispatch { core, payload, .. }| {
            let worker = &mut self.workers[core];
            worker.inbox.push(payload);
            if mem::take(&mut worker.is_waiting) {
                worker.doorbell.ring();
            }
        });
    }

    fn ring_all(&self) {
        self.workers.iter().for_each(|worker| worker.doorbell.ring());
    }

    /// Threads read the clock before they get the lock, so `now` may be a little behind.
    fn scheduler_time(&mut self, now: Nanos) -> Picos {
        self.latest = self.latest.max(now);
        if self.latest - self.epoch > DAY && self.scheduler.waiting() == 0 {
            self.epoch = self.latest;
        }
        (self.latest - self.epoch).to_picos().unwrap_or(Picos::MAX)
    }
}
