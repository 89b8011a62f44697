//! What loom lacks, and primitives that are broken on purpose.

use std::{
    sync::{
        Arc,
        atomic::Ordering::{self, Acquire, Relaxed, Release},
    },
    task::{Wake, Waker},
};

use loom::sync::{Condvar, Mutex, atomic::AtomicBool};

/// As the standard library's, another thread may see it set late.
pub struct OnceLock<T>(AtomicBool, std::sync::OnceLock<T>);

impl<T> OnceLock<T> {
    pub fn new() -> Self {
        Self(AtomicBool::new(false), std::sync::OnceLock::new())
    }

    pub fn get_or_init(&self, make: impl FnOnce() -> T) {
        self.1.get_or_init(make);
        self.0.store(true, Release);
    }

    pub fn get(&self) -> Option<&T> {
        if self.0.load(Acquire) { self.1.get() } else { None }
    }
}

/// Something to sleep on that remembers a wake, as a bus and a task do.
#[derive(Default)]
pub struct Sleeper(Mutex<bool>, Condvar);

impl Sleeper {
    pub fn with_waker() -> (Arc<Self>, Waker) {
        let sleeper = Arc::<Self>::default();
        (sleeper.clone(), sleeper.into())
    }

    pub fn sleep(&self) {
        let mut is_woken = self.0.lock().unwrap();
        while !std::mem::take(&mut *is_woken) {
            is_woken = self.1.wait(is_woken).unwrap();
        }
    }
}

impl Wake for Sleeper {
    fn wake(self: Arc<Self>) {
        *self.0.lock().unwrap() = true;
        self.1.notify_one();
    }
}

pub type Unordered = Broken<true>;
pub type NeverRaised = Broken<false>;

/// Every access is relaxed, and a store takes effect only if `STORES`.
#[derive(Default)]
pub struct Broken<const STORES: bool>(AtomicBool);

impl<const STORES: bool> Broken<STORES> {
    pub fn new(value: bool) -> Self {
        Self(AtomicBool::new(value))
    }

    pub fn load(&self, _: Ordering) -> bool {
        self.0.load(Relaxed)
    }

    pub fn store(&self, value: bool, _: Ordering) {
        self.0.store(value && STORES, Relaxed);
    }

    pub fn swap(&self, value: bool, _: Ordering) -> bool {
        self.0.swap(value, Relaxed)
    }
}
