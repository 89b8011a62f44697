use std::sync::{Arc, atomic::Ordering::Relaxed};

use super::{AtomicBool, thread};

/// Tells a worker to look at the state again. The lock carries the data, so the flag orders nothing.
pub(crate) struct Doorbell {
    rung: Arc<AtomicBool>,
    thread: thread::Thread,
}

/// The worker's end of a [`Doorbell`].
#[derive(Clone, Default)]
pub(crate) struct Listener(Arc<AtomicBool>);

impl Doorbell {
    /// `thread` is the one that waits on a clone of `listener`.
    pub fn new(listener: Listener, thread: thread::Thread) -> Self {
        Self { rung: listener.0, thread }
    }

    pub fn ring(&self) {
        self.rung.store(true, Relaxed);
        self.thread.unpark();
    }
}

impl Listener {
    /// Returns once the bell has rung since the last return. It sleeps unless `stays_awake`.
    pub fn wait(&self, mut stays_awake: impl FnMut() -> bool) {
        while !(self.0.load(Relaxed) && self.0.swap(false, Relaxed)) {
            // Yielding, not spinning, in case the submitter needs this very CPU.
            if stays_awake() { thread::yield_now() } else { thread::park() }
        }
    }
}
