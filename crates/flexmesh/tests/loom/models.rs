//! Each model uses a protocol as the runtime does, with a count in place of the requests.

macro_rules! models {
    () => {
        use std::{mem::take, sync::Arc};

        use loom::sync::Mutex;

        use crate::primitives::Sleeper;

        const REQUESTS: usize = 2;

        /// As `engine/worker.rs`. It stays awake for one turn.
        pub fn worker() {
            loom::model(|| {
                let (waiting, listener) = (Arc::new(Mutex::new(0)), doorbell::Listener::default());
                let doorbell = doorbell::Doorbell::new(listener.clone(), thread::current());
                let state = waiting.clone();
                thread::spawn(move || {
                    for _ in 0..REQUESTS {
                        let mut waiting = state.lock().unwrap();
                        *waiting += 1;
                        doorbell.ring();
                    }
                });
                let (mut served, mut is_awake) = (0, true);
                while served < REQUESTS {
                    listener.wait(|| take(&mut is_awake));
                    served += take(&mut *waiting.lock().unwrap());
                }
            });
        }

        /// As `card/thread.rs` and `card/end.rs`, which rings only for the first in the inbox.
        pub fn card_thread(sleeps_on_bus: bool) {
            loom::model(move || {
                let (bus, waker) = Sleeper::with_waker();
                let (inbox, bell) = (Arc::new(Mutex::new(0)), bell::Bell::new(waker));
                let (state, ringer) = (inbox.clone(), bell.clone());
                thread::spawn(move || {
                    for _ in 0..REQUESTS {
                        let mut inbox = state.lock().unwrap();
                        if *inbox == 0 {
                            ringer.ring();
                        }
                        *inbox += 1;
                    }
                });
                // In loom an unpark ends any sleep, which would hide a bus that nobody wakes.
                if !sleeps_on_bus {
                    bell.answer_here();
                }
                let mut served = 0;
                while served < REQUESTS {
                    if bell.is_rung() {
                        let mut inbox = inbox.lock().unwrap();
                        served += take(&mut *inbox);
                        bell.silence();
                    } else if sleeps_on_bus {
                        bell.sleep_on_bus(|| bus.sleep());
                    } else {
                        thread::park();
                    }
                }
            });
        }

        /// As `Queue::poll`, and if it `sleeps`, as `Queue::wait`.
        pub fn queue(sleeps: bool) {
            loom::model(move || {
                let ((task, waker), flag) = (Sleeper::with_waker(), mailbox::Flag::default());
                let mailbox = Arc::new(Mutex::new(mailbox::Mailbox::<usize>::new(flag.clone())));
                let state = mailbox.clone();
                thread::spawn(move || {
                    for _ in 0..REQUESTS {
                        let waker = state.lock().unwrap().deliver(|finished| *finished += 1);
                        waker.into_iter().for_each(std::task::Waker::wake);
                    }
                });
                let collect = |waker| {
                    let mut count = 0;
                    let take_all = |finished: &mut usize| {
                        count = take(finished);
                        count > 0
                    };
                    mailbox.lock().unwrap().collect(take_all, waker);
                    count
                };
                let mut collected = 0;
                while collected < REQUESTS {
                    if flag.is_raised() {
                        collected += collect(None);
                    } else if !sleeps {
                        thread::yield_now();
                    } else {
                        match collect(Some(&waker)) {
                            0 => task.sleep(),
                            count => collected += count,
                        }
                    }
                }
            });
        }
    };
}
