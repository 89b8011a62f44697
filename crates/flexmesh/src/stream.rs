//! Keeps many messages of a stream in flight, and yields them in their order.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_core::Stream;

use crate::{Buffer, Completion, Error, Order, Queue, Request, Runtime};

const IN_FLIGHT: usize = 512;
const BURST: usize = 64;

pub(crate) struct Pipelined<S, F> {
    /// Gone once it has ended.
    input: Option<Pin<Box<S>>>,
    request_of: F,
    queue: Queue,
    burst: Vec<Request>,
    /// The next to yield is last.
    ready: Vec<Completion>,
}

impl<S: Stream, F: FnMut(S::Item) -> Request> Pipelined<S, F> {
    /// All the requests must be of one flow.
    pub fn new(runtime: &Runtime, input: S, request_of: F) -> Self {
        let queue = runtime.queue(IN_FLIGHT, Order::PerFlow);
        Self {
            input: Some(Box::pin(input)),
            request_of,
            queue,
            burst: Vec::new(),
            ready: Vec::new(),
        }
    }

    fn top_up(&mut self, context: &mut Context) {
        while self.burst.len() < self.queue.room()
            && let Some(input) = &mut self.input
            && let Poll::Ready(item) = input.as_mut().poll_next(context)
        {
            match item {
                Some(item) => self.burst.push((self.request_of)(item)),
                None => self.input = None,
            }
            if self.burst.len() == BURST {
                self.queue.submit(&mut self.burst);
            }
        }
        self.queue.submit(&mut self.burst);
    }
}

impl<S: Stream, F: FnMut(S::Item) -> Request + Unpin> Stream for Pipelined<S, F> {
    type Item = Result<Buffer, Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if this.ready.is_empty() {
            this.top_up(context);
            if this.queue.poll_wait(context, &mut this.ready).is_ready() && !this.ready.is_empty() {
                this.ready.reverse();
                // The cores work on while the caller takes these.
                this.top_up(context);
            }
        }
        match this.ready.pop() {
            Some(completion) => Poll::Ready(Some(completion.result)),
            None if this.input.is_none() && this.queue.outstanding() == 0 => Poll::Ready(None),
            None => Poll::Pending,
        }
    }
}
