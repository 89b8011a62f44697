//! The files of `src/sync`, compiled against loom, which tries every order of their threads' steps.
//!
//! A lost wake-up shows as a deadlock, or as a loop that never ends. To show that the models would
//! notice, the same files are also compiled against primitives that each break one promise.

#![allow(clippy::duplicate_mod, reason = "each copy has other primitives")]

#[macro_use]
mod models;
mod primitives;

/// A module of the real files and their models, over the primitives that are imported.
macro_rules! protocols {
    ($name:ident: $($import:item)*) => {
        #[path = "../../src/sync"]
        #[allow(dead_code, reason = "a broken primitive matters to only some of the models")]
        mod $name {
            mod bell;
            mod doorbell;
            mod mailbox;

            use crate::primitives::OnceLock;
            $($import)*

            models!();
        }
    };
}

protocols!(sound: use loom::{sync::atomic::AtomicBool, thread};);
protocols!(unordered: use loom::thread; use crate::primitives::Unordered as AtomicBool;);
protocols!(never_raised: use loom::thread; use crate::primitives::NeverRaised as AtomicBool;);

#[test]
fn worker_serves_all_that_its_doorbell_announces() {
    sound::worker();
}

#[test]
fn card_thread_hears_its_bell_when_parked() {
    sound::card_thread(false);
}

#[test]
fn card_thread_hears_its_bell_when_asleep_on_the_bus() {
    sound::card_thread(true);
}

#[test]
fn queue_that_polls_gets_every_result() {
    sound::queue(false);
}

#[test]
fn queue_that_sleeps_gets_every_result() {
    sound::queue(true);
}

#[test]
#[should_panic = "deadlock"]
fn bell_without_its_memory_ordering_is_caught() {
    unordered::card_thread(true);
}

#[test]
#[should_panic = "deadlock"]
fn doorbell_without_its_flag_is_caught() {
    never_raised::worker();
}
