use std::{
    future,
    task::{Context, Poll, ready},
};

use flexmesh_scheduler::ReorderBuffer;

use crate::{
    Completion, Request, Runtime,
    engine::{Finished, Inline, PortId},
    request::Stamp,
    sync::Flag,
};

/// The order in which a [`Queue`] gives back its completions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Each channel's, or other [flow's](Request::in_flow), in the order of submission.
    PerFlow,
    /// As they finish.
    Any,
}

/// Submits bursts of requests and collects their completions, from a plain loop or from a task.
///
/// A burst may mix channels, ciphers and directions. Once its vectors have grown, a queue neither
/// allocates nor copies a message. Dropping it withdraws or discards what is outstanding.
pub struct Queue {
    runtime: Runtime,
    port: PortId,
    /// Lets an idle `poll` stay off the runtime's lock.
    has_finished: Flag,
    /// Finished, and taken from the port or run inline.
    finished: Finished,
    /// Run inline, and older than all other outstanding requests.
    in_order: Finished,
    reorder: Option<ReorderBuffer<Completion>>,
    capacity: usize,
    outstanding: usize,
    /// How many requests have been stamped.
    numbered: u64,
}

impl Queue {
    pub(crate) fn new(runtime: Runtime, capacity: usize, order: Order) -> Self {
        let has_finished = Flag::default();
        let port = runtime.engine().lock().ports.open(has_finished.clone());
        Self {
            port,
            runtime,
            has_finished,
            finished: Finished::default(),
            in_order: Finished::default(),
            reorder: (order == Order::PerFlow).then(ReorderBuffer::default),
            capacity,
            outstanding: 0,
            numbered: 0,
        }
    }

    /// How many requests have been submitted and not yet collected.
    #[inline]
    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// How many more it would accept now.
    #[inline]
    pub fn room(&self) -> usize {
        self.capacity - self.outstanding
    }

    /// Accepts as many requests from the front of `burst` as there is room for, and returns how many.
    /// The rest stay in `burst`; collect completions to make room.
    pub fn submit(&mut self, burst: &mut Vec<Request>) -> usize {
        let count = burst.len().min(self.room());
        if count == 0 {
            return 0;
        }
        let engine = self.runtime.engine();
        let (now, accepted) = (engine.now(), &mut burst[..count]);
        let choice = engine.choose_inline(accepted);
        // With nothing else outstanding, a burst that runs here cannot get out of order.
        let is_in_order = choice == Inline::All && self.outstanding == self.in_order.len();
        if !is_in_order {
            for request in accepted.iter_mut() {
                request.particulars_mut().stamp =
                    Stamp { submitted: now, port: self.port, number: self.numbered };
                self.numbered += 1;
                self.reorder
                    .iter_mut()
                    .for_each(|reorder| reorder.arrive(request.particulars().flow));
            }
        }
        let mut light = count;
        if let Inline::Cheap(cheap) = choice {
            let heavy = burst.extract_if(..count, |request| !request.is_cheap(cheap));
            engine.lock().accept(heavy.inspect(|_| light -= 1), now);
        }
        if light > 0 {
            let (service, mut state) = engine.run_inline(&mut burst[..light], now);
            state.ports.collect(self.port, &mut self.finished, None);
            drop(state);
            let finished = if is_in_order { &mut self.in_order } else { &mut self.finished };
            if light == burst.len() {
                finished.push_all(burst, service);
            } else {
                finished.push(burst.drain(..light), service);
            }
        }
        self.outstanding += count;
        count
    }

    /// Appends the completions that are ready to `completions`, and returns how many. It never waits.
    pub fn poll(&mut self, completions: &mut Vec<Completion>) -> usize {
        if self.has_finished.is_raised() {
            self.runtime.engine().lock().ports.collect(self.port, &mut self.finished, None);
        }
        let before = completions.len();
        self.in_order.drain(|request, service| completions.push(request.complete(service)));
        match &mut self.reorder {
            None => {
                self.finished.drain(|request, service| completions.push(request.complete(service)))
            }
            Some(reorder) => self.finished.drain(|request, service| {
                let number = request.particulars().stamp.number;
                reorder.finish(number, request.complete(service), |next| completions.push(next));
            }),
        }
        self.outstanding -= completions.len() - before;
        completions.len() - before
    }

    /// As [`Self::poll`], but waits for at least one completion. It returns 0 only if nothing is
    /// outstanding. It is cancel-safe: dropping the future loses nothing.
    pub async fn wait(&mut self, completions: &mut Vec<Completion>) -> usize {
        future::poll_fn(|context| self.poll_wait(context, completions)).await
    }

    /// Submits all of `burst` and collects all that is outstanding, keeping this thread busy
    /// meanwhile. It is for programs without `async`.
    pub fn serve_blocking(&mut self, burst: &mut Vec<Request>, completions: &mut Vec<Completion>) {
        while !burst.is_empty() || self.outstanding > 0 {
            if self.submit(burst) + self.poll(completions) == 0 {
                std::thread::yield_now();
            }
        }
    }

    pub(crate) fn poll_wait(
        &mut self,
        context: &mut Context,
        completions: &mut Vec<Completion>,
    ) -> Poll<usize> {
        let budget = ready!(tokio::task::coop::poll_proceed(context));
        loop {
            let count = self.poll(completions);
            if count > 0 || self.outstanding == 0 {
                budget.made_progress();
                return Poll::Ready(count);
            }
            self.runtime.engine().lock().ports.collect(
                self.port,
                &mut self.finished,
                Some(context.waker()),
            );
            if self.finished.is_empty() {
                return Poll::Pending;
            }
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        let port = self.runtime.engine().lock().close_port(self.port);
        // Outside the lock, as it may hold the last reference to the caller's waker.
        drop(port);
    }
}
