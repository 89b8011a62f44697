use std::mem;

use crate::{Request, Service};

/// Finished requests, in runs that were served together.
#[derive(Default)]
pub(crate) struct Finished {
    requests: Vec<Request>,
    runs: Vec<(usize, Service)>,
}

impl Finished {
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    pub fn len(&self) -> usize {
        self.requests.len()
    }

    pub fn push(&mut self, run: impl ExactSizeIterator<Item = Request>, service: Service) {
        self.runs.push((run.len(), service));
        self.requests.extend(run);
    }

    /// As [`Self::push`], but trades vectors where that spares the copy.
    pub fn push_all(&mut self, run: &mut Vec<Request>, service: Service) {
        self.runs.push((run.len(), service));
        move_all(run, &mut self.requests);
    }

    pub fn append(&mut self, later: &mut Self) {
        move_all(&mut later.requests, &mut self.requests);
        move_all(&mut later.runs, &mut self.runs);
    }

    #[inline]
    pub fn drain(&mut self, mut take: impl FnMut(Request, Service)) {
        let mut requests = self.requests.drain(..);
        for (count, service) in self.runs.drain(..) {
            requests.by_ref().take(count).for_each(|request| take(request, service));
        }
    }
}

fn move_all<T>(from: &mut Vec<T>, to: &mut Vec<T>) {
    if to.is_empty() { mem::swap(from, to) } else { to.append(from) }
}
