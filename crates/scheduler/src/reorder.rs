use std::{hash::BuildHasher, hint::select_unpredictable, iter};

use flexmesh_types::FlowId;
use foldhash::quality::RandomState;
use slab::Slab;

use crate::fifo::Fifo;

/// Holds each finished request until all earlier ones of its flow have finished.
///
/// Memory follows the requests since the oldest unreleased one, not all the flows ever seen.
pub struct ReorderBuffer<T> {
    /// One link for each request from number `first` to a little past the newest that has finished.
    links: Vec<Link>,
    first: u64,
    /// How many links at the front are known to be released.
    released: usize,
    /// The flows of the later requests. Linking them only when needed keeps `buckets` small however
    /// long the backlog.
    unlinked: Fifo<FlowId>,
    /// For each hash of a flow, 1 + the number of its last linked request. Chains run on through
    /// the links and end where those do, so nothing is ever removed.
    buckets: Vec<u64>,
    hasher: RandomState,
    held: Slab<(u64, T)>,
}

/// Distances count back from the request itself. 0, or one that leaves the links, means none.
#[derive(Clone, Copy)]
struct Link {
    flow: FlowId,
    previous_in_bucket: u32,
    previous_in_flow: u32,
    /// Where in `held` the next request of the flow waits for this one, or one of the marks.
    follower: u32,
}

const NO_FOLLOWER: u32 = u32::MAX;
const RELEASED: u32 = u32::MAX - 1;
const LINKED_AT_ONCE: usize = 128;

impl<T> Default for ReorderBuffer<T> {
    fn default() -> Self {
        Self {
            links: Vec::new(),
            first: 0,
            released: 0,
            unlinked: Fifo::default(),
            buckets: vec![0; 32 * LINKED_AT_ONCE],
            hasher: RandomState::default(),
            held: Slab::new(),
        }
    }
}

impl<T> ReorderBuffer<T> {
    /// Notes the next request, which belongs to `flow`. Requests are numbered from 0.
    #[inline]
    pub fn arrive(&mut self, flow: FlowId) {
        self.unlinked.push(flow);
    }

    /// Takes the result of request `number` and passes on, in order, all that this lets go.
    /// Each request must finish exactly once.
    ///
    /// # Panics
    /// If the request has not arrived, or [`Self::span`] passes 2^30.
    #[inline]
    pub fn finish(&mut self, number: u64, result: T, mut release: impl FnMut(T)) {
        while number - self.first >= self.links.len() as u64 {
            self.link_more();
        }
        let mut place = (number - self.first) as usize;
        let (exists, previous) = step_back(place, self.links[place].previous_in_flow);
        let previous = &mut self.links[previous];
        if exists & (previous.follower != RELEASED) {
            previous.follower = self.held.insert((number, result)) as u32;
            return;
        }
        release(result);
        loop {
            let follower = std::mem::replace(&mut self.links[place].follower, RELEASED);
            if follower == NO_FOLLOWER {
                break;
            }
            let (number, result) = self.held.remove(follower as usize);
            place = (number - self.first) as usize;
            release(result);
        }
    }

    /// How many requests have arrived since the oldest unreleased one, that one included.
    pub fn span(&mut self) -> usize {
        let links = self.links[self.released..].iter();
        self.released += links.take_while(|link| link.follower == RELEASED).count();
        self.links.len() - self.released + self.unlinked.len()
    }

    #[inline(never)]
    fn link_more(&mut self) {
        assert!(self.span() <= 1 << 30, "too many unreleased requests");
        assert!(self.unlinked.head().is_some(), "a request finished before it arrived");
        if self.released >= self.links.len() / 2 {
            self.links.drain(..self.released);
            self.first += std::mem::take(&mut self.released) as u64;
        }
        let mut start = self.links.len();
        let flows = iter::from_fn(|| self.unlinked.pop()).take(LINKED_AT_ONCE);
        let link =
            |flow| Link { flow, previous_in_bucket: 0, previous_in_flow: 0, follower: NO_FOLLOWER };
        self.links.extend(flows.map(link));
        if self.links.len() > self.buckets.len() {
            self.buckets = vec![0; 4 * self.buckets.len()];
            start = self.released;
        }
        for place in start..self.links.len() {
            self.chain(place);
        }
    }

    /// Puts the link at `place` at the head of its bucket, and finds the one before it in its flow.
    #[inline]
    fn chain(&mut self, place: usize) {
        let flow = self.links[place].flow;
        let bucket = self.hasher.hash_one(flow) as usize & (self.buckets.len() - 1);
        let mark = self.first + place as u64 + 1;
        let distance = mark - std::mem::replace(&mut self.buckets[bucket], mark);
        let distance = u32::try_from(distance).unwrap_or(0);
        let (mut exists, mut other) = step_back(place, distance);
        while exists & (self.links[other].flow != flow) {
            (exists, other) = step_back(other, self.links[other].previous_in_bucket);
        }
        self.links[place].previous_in_bucket = distance;
        self.links[place].previous_in_flow =
            select_unpredictable(exists, (place - other) as u32, 0);
    }
}

/// Whether a link lies `distance` before `place`, and its place, or else `place` itself.
/// Whether one does is a coin toss, which a branch would often lose.
#[inline]
fn step_back(place: usize, distance: u32) -> (bool, usize) {
    let exists = (distance as usize).wrapping_sub(1) < place;
    (exists, place - select_unpredictable(exists, distance as usize, 0))
}
