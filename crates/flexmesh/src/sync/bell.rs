use std::{
    sync::{
        Arc,
        atomic::Ordering::{AcqRel, Relaxed},
    },
    task::Waker,
};

use super::{AtomicBool, OnceLock, thread};

/// Tells the card's thread to look at the engine. It makes a system call only if that thread sleeps.
///
/// It is rung and silenced under the engine's lock, which carries the data.
pub(crate) struct Bell {
    rung: AtomicBool,
    /// Only ever swapped, so that of a ring and a sleep, the later sees all that the earlier did.
    awaits_interrupt: AtomicBool,
    bus: Waker,
    thread: OnceLock<thread::Thread>,
}

impl Bell {
    pub fn new(bus: Waker) -> Arc<Self> {
        Arc::new(Self {
            rung: AtomicBool::new(true),
            awaits_interrupt: AtomicBool::new(false),
            bus,
            thread: OnceLock::new(),
        })
    }

    /// Makes this the thread that a ring unparks.
    pub fn answer_here(&self) {
        self.thread.get_or_init(thread::current);
        // That sends it to the engine's lock, which orders the above before every later ring.
        self.ring();
    }

    pub fn ring(&self) {
        self.rung.store(true, Relaxed);
        if self.awaits_interrupt.swap(false, AcqRel) {
            self.bus.wake_by_ref();
        }
        self.thread.get().into_iter().for_each(thread::Thread::unpark);
    }

    #[inline]
    pub fn is_rung(&self) -> bool {
        self.rung.load(Relaxed)
    }

    pub fn silence(&self) {
        self.rung.store(false, Relaxed);
    }

    /// Calls `wait_on_bus` unless the bell has rung. A ring from then on wakes the bus.
    pub fn sleep_on_bus(&self, wait_on_bus: impl FnOnce()) {
        self.awaits_interrupt.swap(true, AcqRel);
        if !self.is_rung() {
            wait_on_bus();
        }
        self.awaits_interrupt.swap(false, AcqRel);
    }
}
