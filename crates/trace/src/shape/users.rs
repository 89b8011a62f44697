//! Overlays copies of a trace, as if many users sent it, each from another point of it.

use std::{num::NonZeroU32, sync::Arc};

use flexmesh_histogram::SizeCounter;
use flexmesh_types::{FlowId, Nanos, Request};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    Group, Notes, Pipeline, Requests, Stage,
    packed::{self, Packed, unpack},
    tournament::Tournament,
};
use crate::{Error, ShapingFault, Source, Survey, ahead::Supply, batch::BATCH_LENGTH, flow};

/// One copy of the trace, and where each user starts in it.
#[derive(Clone)]
pub struct Overlay {
    trace: Arc<Vec<Packed>>,
    period: Nanos,
    users: Vec<User>,
}

/// A cursor that goes once round the trace.
#[derive(Clone, Copy)]
struct User {
    /// Counts on into a second lap of the trace.
    position: usize,
    end: usize,
    offset: Nanos,
    /// Makes the flows this user's own.
    flow_mask: u64,
}

impl Overlay {
    /// Reads all of `earlier` into memory.
    pub fn load(
        source: &Source,
        earlier: Pipeline,
        users: NonZeroU32,
        seed: u64,
        notes: &mut Notes,
    ) -> Result<Self, Error> {
        let trace = packed::load(source, earlier, notes)?;
        Self::new(trace, users, seed).ok_or_else(|| ShapingFault::TooLongToCopy.of(source))
    }

    /// `None` if two laps of the trace overflow the clock.
    fn new(trace: Vec<Packed>, users: NonZeroU32, seed: u64) -> Option<Self> {
        let span = trace.last().map_or(0, |last| unpack(last).0.arrival.0);
        let mean_gap = span / (trace.len().max(2) as u64 - 1);
        let period =
            span.checked_add(mean_gap).filter(|period| period.checked_add(span).is_some())?;
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let users = (0..users.get()).map(|user| {
            let offset = Nanos(random.random_range(0..=span));
            let position = trace.partition_point(|request| unpack(request).0.arrival < offset);
            User {
                position,
                end: position + trace.len(),
                offset,
                flow_mask: flow::hashed(&user.to_le_bytes(), 0).0,
            }
        });
        Some(Self { users: users.collect(), period: Nanos(period), trace: Arc::new(trace) })
    }

    /// How many requests all users send.
    pub fn requests(&self) -> u64 {
        self.trace.len() as u64 * self.users.len() as u64
    }

    /// Surveys all of the overlay without merging it.
    pub fn survey(&self) -> Survey {
        let mut once = SizeCounter::default();
        self.trace.iter().for_each(|request| once.add(unpack(request).0.size));
        let users = self.users.len() as u64;
        let sizes = once.sizes().iter().map(|&(size, count)| (size, count * users)).collect();
        let first = self.users.iter().filter_map(|user| self.next_time(user)).min();
        let at_last_request = |user: &User| User { position: user.end.saturating_sub(1), ..*user };
        let last =
            self.users.iter().filter_map(|user| self.next_time(&at_last_request(user))).max();
        Survey { sizes, span: last.unwrap_or_default() - first.unwrap_or_default() }
    }

    /// A stage that gives the requests of all users.
    pub fn merge(&self) -> Pipeline {
        let order = Tournament::new(self.users.iter().map(|user| self.next_time(user)));
        let origin = order.earliest().map_or(Nanos(0), |(time, _)| time);
        Box::new(Merge { overlay: self.clone(), order, origin })
    }

    #[inline]
    fn next_time(&self, user: &User) -> Option<Nanos> {
        (user.position < user.end).then(|| self.request_at(user.position).0.arrival - user.offset)
    }

    #[inline]
    fn request_at(&self, position: usize) -> (Request, Group) {
        let (index, lap_start) = match position.checked_sub(self.trace.len()) {
            Some(index) => (index, self.period),
            None => (position, Nanos(0)),
        };
        let (request, group) = unpack(&self.trace[index]);
        (Request { arrival: lap_start + request.arrival, ..request }, group)
    }
}

struct Merge {
    overlay: Overlay,
    order: Tournament,
    origin: Nanos,
}

impl Stage for Merge {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        while requests.list.len() < BATCH_LENGTH {
            let Some((time, number)) = self.order.earliest() else {
                return Ok(Supply::Ended);
            };
            let mut user = self.overlay.users[number];
            let (Request { size, flow, .. }, group) = self.overlay.request_at(user.position);
            let flow = FlowId(flow.0 ^ user.flow_mask);
            requests.push(Request { arrival: time - self.origin, size, flow }, group);
            user.position += 1;
            self.overlay.users[number].position = user.position;
            self.order.set(number, self.overlay.next_time(&user));
        }
        Ok(Supply::More)
    }
}
