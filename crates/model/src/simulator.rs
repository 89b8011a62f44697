use std::{collections::VecDeque, hint::select_unpredictable};

use flexmesh_scheduler::{ConfigError, Dispatch, Policy, Scheduler};
use flexmesh_types::{Nanos, Picos, Request};

use crate::{CoreSet, Metrics, Observer, Recorder, Served, service::ServiceTable};

/// The most requests that may arrive while an earlier one is unreleased; about 2 GB of memory.
pub const MAX_BACKLOG: usize = 50_000_000;

/// Why a simulation stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SimulationError {
    /// An arrival or a finish lies past the end of the clock.
    #[error(
        "the replay runs past the model's clock, which counts picoseconds and ends after 213 days"
    )]
    ClockOverflow,
    /// The cores fell [`MAX_BACKLOG`] requests behind at this time.
    #[error("the backlog passed its limit of {MAX_BACKLOG} requests after {0}")]
    Backlog(Picos),
    /// This request arrives before the one fed ahead of it.
    #[error("request {0} arrives before the one ahead of it")]
    Unordered(u64),
}

/// Runs the scheduler over modelled cores in virtual time. The same input gives the same result.
pub struct Simulator<'a, O = ()> {
    scheduler: Scheduler<()>,
    recorder: Recorder<O>,
    service: Vec<ServiceTable<'a>>,
    cores: Vec<ModelCore>,
    /// When each core next finishes; [`IDLE`] if it has no request.
    finishes: Vec<Picos>,
    /// The earliest of `finishes`, and its core.
    next: (Picos, usize),
    /// The cores of the finishes that the recorder has yet to see. Recording apart from the event
    /// loop lets the processor overlap the work of many requests.
    unrecorded: Vec<usize>,
    origin: Option<Nanos>,
    last_arrival: Picos,
    arrived: u64,
    now: Picos,
    overflowed: bool,
}

const IDLE: Picos = Picos::MAX;
const END: Picos = Picos(IDLE.0 - 1);
const BATCH: usize = 256;

struct ModelCore {
    tier: usize,
    /// The unrecorded requests, then the running one, then those committed behind it.
    requests: VecDeque<Served>,
    unrecorded: usize,
    free_at: Picos,
}

impl<'a> Simulator<'a> {
    /// A simulator in which up to `depth` requests may be committed to each core.
    pub fn new(cores: &CoreSet<'a>, policy: Policy, depth: usize) -> Result<Self, ConfigError> {
        Self::observed(cores, policy, depth, ())
    }
}

impl<'a, O: Observer> Simulator<'a, O> {
    /// As [`Simulator::new`], and shows every request to `observer`.
    pub fn observed(
        cores: &CoreSet<'a>,
        policy: Policy,
        depth: usize,
        observer: O,
    ) -> Result<Self, ConfigError> {
        let scheduled = cores.scheduled(depth);
        let idle =
            |tier| ModelCore { tier, requests: VecDeque::new(), unrecorded: 0, free_at: Picos(0) };
        Ok(Self {
            scheduler: Scheduler::new(policy, &scheduled)?,
            recorder: Recorder::new(scheduled.len(), observer),
            service: cores.tiers().into_iter().map(|(_, kind)| ServiceTable::new(kind)).collect(),
            cores: scheduled.iter().map(|core| idle(core.kind)).collect(),
            finishes: vec![IDLE; scheduled.len()],
            next: (IDLE, 0),
            unrecorded: Vec::new(),
            origin: None,
            last_arrival: Picos(0),
            arrived: 0,
            now: Picos(0),
            overflowed: false,
        })
    }

    /// Takes the next requests, in the order of their arrival. How they are cut into batches makes
    /// no difference.
    pub fn feed(&mut self, requests: &[Request]) -> Result<(), SimulationError> {
        let Some(first) = requests.first() else { return Ok(()) };
        let origin = *self.origin.get_or_insert(first.arrival);
        for batch in requests.chunks(BATCH) {
            for request in batch {
                let arrival = self.clock_in(request.arrival, origin)?;
                self.recorder.arrive(arrival, request.size, request.flow);
            }
            for &Request { arrival, size, flow } in batch {
                let arrival = Picos((arrival - origin).0 * 1000);
                self.advance_to(arrival);
                self.scheduler.arrive(arrival, size, flow, ());
            }
            if self.recorder.backlog() > MAX_BACKLOG {
                return Err(SimulationError::Backlog(self.now));
            }
        }
        self.check_clock()
    }

    /// Lets the cores work off the backlog, and sums up.
    pub fn finish(mut self) -> Result<Metrics, SimulationError> {
        self.advance_to(END);
        self.check_clock()?;
        self.record_finished();
        Ok(self.recorder.metrics())
    }

    #[inline]
    fn clock_in(&mut self, arrival: Nanos, origin: Nanos) -> Result<Picos, SimulationError> {
        let since_origin = Nanos(arrival.0.saturating_sub(origin.0));
        let time = since_origin.to_picos().ok_or(SimulationError::ClockOverflow)?;
        if arrival < origin || time < self.last_arrival {
            return Err(SimulationError::Unordered(self.arrived));
        }
        self.arrived += 1;
        self.last_arrival = time;
        Ok(time)
    }

    fn check_clock(&self) -> Result<(), SimulationError> {
        if self.overflowed { Err(SimulationError::ClockOverflow) } else { Ok(()) }
    }

    /// Runs up to and through the finishes at `time`. The cores choose only when time moves on
    /// again, so that they see every arrival of that instant.
    #[inline(always)]
    fn advance_to(&mut self, time: Picos) {
        while self.now < time {
            self.dispatch();
            self.now = self.next.0.min(time);
            while self.next.0 == self.now {
                self.finish_next();
            }
        }
    }

    #[inline(always)]
    fn dispatch(&mut self) {
        self.scheduler.dispatch(
            self.now,
            #[inline(always)]
            |Dispatch { core, job, .. }| {
                let model = &mut self.cores[core];
                let start = model.free_at.max(self.now);
                let finish =
                    Picos(start.0.saturating_add(self.service[model.tier].time(job.size).0));
                self.overflowed |= finish >= END;
                model.free_at = finish;
                model.requests.push_back(Served { job, core, start, finish });
                self.finishes[core] = self.finishes[core].min(finish);
                self.next = earlier(self.next, (finish, core));
            },
        );
    }

    #[inline(always)]
    fn finish_next(&mut self) {
        let core = self.next.1;
        let model = &mut self.cores[core];
        model.unrecorded += 1;
        self.unrecorded.push(core);
        self.finishes[core] = model.requests.get(model.unrecorded).map_or(IDLE, |next| next.finish);
        self.next = self.finishes.iter().copied().zip(0..).fold((IDLE, 0), earlier);
        self.scheduler.finish(core);
        if self.unrecorded.len() == BATCH {
            self.record_finished();
        }
    }

    #[inline(never)]
    fn record_finished(&mut self) {
        for core in self.unrecorded.drain(..) {
            let model = &mut self.cores[core];
            model.unrecorded = 0;
            self.recorder.finish(model.requests.pop_front().expect("the core finished a request"));
        }
    }
}

#[inline(always)]
fn earlier(a: (Picos, usize), b: (Picos, usize)) -> (Picos, usize) {
    select_unpredictable(b.0 < a.0, b, a)
}
