//! Drives the scheduler in real time. There is no scheduling thread: submitters and workers each
//! take one lock once a batch, tell the [`State`] what happened, and leave.

mod adapter;
mod admission;
mod arranging;
mod classes;
mod cores;
mod finished;
mod guarded;
mod ports;
mod state;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    hint,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Instant,
};

pub(crate) use finished::Finished;
use flexmesh_device::Bus;
use flexmesh_scheduler::{Policy, PolicyName};
use flexmesh_types::{Bytes, Nanos, Picos};
pub(crate) use ports::PortId;
use state::State;
use tokio::sync::watch;
pub(crate) use worker::SPIN;

pub(crate) use crate::request::run_ciphers;
use crate::{Cipher, Core, Error, Request, Scheduling, Service, SetupError, Stats};

/// Outlasts a usual turn under the lock, which is far shorter than a sleep and a wake-up.
const LOCK_SPINS: usize = 400;

#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub depth: Option<usize>,
    pub scheduling: Option<Scheduling>,
    pub capacity: usize,
    pub inline_limit: Picos,
    pub crossover: Bytes,
    pub cpu_fallback: bool,
    /// What a CPU does with a batch.
    pub execute: fn(&mut [Request]),
}

/// Which requests of a burst run on the caller's thread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Inline {
    All,
    /// Those that pass [`Request::is_cheap`], which may be none.
    Cheap(Cheap),
}

/// A request is cheap if it is within the limit and not worth handing over, or below the crossover.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Cheap {
    pub limit: Picos,
    pub crossover: Bytes,
}

pub(crate) struct Engine {
    pub settings: Settings,
    started: Instant,
    /// The time of a simulated card, which then is the only clock.
    simulated: Option<AtomicU64>,
    /// Whether cheap requests may skip a busy scheduler: under `match`, until it is closed.
    allows_bypass: AtomicBool,
    is_open: AtomicBool,
    /// Each thread holds a receiver until it ends.
    workers_alive: watch::Sender<()>,
    state: Mutex<State>,
}

impl Engine {
    /// An engine without cores, to be reconfigured. `ciphers` are those of a card.
    pub fn new(settings: Settings, ciphers: &[Cipher], simulated: Option<Nanos>) -> Self {
        let state = Mutex::new(State::new(settings, ciphers));
        Self {
            settings,
            started: Instant::now(),
            simulated: simulated.map(|now| now.0.into()),
            allows_bypass: false.into(),
            is_open: true.into(),
            workers_alive: watch::Sender::new(()),
            state,
        }
    }

    #[inline]
    pub fn now(&self) -> Nanos {
        Nanos(match &self.simulated {
            Some(now) => now.load(Ordering::Relaxed),
            None => self.started.elapsed().as_nanos() as u64,
        })
    }

    /// Follows the clock of a simulated card.
    #[inline]
    pub fn set_time(&self, bus: &dyn Bus) {
        if let Some((clock, now)) = self.simulated.as_ref().zip(bus.simulated_time()) {
            clock.store(now.0, Ordering::Relaxed);
        }
    }

    /// A shutdown waits until this is dropped.
    pub fn keep_alive(&self) -> watch::Receiver<()> {
        self.workers_alive.subscribe()
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        for _ in 0..LOCK_SPINS {
            match self.state.try_lock() {
                Ok(state) => return state,
                Err(_) => hint::spin_loop(),
            }
        }
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn choose_inline(&self, burst: &[Request]) -> Inline {
        let limit = self.settings.inline_limit;
        let bypass = if self.allows_bypass.load(Ordering::Relaxed) { limit } else { Picos(0) };
        let crossover =
            if self.is_open.load(Ordering::Relaxed) { self.settings.crossover } else { Bytes(0) };
        let cheap = Cheap { limit: bypass, crossover };
        let spend = |left: u64, request: &Request| left.checked_sub(request.particulars().work.0);
        let is_quicker_than_waking =
            || burst.iter().try_fold(limit.0, spend).is_some() && self.lock().is_idle();
        if burst.iter().all(|request| request.is_cheap(cheap)) || is_quicker_than_waking() {
            Inline::All
        } else {
            Inline::Cheap(cheap)
        }
    }

    /// Serves a batch on the caller's thread. The lock comes back with it, so that the caller can
    /// collect exactly what finished earlier.
    pub fn run_inline(
        &self,
        batch: &mut [Request],
        submitted: Nanos,
    ) -> (Service, MutexGuard<'_, State>) {
        self.execute(batch);
        let mut state = self.lock();
        let service = Service { core: None, start: submitted, finish: self.now() };
        state.record(batch, submitted, service);
        (service, state)
    }

    /// After a panic nothing is known of any buffer in the batch, so all of it fails.
    pub fn execute(&self, batch: &mut [Request]) {
        if panic::catch_unwind(AssertUnwindSafe(|| (self.settings.execute)(batch))).is_err() {
            tracing::error!(requests = batch.len(), "a worker panicked; its batch fails");
            batch.iter_mut().for_each(|request| request.refuse(Error::WorkerPanicked));
        }
    }

    pub fn reconfigure(self: &Arc<Self>, policy: Policy, cores: &[Core]) -> Result<(), SetupError> {
        let (name, policy) = (policy.name(), guarded::against_panics(policy));
        let spawn = |core| worker::spawn(self.clone(), core);
        let mut state = self.lock();
        state.reconfigure(policy, cores, spawn, self.now())?;
        self.allows_bypass.store(name == PolicyName::Match, Ordering::Relaxed);
        drop(state);
        tracing::info!(policy = %name, ?cores, "configured");
        Ok(())
    }

    pub fn stats(&self) -> Stats {
        self.lock().stats(self.now())
    }

    pub fn close(&self) {
        self.lock().close();
        self.allows_bypass.store(false, Ordering::Relaxed);
        self.is_open.store(false, Ordering::Relaxed);
        tracing::debug!("draining");
    }

    pub async fn workers_ended(&self) {
        self.workers_alive.closed().await;
    }
}
