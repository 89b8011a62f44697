//! Submits each request when its time comes, and records what comes back.

use flexmesh::{Completion, Job, Order, Queue, Request, Runtime};
use flexmesh_model::{Events, Served, Sink};
use flexmesh_types::{Bytes, Nanos, Picos};
use slab::Slab;

use super::{feed::Feed, payloads::Payloads};
use crate::session::Session;

const BURST: usize = 128;
const IN_FLIGHT_PER_CORE: usize = 512;
/// The backlog of a tenant or a cipher has to wait in the runtime, or it would hold up the others here.
const IN_FLIGHT_IF_SHARED: usize = 1 << 18;
const RECORDED_AT_ONCE: usize = 2048;
const BYTES_IN_FLIGHT: Bytes = Bytes(256 << 20);
/// A request that is submitted this long after its time is late.
const LATE: Picos = Picos(100_000_000);

/// How the sending went.
#[derive(Default)]
pub struct Pace {
    /// The runtime's time at the first arrival.
    pub origin: Nanos,
    pub failed: u64,
    pub late: u64,
    pub longest_lag: Picos,
    /// How long the sender did anything but wait.
    pub busy: Picos,
}

pub struct Sender<'a, S> {
    session: &'a mut Session,
    runtime: Runtime,
    /// Whether it counts as core 0, before the workers.
    is_core: bool,
    /// Whether it sleeps while it can only wait, which leaves its CPU to a card's driver.
    has_card: bool,
    payloads: &'a mut Payloads,
    sink: &'a mut S,
    queue: Queue,
    burst: Vec<Request>,
    done: Vec<Completion>,
    events: Events,
    /// By token.
    in_flight: Slab<Job>,
    bytes_in_flight: Bytes,
    sent: u64,
    pace: Pace,
}

impl<'a, S: Sink> Sender<'a, S> {
    pub fn new(
        session: &'a mut Session,
        is_core: bool,
        payloads: &'a mut Payloads,
        sink: &'a mut S,
    ) -> Self {
        let (runtime, stats) = (session.runtime.clone(), session.runtime.stats());
        let usual = IN_FLIGHT_PER_CORE * stats.cores.len();
        let in_flight = if payloads.has_tenants_or_a_mix() { IN_FLIGHT_IF_SHARED } else { usual };
        Self {
            queue: runtime.queue(in_flight, Order::Any),
            has_card: stats.card.is_some(),
            session,
            runtime,
            is_core,
            payloads,
            sink,
            burst: Vec::new(),
            done: Vec::new(),
            events: Events::default(),
            in_flight: Slab::new(),
            bytes_in_flight: Bytes(0),
            sent: 0,
            pace: Pace::default(),
        }
    }

    /// Stops at once if the card fails.
    pub fn send(mut self, mut feed: Feed) -> anyhow::Result<Pace> {
        self.pace.origin = self.runtime.now();
        loop {
            let now = self.since_origin(self.runtime.now());
            if self.submit_due(&mut feed, now)? + self.collect()? > 0 {
                self.pace.busy += self.since_origin(self.runtime.now()) - now;
                continue;
            }
            match feed.peek()?.filter(|_| self.has_room()) {
                Some(next) => self.session.pass_time(&self.queue, self.pace.origin + next.arrival),
                None if self.queue.outstanding() == 0 => break,
                None if self.has_card => self.session.wait(&mut self.queue, &mut self.done),
                None => std::thread::yield_now(),
            }
        }
        self.sink.take(&mut self.events);
        Ok(self.pace)
    }

    #[inline]
    fn has_room(&self) -> bool {
        self.burst.len() < BURST.min(self.queue.room()) && self.bytes_in_flight < BYTES_IN_FLIGHT
    }

    fn submit_due(&mut self, feed: &mut Feed, now: Picos) -> anyhow::Result<usize> {
        while self.has_room()
            && let Some(next) = feed.peek()?.filter(|next| picos(next.arrival) <= now)
        {
            feed.advance();
            let job = Job {
                number: self.sent,
                arrival: picos(next.arrival),
                size: next.size,
                flow: next.flow,
            };
            self.sent += 1;
            self.bytes_in_flight += job.size;
            self.pace.late += u64::from(now - job.arrival > LATE);
            self.pace.longest_lag = self.pace.longest_lag.max(now - job.arrival);
            self.events.arrivals.push(job.flow);
            self.burst
                .push(self.payloads.request(&job).with_token(self.in_flight.insert(job) as u64));
        }
        Ok(self.queue.submit(&mut self.burst))
    }

    fn collect(&mut self) -> anyhow::Result<usize> {
        self.queue.poll(&mut self.done);
        let count = self.done.len();
        if count == 0 {
            return Ok(0);
        }
        let mut done = std::mem::take(&mut self.done);
        for Completion { token, result, service, .. } in done.drain(..) {
            let job = self.in_flight.remove(token as usize);
            self.bytes_in_flight -= job.size;
            match result {
                Ok(sealed) => self.payloads.take_back(&job, sealed),
                Err(_) => {
                    self.session.check_card()?;
                    self.pace.failed += 1;
                }
            }
            let core =
                service.core.map_or(0, |worker| usize::from(worker) + usize::from(self.is_core));
            let (start, finish) =
                (self.since_origin(service.start), self.since_origin(service.finish));
            self.events.finishes.push(Served { job, core, start, finish });
        }
        self.done = done;
        if self.events.finishes.len() >= RECORDED_AT_ONCE {
            self.sink.take(&mut self.events);
        }
        Ok(count)
    }

    #[inline]
    fn since_origin(&self, time: Nanos) -> Picos {
        picos(time - self.pace.origin)
    }
}

/// A real-time replay is far shorter than this clock.
#[inline]
fn picos(time: Nanos) -> Picos {
    Picos(time.0 * 1000)
}
