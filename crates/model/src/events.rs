use std::{
    mem, panic,
    sync::mpsc::{self, Receiver, SyncSender},
    thread::{Scope, ScopedJoinHandle},
};

use flexmesh_scheduler::Job;
use flexmesh_types::{FlowId, Picos};

use crate::Metrics;

/// A request that a core has served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Served {
    /// The request.
    pub job: Job,
    /// The core's place in the list.
    pub core: usize,
    /// When the core began it.
    pub start: Picos,
    /// When the host saw it done.
    pub finish: Picos,
}

/// What a back end did over some time. In batches, the processor overlaps the recording of many.
#[derive(Debug, Default)]
pub struct Events {
    /// The flows of the next requests to arrive, which are numbered from 0.
    pub arrivals: Vec<FlowId>,
    /// The next requests to finish, in the order of their finishes.
    pub finishes: Vec<Served>,
    /// How long before its finish each of them left its core.
    pub outbound: Picos,
}

/// Turns events into metrics.
pub trait Sink {
    /// Takes all of `events`. Returns how many requests have arrived since the oldest unreleased
    /// one, as last known.
    fn take(&mut self, events: &mut Events) -> usize;

    /// Sums up, once every request has finished.
    fn into_metrics(self) -> Metrics;
}

/// Runs another [`Sink`] on a thread of its own.
pub struct SinkThread<'scope> {
    full: SyncSender<Events>,
    emptied: Receiver<(Events, usize)>,
    backlog: usize,
    thread: ScopedJoinHandle<'scope, Metrics>,
}

impl<'scope> SinkThread<'scope> {
    /// Starts the thread. It ends when this is dropped.
    pub fn spawn(scope: &'scope Scope<'scope, '_>, mut sink: impl Sink + Send + 'scope) -> Self {
        let (full, incoming) = mpsc::sync_channel(16);
        let (give_back, emptied) = mpsc::channel();
        let thread = scope.spawn(move || {
            for mut events in incoming {
                let backlog = sink.take(&mut events);
                // The other end needs no buffers once it has given up.
                let _ = give_back.send((events, backlog));
            }
            sink.into_metrics()
        });
        Self { full, emptied, backlog: 0, thread }
    }
}

impl Sink for SinkThread<'_> {
    fn take(&mut self, events: &mut Events) -> usize {
        let spare;
        (spare, self.backlog) =
            self.emptied.try_recv().unwrap_or((Events::default(), self.backlog));
        // This fails only after a panic, which `into_metrics` passes on.
        let _ = self.full.send(mem::replace(events, spare));
        self.backlog
    }

    fn into_metrics(self) -> Metrics {
        drop(self.full);
        self.thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic))
    }
}
