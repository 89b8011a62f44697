//! The runtime's side of a card. One thread, or a [`Stepper`], drives all its cores.

mod desk;
mod pump;
mod slots;
mod stepper;
mod task;
mod thread;

pub(crate) use desk::Desk;
pub(crate) use pump::Pump;
pub(crate) use slots::Slots;
pub use stepper::Stepper;
pub(crate) use task::CardTask;
pub use task::core_cipher;
pub(crate) use thread::{Bell, spawn};
