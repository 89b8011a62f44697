use std::{collections::VecDeque, hint::select_unpredictable};

use flexmesh_scheduler::{ConfigError, Core, Dispatch, Eligibility, Job, Policy, Scheduler};
use flexmesh_types::{Bytes, Nanos, Picos, Request};

use crate::{
    CoreSet, Events, Link, Metrics, Recorder, Served, Sink, Tenants, service::ServiceTable,
    shared::Shared,
};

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
    /// The request with this arrival time was fed after a later one.
    #[error("the request at {0} arrives before the one ahead of it")]
    Unordered(Nanos),
}

/// Runs the scheduler over modelled cores in virtual time. The same input gives the same result.
pub struct Simulator<'a, S = Recorder<()>> {
    scheduler: Scheduler<()>,
    /// Takes the scheduler's place where ciphers or tenants share the card.
    shared: Option<Box<Shared<'a>>>,
    sink: S,
    events: Events,
    backlog: usize,
    service: Vec<ServiceTable<'a>>,
    cores: Vec<ModelCore>,
    link: Option<&'a Link>,
    link_free_at: Picos,
    /// The same for the way back.
    return_free_at: Picos,
    /// How long a finish takes to reach the host once a card's scheduler knows of it.
    unseen: Picos,
    last_arrival: Picos,
    /// When each core next finishes; [`IDLE`] if it has no request.
    finishes: Vec<Picos>,
    /// The earliest of `finishes`, and its core.
    next: (Picos, usize),
    origin: Option<Nanos>,
    now: Picos,
    overflowed: bool,
}

const IDLE: Picos = Picos::MAX;
const END: Picos = Picos(IDLE.0 - 1);
const BATCH: usize = 2048;

#[derive(Default)]
struct ModelCore {
    kind: usize,
    /// The running request first.
    committed: VecDeque<Served>,
    free_at: Picos,
}

impl<'a> Simulator<'a> {
    /// A simulator in which up to `depth` requests may be committed to each core.
    pub fn new(cores: &CoreSet<'a>, policy: Policy, depth: usize) -> Result<Self, ConfigError> {
        let recorder = Recorder::new(cores.iter().count(), ());
        Self::with_sink(
            cores,
            policy,
            depth,
            recorder.grouped(cores.profile(), &Tenants::default()),
        )
    }
}

impl<'a, S: Sink> Simulator<'a, S> {
    /// As [`Simulator::new`], with the events going to `sink`.
    pub fn with_sink(
        cores: &CoreSet<'a>,
        policy: Policy,
        depth: usize,
        sink: S,
    ) -> Result<Self, ConfigError> {
        Self::for_tenants(cores, policy, depth, Tenants::default(), sink)
    }

    /// As [`Self::with_sink`], for `tenants`. If there are any, the host must
    /// [schedule](crate::Profile::schedule_on_host).
    pub fn for_tenants(
        cores: &CoreSet<'a>,
        policy: Policy,
        depth: usize,
        tenants: Tenants,
        sink: S,
    ) -> Result<Self, ConfigError> {
        let profile = cores.profile();
        let is_shared = profile.is_mix() || !tenants.0.is_empty();
        let link = profile.link.as_ref();
        let mut simulator = Self {
            scheduler: Scheduler::default(),
            shared: is_shared.then(|| Shared::new(profile, tenants).into()),
            sink,
            events: Events::default(),
            backlog: 0,
            service: profile.kinds.iter().map(ServiceTable::new).collect(),
            cores: Vec::new(),
            link,
            link_free_at: Picos(0),
            unseen: link.filter(|link| link.schedules).map_or(Picos(0), |link| link.outbound),
            last_arrival: Picos(0),
            return_free_at: Picos(0),
            finishes: Vec::new(),
            next: (IDLE, 0),
            origin: None,
            now: Picos(0),
            overflowed: false,
        };
        simulator.rearrange(policy, &cores.scheduled(depth))?;
        Ok(simulator)
    }

    /// Takes the next requests, in the order of their arrival. How they are cut into batches makes
    /// no difference.
    pub fn feed(&mut self, requests: &[Request]) -> Result<(), SimulationError> {
        if self.is_general() { self.take::<true>(requests) } else { self.take::<false>(requests) }
    }

    /// Without `GENERAL`, the code for a link and for sharing stays out of the loop.
    #[inline(never)]
    fn take<const GENERAL: bool>(&mut self, requests: &[Request]) -> Result<(), SimulationError> {
        let Some(first) = requests.first() else { return Ok(()) };
        let origin = *self.origin.get_or_insert(first.arrival);
        for &Request { arrival, size, flow } in requests {
            let time = since(origin, arrival)?;
            if arrival < origin || time < std::mem::replace(&mut self.last_arrival, time) {
                return Err(SimulationError::Unordered(arrival));
            }
            let mut seen = time;
            if GENERAL && let Some(link) = self.link.filter(|link| link.schedules) {
                seen = cross(link, &mut self.link_free_at, time, size).min(END);
            }
            self.advance_to::<GENERAL>(seen);
            match &mut self.shared {
                Some(shared) if GENERAL => shared.arrive(time, size, flow),
                _ => _ = self.scheduler.arrive(time, size, flow, ()),
            }
            self.events.arrivals.push(flow);
            if self.events.arrivals.len() == BATCH {
                self.flush();
            }
            if self.backlog > MAX_BACKLOG {
                return Err(SimulationError::Backlog(self.now));
            }
        }
        self.check_clock()
    }

    /// Lets the cores work off the backlog, and sums up.
    pub fn finish(mut self) -> Result<Metrics, SimulationError> {
        self.catch_up(END);
        self.check_clock()?;
        self.flush();
        Ok(self.sink.into_metrics())
    }

    /// When `request` arrives by the model's clock, which the first one that it sees starts.
    pub(crate) fn time_of(&mut self, request: &Request) -> Result<Picos, SimulationError> {
        since(*self.origin.get_or_insert(request.arrival), request.arrival)
    }

    /// As [`Self::advance_to`].
    pub(crate) fn run_until(&mut self, time: Picos) -> Result<(), SimulationError> {
        self.overflowed |= time >= END;
        self.catch_up(time.min(END));
        self.check_clock()
    }

    /// As [`Scheduler::rearrange`]. A slot may change its kind only while it holds no request.
    pub(crate) fn rearrange(
        &mut self,
        policy: Policy,
        slots: &[Option<Core>],
    ) -> Result<(), ConfigError> {
        match &mut self.shared {
            Some(shared) => shared.rearrange(&policy, slots)?,
            None => self.scheduler.rearrange(aging_behind(self.link, policy), slots)?,
        }
        self.cores.resize_with(slots.len(), ModelCore::default);
        self.finishes.resize(slots.len(), IDLE);
        for (model, core) in self.cores.iter_mut().zip(slots) {
            model.kind = core.map_or(model.kind, |core| core.kind);
        }
        Ok(())
    }

    /// When all that is committed to `core` will have finished.
    pub(crate) fn done_at(&self, core: usize) -> Picos {
        let last = self.cores.get(core).and_then(|core| core.committed.back());
        last.map_or(self.now, |last| last.finish)
    }

    /// How many requests of one cipher wait for a core.
    pub(crate) fn waiting(&self, class: usize) -> usize {
        self.shared.as_ref().map_or(self.scheduler.waiting(), |shared| shared.waiting(class))
    }

    /// Whether any core has a request.
    pub(crate) fn is_busy(&self) -> bool {
        self.next.0 != IDLE
    }

    fn is_general(&self) -> bool {
        self.link.is_some() || self.shared.is_some()
    }

    fn catch_up(&mut self, time: Picos) {
        if self.is_general() {
            self.advance_to::<true>(time)
        } else {
            self.advance_to::<false>(time)
        }
    }

    fn check_clock(&self) -> Result<(), SimulationError> {
        if self.overflowed { Err(SimulationError::ClockOverflow) } else { Ok(()) }
    }

    /// Runs up to and through the finishes at `time`. The cores choose only when time moves on
    /// again, so that they see every arrival of that instant.
    #[inline(always)]
    fn advance_to<const GENERAL: bool>(&mut self, time: Picos) {
        while self.now < time {
            self.dispatch::<GENERAL>();
            self.now = self.next.0.min(time);
            while self.next.0 == self.now {
                self.finish_next::<GENERAL>();
            }
        }
    }

    #[inline(always)]
    fn dispatch<const GENERAL: bool>(&mut self) {
        let now = self.now;
        let mut start = {
            #[inline(always)]
            |core: usize, job: Job| {
                let (mut on_card, mut outbound) = (self.now, Picos(0));
                if GENERAL && let Some(link) = self.link {
                    outbound = link.outbound;
                    if !link.schedules {
                        on_card = cross(link, &mut self.link_free_at, self.now, job.size);
                    }
                }
                let model = &mut self.cores[core];
                let start = model.free_at.max(on_card);
                model.free_at = after(start, self.service[model.kind].time(job.size));
                if GENERAL
                    && let Some(link) = self.link
                    && let Some(lead) = link.lead.filter(|_| link.schedules)
                {
                    self.return_free_at =
                        after(self.return_free_at.max(start), link.transfer_time(job.size));
                    model.free_at = model.free_at.max(self.return_free_at.max(lead) - lead);
                }
                let finish = after(model.free_at, outbound);
                self.overflowed |= finish >= END;
                let finish = finish - self.unseen;
                model.committed.push_back(Served { job, core, start, finish });
                self.finishes[core] = self.finishes[core].min(finish);
                self.next = earlier(self.next, (finish, core));
            }
        };
        match &mut self.shared {
            Some(shared) if GENERAL => shared.dispatch(now, &mut start),
            _ => self.scheduler.dispatch(
                now,
                #[inline(always)]
                |Dispatch { core, job, .. }| start(core, job),
            ),
        }
    }

    #[inline(always)]
    fn finish_next<const GENERAL: bool>(&mut self) {
        let core = self.next.1;
        let committed = &mut self.cores[core].committed;
        let served = committed.pop_front().expect("a core with a finish time is busy");
        self.events.finishes.push(Served { finish: served.finish + self.unseen, ..served });
        self.finishes[core] = committed.front().map_or(IDLE, |next| next.finish);
        self.next = self.finishes.iter().copied().zip(0..).fold((IDLE, 0), earlier);
        match &mut self.shared {
            Some(shared) if GENERAL => shared.finish(core, served.job.flow),
            _ => self.scheduler.finish(core),
        }
        if self.events.finishes.len() == BATCH {
            self.flush();
        }
    }

    #[cold]
    fn flush(&mut self) {
        self.events.outbound = self.link.map_or(Picos(0), |link| link.outbound);
        self.backlog = self.sink.take(&mut self.events);
    }
}

#[inline(always)]
fn since(origin: Nanos, arrival: Nanos) -> Result<Picos, SimulationError> {
    let time = Nanos(arrival.0.saturating_sub(origin.0)).to_picos();
    time.filter(|&time| time < END).ok_or(SimulationError::ClockOverflow)
}

/// When a request that is sent `now` has reached the card.
#[inline(always)]
fn cross(link: &Link, free_at: &mut Picos, now: Picos, size: Bytes) -> Picos {
    *free_at = after(after(now, link.inbound).max(*free_at), link.transfer_time(size));
    *free_at
}

/// A card counts a request's age from when it gets there.
fn aging_behind(link: Option<&Link>, mut policy: Policy) -> Policy {
    if let Some(link) = link.filter(|link| link.schedules)
        && let Policy::Priority { eligibility: Eligibility::Age(age), .. } = &mut policy
    {
        *age = after(*age, link.inbound);
    }
    policy
}

#[inline(always)]
fn after(time: Picos, wait: Picos) -> Picos {
    Picos(time.0.saturating_add(wait.0))
}

#[inline(always)]
fn earlier(a: (Picos, usize), b: (Picos, usize)) -> (Picos, usize) {
    select_unpredictable(b.0 < a.0, b, a)
}
