use std::collections::VecDeque;

use flexmesh_trace::{Error, Workload};
use flexmesh_types::{Nanos, Request};

const PRELOADED_REQUESTS: usize = 8_000_000;
const PRELOADED_TIME: Nanos = Nanos(1_000_000_000);

/// A workload's requests one by one. The first are read before the clock starts, so that decoding
/// does not compete for a CPU in a short, fast replay.
pub struct Feed<'a> {
    workload: &'a mut Workload,
    ahead: VecDeque<Request>,
}

impl<'a> Feed<'a> {
    pub fn preloaded(workload: &'a mut Workload) -> Result<Self, Error> {
        let mut ahead = VecDeque::<Request>::new();
        while ahead.len() < PRELOADED_REQUESTS
            && ahead.back().is_none_or(|last| last.arrival < PRELOADED_TIME)
            && let Some(batch) = workload.next_batch()?
        {
            ahead.extend(batch);
        }
        Ok(Self { workload, ahead })
    }

    #[inline]
    pub fn peek(&mut self) -> Result<Option<Request>, Error> {
        if self.ahead.is_empty() {
            self.ahead.extend(self.workload.next_batch()?.unwrap_or_default());
        }
        Ok(self.ahead.front().copied())
    }

    #[inline]
    pub fn advance(&mut self) {
        self.ahead.pop_front();
    }
}
