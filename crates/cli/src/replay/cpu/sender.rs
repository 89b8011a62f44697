//! Submits each request when its time comes, and records what comes back.

use std::{thread, time::Duration};

use flexmesh::{Completion, Job, Order, Queue, Request, Runtime};
use flexmesh_model::{Events, Served, Sink};
use flexmesh_trace::Error;
use flexmesh_types::{Bytes, Nanos, Picos};
use slab::Slab;

use super::{feed::Feed, payloads::Payloads};

const BURST: usize = 128;
const IN_FLIGHT_PER_CORE: usize = 512;
const RECORDED_AT_ONCE: usize = 2048;
const BYTES_IN_FLIGHT: Bytes = Bytes(256 << 20);
/// A request that is submitted this long after its time is late.
const LATE: Picos = Picos(100_000_000);
/// A sleep may overshoot by about this much, so the last of a pause is spent awake.
const OVERSLEEP: Picos = Picos(500_000_000);

/// How the sending went.
#[derive(Default)]
pub struct Pace {
    pub failed: u64,
    pub late: u64,
    pub longest_lag: Picos,
    /// How long the sender did anything but wait.
    pub busy: Picos,
}

pub struct Sender<'a, S> {
    runtime: &'a Runtime,
    /// Whether it counts as core 0, before the workers.
    is_core: bool,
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
    origin: Nanos,
    pace: Pace,
}

impl<'a, S: Sink> Sender<'a, S> {
    pub fn new(
        runtime: &'a Runtime,
        is_core: bool,
        payloads: &'a mut Payloads,
        sink: &'a mut S,
    ) -> Self {
        Self {
            queue: runtime.queue(IN_FLIGHT_PER_CORE * runtime.stats().cores.len(), Order::Any),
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
            origin: Nanos(0),
            pace: Pace::default(),
        }
    }

    pub fn send(mut self, mut feed: Feed) -> Result<Pace, Error> {
        self.origin = self.runtime.now();
        loop {
            let now = self.since_origin(self.runtime.now());
            if self.submit_due(&mut feed, now)? + self.collect() > 0 {
                self.pace.busy += self.since_origin(self.runtime.now()) - now;
                continue;
            }
            let pause =
                feed.peek()?.map(|next| picos(next.arrival).0.saturating_sub((now + OVERSLEEP).0));
            match (self.queue.outstanding(), pause) {
                (0, None) => break,
                (0, Some(pause @ 1..)) => thread::sleep(Duration::from_nanos(pause / 1000)),
                _ => thread::yield_now(),
            }
        }
        self.sink.take(&mut self.events);
        Ok(self.pace)
    }

    fn submit_due(&mut self, feed: &mut Feed, now: Picos) -> Result<usize, Error> {
        while self.burst.len() < BURST.min(self.queue.room())
            && self.bytes_in_flight < BYTES_IN_FLIGHT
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

    fn collect(&mut self) -> usize {
        let count = self.queue.poll(&mut self.done);
        if count == 0 {
            return 0;
        }
        let mut done = std::mem::take(&mut self.done);
        for Completion { token, result, service, .. } in done.drain(..) {
            let job = self.in_flight.remove(token as usize);
            self.bytes_in_flight -= job.size;
            match result {
                Ok(sealed) => self.payloads.take_back(&job, sealed),
                Err(_) => self.pace.failed += 1,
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
        count
    }

    #[inline]
    fn since_origin(&self, time: Nanos) -> Picos {
        picos(time - self.origin)
    }
}

/// A real-time replay is far shorter than this clock.
#[inline]
fn picos(time: Nanos) -> Picos {
    Picos(time.0 * 1000)
}
