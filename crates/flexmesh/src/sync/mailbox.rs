use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    task::Waker,
};

use super::AtomicBool;

/// Where results wait for their queue. It lives under the engine's lock.
pub(crate) struct Mailbox<T> {
    contents: T,
    flag: Flag,
    waker: Option<Waker>,
}

/// Whether a [`Mailbox`] has anything, to be read without the lock. The lock carries the data, so
/// the flag orders nothing, and may be late.
#[derive(Clone, Default)]
pub(crate) struct Flag(Arc<AtomicBool>);

impl Flag {
    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }
}

impl<T: Default> Mailbox<T> {
    pub fn new(flag: Flag) -> Self {
        Self { contents: T::default(), flag, waker: None }
    }

    /// Lets `add` put something in. Gives whom to wake once the lock is released.
    #[inline]
    pub fn deliver(&mut self, add: impl FnOnce(&mut T)) -> Option<Waker> {
        add(&mut self.contents);
        self.flag.0.store(true, Relaxed);
        self.waker.take()
    }

    /// Lets `take_all` empty it. If that says that it has nothing, the next delivery wakes `waker`.
    #[inline]
    pub fn collect(&mut self, take_all: impl FnOnce(&mut T) -> bool, waker: Option<&Waker>) {
        let has_any = take_all(&mut self.contents);
        self.flag.0.store(false, Relaxed);
        if !has_any && waker.is_some() {
            self.waker = waker.cloned();
        }
    }
}
