//! A CPU core: one thread that serves batches.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::Waker,
    thread::{self, Thread},
    time::{Duration, Instant},
};

use super::{Engine, cores::WorkerId};
use crate::Service;

/// About what a sleep and a wake-up cost. Under load the next batch comes sooner.
pub(crate) const SPIN: Duration = Duration::from_micros(50);

/// Tells a worker to look at the state again. The lock carries the data, so the flag orders nothing.
pub(crate) struct Doorbell {
    rung: Arc<AtomicBool>,
    thread: Thread,
}

impl Doorbell {
    pub fn ring(&self) {
        self.rung.store(true, Ordering::Relaxed);
        self.thread.unpark();
    }
}

pub(super) fn spawn(engine: Arc<Engine>, core: WorkerId) -> io::Result<Doorbell> {
    let rung = Arc::<AtomicBool>::default();
    let (heard, alive) = (rung.clone(), engine.keep_alive());
    let name = core.map_or("flexmesh-spare".into(), |core| format!("flexmesh-{core}"));
    let thread = thread::Builder::new().name(name).spawn(move || {
        serve(&engine, core, &heard);
        tracing::debug!(core, "worker ended");
        drop(alive);
    })?;
    Ok(Doorbell { rung, thread: thread.thread().clone() })
}

fn serve(engine: &Engine, core: WorkerId, rung: &AtomicBool) {
    let (mut batch, mut wakers) = (Vec::new(), Vec::new());
    loop {
        if batch.is_empty() {
            wait_for(rung);
            let mut state = engine.lock();
            if state.is_drained() {
                return;
            }
            state.cores.next_batch(core, &mut batch);
            continue;
        }
        let start = engine.now();
        engine.execute(&mut batch);
        tracing::trace!(core, requests = batch.len(), "batch served");
        let mut state = engine.lock();
        // Read under the lock, so that finishes reach a queue in the order of their times.
        let service = Service { core: core.map(|core| core as u16), start, finish: engine.now() };
        state.finish(core, &mut batch, service, &mut wakers);
        state.cores.next_batch(core, &mut batch);
        drop(state);
        wakers.drain(..).for_each(Waker::wake);
    }
}

fn wait_for(rung: &AtomicBool) {
    let since = Instant::now();
    while !(rung.load(Ordering::Relaxed) && rung.swap(false, Ordering::Relaxed)) {
        // Yielding, not spinning, in case the submitter needs this very CPU.
        if since.elapsed() < SPIN { thread::yield_now() } else { thread::park() }
    }
}
