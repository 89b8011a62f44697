//! Drives the scheduler in real time. There is no scheduling thread: submitters and workers each
//! take one lock once a batch, tell the [`State`] what happened, and leave.

mod guarded;
mod ports;
mod state;
mod task;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    hint,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use flexmesh_scheduler::Policy;
use flexmesh_types::{Bytes, Nanos};
pub(crate) use ports::PortId;
use state::State;
pub(crate) use task::Task;
use tokio::sync::watch;

use crate::{Builder, CoreKind, Error, Request, Service, SetupError, Stats};

/// The fixed cost of a request, as the bytes that take as long.
const REQUEST_OVERHEAD: usize = 256;
/// Outlasts a usual turn under the lock, which is far shorter than a sleep and a wake-up.
const LOCK_SPINS: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub depth: usize,
    pub capacity: usize,
    pub inline_limit: Bytes,
    /// What a core does with a batch.
    pub execute: fn(&mut [Task]),
}

pub(crate) fn run_ciphers(batch: &mut [Task]) {
    match batch {
        [only] => only.request.operation().into_iter().for_each(|operation| operation.run()),
        _ => flexmesh_cipher::run_all(batch.iter_mut().filter_map(|task| task.request.operation())),
    }
}

pub(crate) struct Engine {
    settings: Settings,
    started: Instant,
    /// Each worker holds a receiver until it ends.
    workers_alive: watch::Sender<()>,
    state: Apart<Mutex<State>>,
}

/// On cache lines of its own.
#[repr(align(128))]
struct Apart<T>(T);

impl Engine {
    /// An engine without cores, to be reconfigured.
    pub fn new(settings: Settings) -> Self {
        let state = Apart(Mutex::new(State::new(settings.capacity)));
        Self { settings, started: Instant::now(), workers_alive: watch::Sender::new(()), state }
    }

    #[inline]
    pub fn now(&self) -> Nanos {
        Nanos(self.started.elapsed().as_nanos() as u64)
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        for _ in 0..LOCK_SPINS {
            match self.state.0.try_lock() {
                Ok(state) => return state,
                Err(_) => hint::spin_loop(),
            }
        }
        self.state.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn should_run_inline<'a>(&self, burst: impl IntoIterator<Item = &'a Request>) -> bool {
        let spend = |left: u64, request: &Request| {
            left.checked_sub((request.work() + REQUEST_OVERHEAD) as u64)
        };
        burst.into_iter().try_fold(self.settings.inline_limit.0, spend).is_some()
            && self.lock().is_idle()
    }

    /// Serves a batch that has just been submitted on the caller's thread.
    pub fn run_inline(&self, batch: &mut [Task]) {
        self.execute(batch);
        let (finish, mut state) = (self.now(), self.lock());
        for task in batch {
            state.record(task, Service { core: None, start: task.submitted, finish });
        }
    }

    /// After a panic nothing is known of any buffer in the batch, so all of it fails.
    fn execute(&self, batch: &mut [Task]) {
        if panic::catch_unwind(AssertUnwindSafe(|| (self.settings.execute)(batch))).is_err() {
            tracing::error!(requests = batch.len(), "a worker panicked; its batch fails");
            batch.iter_mut().for_each(|task| task.request.refuse(Error::WorkerPanicked));
        }
    }

    pub fn reconfigure(
        self: &Arc<Self>,
        policy: Policy,
        cores: &[CoreKind],
    ) -> Result<(), SetupError> {
        if cores.len() > Builder::MAX_CORES {
            return Err(SetupError::TooManyCores);
        }
        let (name, policy) = (policy.name(), guarded::against_panics(policy));
        let spawn = |core| worker::spawn(self.clone(), core);
        self.lock().reconfigure(policy, cores, self.settings.depth, spawn, self.now())?;
        tracing::info!(policy = %name, ?cores, "configured");
        Ok(())
    }

    pub fn stats(&self) -> Stats {
        self.lock().stats(self.now())
    }

    pub fn close(&self) {
        self.lock().close();
        tracing::debug!("draining");
    }

    pub async fn workers_ended(&self) {
        self.workers_alive.closed().await;
    }
}
