use std::collections::VecDeque;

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
    origin: Option<Nanos>,
    arrived: u64,
    now: Picos,
    overflowed: bool,
}

const IDLE: Picos = Picos::MAX;

struct ModelCore {
    tier: usize,
    committed: VecDeque<Served>,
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
        let idle = |tier| ModelCore { tier, committed: VecDeque::new(), free_at: Picos(0) };
        Ok(Self {
            scheduler: Scheduler::new(policy, &scheduled)?,
            recorder: Recorder::new(scheduled.len(), observer),
            service: cores.tiers().into_iter().map(|(_, kind)| ServiceTable::new(kind)).collect(),
            cores: scheduled.iter().map(|core| idle(core.kind)).collect(),
            finishes: vec![IDLE; scheduled.len()],
            origin: None,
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
        for &Request { arrival, size, flow } in requests {
            let unordered = SimulationError::Unordered(self.arrived);
            let since_origin = Nanos(arrival.0.checked_sub(origin.0).ok_or(unordered.clone())?);
            let arrival = since_origin.to_picos().ok_or(SimulationError::ClockOverflow)?;
            if arrival > self.now {
                self.advance_to(arrival);
            } else if arrival < self.now {
                return Err(unordered);
            }
            if self.recorder.backlog() >= MAX_BACKLOG {
                return Err(SimulationError::Backlog(arrival));
            }
            self.recorder.arrive(arrival, size, flow);
            self.arrived = self.scheduler.arrive(arrival, size, flow, ()) + 1;
        }
        self.check_clock()
    }

    /// Lets the cores work off the backlog, and sums up.
    pub fn finish(mut self) -> Result<Metrics, SimulationError> {
        self.advance_to(IDLE - Picos(1));
        self.check_clock()?;
        Ok(self.recorder.metrics())
    }

    fn check_clock(&self) -> Result<(), SimulationError> {
        if self.overflowed { Err(SimulationError::ClockOverflow) } else { Ok(()) }
    }

    /// Runs up to and through the finishes at `time`. The cores choose only when time moves on
    /// again, so that they see every arrival of that instant.
    fn advance_to(&mut self, time: Picos) {
        while self.now < time {
            self.dispatch();
            let next = self.finishes.iter().copied().fold(IDLE, Picos::min);
            self.now = next.min(time);
            if next <= time {
                self.finish_due();
            }
        }
    }

    #[inline]
    fn dispatch(&mut self) {
        self.scheduler.dispatch(self.now, |Dispatch { core, job, .. }| {
            let model = &mut self.cores[core];
            let start = model.free_at.max(self.now);
            let finish = Picos(start.0.saturating_add(self.service[model.tier].time(job.size).0));
            self.overflowed |= finish >= IDLE - Picos(1);
            model.free_at = finish;
            model.committed.push_back(Served { job, core, start, finish });
            self.finishes[core] = self.finishes[core].min(finish);
        });
    }

    #[inline]
    fn finish_due(&mut self) {
        for (core, finish) in self.finishes.iter_mut().enumerate() {
            while *finish == self.now {
                let committed = &mut self.cores[core].committed;
                let served = committed.pop_front().expect("a core with a finish time is busy");
                *finish = committed.front().map_or(IDLE, |next| next.finish);
                self.scheduler.finish(core);
                self.recorder.finish(served);
            }
        }
    }
}
