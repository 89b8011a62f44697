//! Sleeps on an eventfd, in a tokio runtime that nothing else uses.

use std::{
    io,
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    sync::Arc,
    task::{Wake, Waker},
    thread,
    time::Duration,
};

use flexmesh_types::Nanos;
use rustix::event::EventfdFlags;
use tokio::{
    io::{Interest, unix::AsyncFd},
    runtime::{self, Handle, Runtime},
    sync::Notify,
};

use crate::Cause;

pub struct Interrupt {
    eventfd: AsyncFd<OwnedFd>,
    alarm: AsyncFd<OwnedFd>,
    bell: Arc<Bell>,
    /// Present until the drop.
    runtime: Option<Runtime>,
}

pub enum Woken {
    /// By the card, the waker or the clock.
    Normally,
    ByAlarm,
}

/// Ringing it makes no system call unless someone sleeps.
#[derive(Default)]
struct Bell(Notify);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

pub fn eventfd() -> Result<OwnedFd, Cause> {
    rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)
        .map_err(Cause::during("create an eventfd"))
}

impl Interrupt {
    /// Once `alarm` has been readable during a wait, the card counts as lost for good.
    pub fn new(alarm: OwnedFd) -> Result<Self, Cause> {
        Self::register(eventfd()?, alarm).map_err(Cause::during("await interrupts"))
    }

    fn register(eventfd: OwnedFd, alarm: OwnedFd) -> io::Result<Self> {
        let runtime = runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
        match (watch(&runtime, eventfd), watch(&runtime, alarm)) {
            (Ok(eventfd), Ok(alarm)) => {
                Ok(Self { eventfd, alarm, bell: Arc::default(), runtime: Some(runtime) })
            }
            (Err(error), _) | (_, Err(error)) => {
                runtime.shutdown_background();
                Err(error)
            }
        }
    }

    /// What the card is to signal.
    pub fn descriptor(&self) -> BorrowedFd<'_> {
        self.eventfd.as_fd()
    }

    pub fn waker(&self) -> Waker {
        self.bell.clone().into()
    }

    /// The clock that ends it ticks in milliseconds.
    pub fn wait(&self, at_most: Nanos) -> Woken {
        let runtime = self.runtime.as_ref().expect("only the drop takes the runtime");
        let block = || runtime.block_on(self.next(Duration::from_nanos(at_most.0)));
        if Handle::try_current().is_err() {
            return block();
        }
        // Tokio lets no thread drive two runtimes.
        thread::scope(|scope| scope.spawn(block).join().expect("waiting does not panic"))
    }

    async fn next(&self, at_most: Duration) -> Woken {
        tokio::select! {
            biased;
            _ = self.alarm.readable() => Woken::ByAlarm,
            Ok(mut signalled) = self.eventfd.readable() => {
                // Tokio waits for edges, and every signal is one, so the count need not be read.
                signalled.clear_ready();
                Woken::Normally
            }
            () = self.bell.0.notified() => Woken::Normally,
            () = tokio::time::sleep(at_most) => Woken::Normally,
        }
    }
}

#[allow(unsafe_code)]
fn watch(runtime: &Runtime, descriptor: OwnedFd) -> io::Result<AsyncFd<OwnedFd>> {
    let _inside = runtime.enter();
    // SAFETY: an `OwnedFd` stays open, and the same, for as long as it is owned.
    Ok(unsafe { AsyncFd::register_with_interest(descriptor, Interest::READABLE) }?)
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        // A plain drop panics inside another runtime.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}
