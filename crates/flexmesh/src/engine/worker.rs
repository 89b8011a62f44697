//! A CPU core: one thread that serves batches.

use std::{
    io,
    sync::Arc,
    task::Waker,
    thread,
    time::{Duration, Instant},
};

use super::{Engine, cores::WorkerId};
pub(super) use crate::sync::Doorbell;
use crate::{Service, sync::Listener};

/// About what a sleep and a wake-up cost. Under load the next batch comes sooner.
pub(crate) const SPIN: Duration = Duration::from_micros(50);

pub(super) fn spawn(engine: Arc<Engine>, core: WorkerId) -> io::Result<Doorbell> {
    let listener = Listener::default();
    let (heard, alive) = (listener.clone(), engine.keep_alive());
    let name = core.map_or("flexmesh-spare".into(), |core| format!("flexmesh-{core}"));
    let thread = thread::Builder::new().name(name).spawn(move || {
        serve(&engine, core, &heard);
        tracing::debug!(core, "worker ended");
        drop(alive);
    })?;
    Ok(Doorbell::new(listener, thread.thread().clone()))
}

fn serve(engine: &Engine, core: WorkerId, listener: &Listener) {
    let (mut batch, mut wakers) = (Vec::new(), Vec::new());
    loop {
        if batch.is_empty() {
            let since = Instant::now();
            listener.wait(|| since.elapsed() < SPIN);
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
