//! How far the reading has come.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A walk over the trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Pass {
    /// Reading the trace into memory, to copy it for users.
    Loading,
    /// Measuring the trace before any of it is handed out.
    Surveying,
    /// Handing out requests or records.
    #[default]
    Streaming,
}

/// A handle that any thread can poll. Clones show the same state.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    pass: Pass,
    fraction: Option<f64>,
}

impl Progress {
    /// A handle at the start.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pass under way.
    pub fn pass(&self) -> Pass {
        self.state().pass
    }

    /// How much of the pass is done, from 0 to 1, or `None` if its length is unknown.
    pub fn fraction(&self) -> Option<f64> {
        self.state().fraction
    }

    pub(crate) fn begin(&self, pass: Pass) {
        *self.state() = State { pass, fraction: None };
    }

    pub(crate) fn reach(&self, done: u64, total: u64) {
        self.state().fraction = Some((done as f64 / total as f64).min(1.0));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
