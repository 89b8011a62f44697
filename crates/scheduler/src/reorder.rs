use std::collections::VecDeque;

use flexmesh_types::FlowId;
use foldhash::HashMap;
use slab::Slab;

/// Holds each finished request until all earlier ones of its flow have finished.
///
/// Memory follows the requests since the oldest unreleased one, not all the flows ever seen.
pub struct ReorderBuffer<T> {
    /// One link for each request from `oldest` on.
    links: VecDeque<Link>,
    oldest: u64,
    /// The last request of each flow. Released ones are swept only when the table is full, which
    /// spares every request a second look-up.
    latest: HashMap<FlowId, u64>,
    held: Slab<(u64, T)>,
}

#[derive(Clone, Copy)]
struct Link {
    /// How far back the previous request of the flow is; 0 if it is known to be released.
    previous: u32,
    /// Where in `held` the next request of the flow waits for this one, or one of the marks.
    follower: u32,
}

const NO_FOLLOWER: u32 = u32::MAX;
const RELEASED: u32 = u32::MAX - 1;

impl<T> Default for ReorderBuffer<T> {
    fn default() -> Self {
        Self {
            links: VecDeque::new(),
            oldest: 0,
            latest: HashMap::with_capacity_and_hasher(1024, Default::default()),
            held: Slab::new(),
        }
    }
}

impl<T> ReorderBuffer<T> {
    /// Notes the next request, which belongs to `flow`, and returns its number.
    ///
    /// # Panics
    /// If [`Self::span`] reaches 2^32 - 2.
    #[inline]
    pub fn arrive(&mut self, flow: FlowId) -> u64 {
        assert!(self.span() < RELEASED as usize, "too many unreleased requests");
        if self.latest.len() == self.latest.capacity() {
            self.sweep();
        }
        let number = self.oldest + self.links.len() as u64;
        let previous = self.latest.insert(flow, number).unwrap_or(number);
        let previous = if previous < self.oldest { 0 } else { (number - previous) as u32 };
        self.links.push_back(Link { previous, follower: NO_FOLLOWER });
        number
    }

    /// Takes the result of request `number` and passes on, in order, all that this lets go.
    ///
    /// Each request must finish exactly once.
    #[inline]
    pub fn finish(&mut self, number: u64, result: T, mut release: impl FnMut(T)) {
        let mut place = (number - self.oldest) as usize;
        let distance = self.links[place].previous as usize;
        // One comparison covers both 0, for none, and a request from before `oldest`.
        if distance.wrapping_sub(1) < place {
            let previous = &mut self.links[place - distance];
            if previous.follower != RELEASED {
                previous.follower = self.held.insert((number, result)) as u32;
                return;
            }
        }
        release(result);
        loop {
            let follower = std::mem::replace(&mut self.links[place].follower, RELEASED);
            if follower == NO_FOLLOWER {
                break;
            }
            let (number, result) = self.held.remove(follower as usize);
            place = (number - self.oldest) as usize;
            release(result);
        }
        while self.links.pop_front_if(|link| link.follower == RELEASED).is_some() {
            self.oldest += 1;
        }
    }

    /// How many requests have arrived since the oldest unreleased one, that one included.
    #[inline]
    pub fn span(&self) -> usize {
        self.links.len()
    }

    /// Forgets released flows, and leaves enough room that the cost per request is constant.
    #[cold]
    fn sweep(&mut self) {
        let live: Vec<_> = self.latest.drain().filter(|&(_, last)| last >= self.oldest).collect();
        self.latest.reserve(2 * live.len());
        self.latest.extend(live);
    }
}
