//! Fills buffers on another thread, a few ahead of their consumer.

use std::{
    mem, panic,
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
};

/// Enough to ride out a consumer that stops to grow a table, and few enough to stay in the cache.
const BUFFERS_AHEAD: usize = 16;

/// Whether a producer has more after what it just gave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supply {
    More,
    Ended,
}

/// The consumer's end. Dropping it stops the producer without waiting, as that may be blocked on a pipe.
pub struct Ahead<T, E> {
    current: T,
    status: Result<Supply, E>,
    filled: Receiver<(T, Result<Supply, E>)>,
    spent: Sender<T>,
    producer: Option<JoinHandle<()>>,
}

impl<T: Default + Send + 'static, E: Clone + Send + 'static> Ahead<T, E> {
    /// Calls `refill` on new or spent buffers until it ends or fails.
    pub fn spawn(mut refill: impl FnMut(&mut T) -> Result<Supply, E> + Send + 'static) -> Self {
        let (deliver, filled) = mpsc::sync_channel(BUFFERS_AHEAD);
        let (spent, recycled) = mpsc::channel();
        let producer = thread::spawn(move || {
            loop {
                let mut buffer = recycled.try_recv().unwrap_or_default();
                let status = refill(&mut buffer);
                let last = !matches!(status, Ok(Supply::More));
                if deliver.send((buffer, status)).is_err() || last {
                    return;
                }
            }
        });
        Self {
            current: T::default(),
            status: Ok(Supply::More),
            filled,
            spent,
            producer: Some(producer),
        }
    }

    /// Moves to the next buffer, if there is one.
    ///
    /// The buffer that a failure left partly filled comes first. The error then comes on every call.
    pub fn advance(&mut self) -> Result<bool, E> {
        if self.status.clone()? == Supply::Ended {
            return Ok(false);
        }
        let Ok((buffer, status)) = self.filled.recv() else {
            // Only a panic hangs up early, and it must not pass for the end of the trace.
            let panic = self.producer.take().and_then(|thread| thread.join().err());
            panic::resume_unwind(panic.unwrap_or_else(|| Box::new("the producer has panicked")));
        };
        self.status = status;
        // A producer that has finished needs no buffers back.
        let _ = self.spent.send(mem::replace(&mut self.current, buffer));
        Ok(true)
    }

    pub fn current(&self) -> &T {
        &self.current
    }

    pub fn current_mut(&mut self) -> &mut T {
        &mut self.current
    }
}
