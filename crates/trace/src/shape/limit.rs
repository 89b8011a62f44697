//! Keeps the first requests.

use super::{Pipeline, Requests, Stage};
use crate::{Error, ahead::Supply};

pub struct Limit {
    pub earlier: Pipeline,
    pub remaining: u64,
}

impl Stage for Limit {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.earlier.fill(requests);
        let kept = self.remaining.min(requests.list.len() as u64);
        requests.list.truncate(kept as usize);
        requests.groups.truncate(kept as usize);
        self.remaining -= kept;
        if self.remaining == 0 { Ok(Supply::Ended) } else { supply }
    }
}
