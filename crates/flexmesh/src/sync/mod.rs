//! The protocols by which threads tell each other to take the engine's lock.
//!
//! They name their primitives only through this module, so that `tests/loom` can compile the same
//! files against loom's.

mod bell;
mod doorbell;
mod mailbox;

use std::{
    sync::{OnceLock, atomic::AtomicBool},
    thread,
};

pub(crate) use bell::Bell;
pub(crate) use doorbell::{Doorbell, Listener};
pub(crate) use mailbox::{Flag, Mailbox};
