//! The runtime's side of a card. One thread, or a [`Stepper`], drives all its cores.

mod desk;
mod end;
mod pump;
mod slots;
mod stepper;
mod task;
mod thread;

pub(crate) use desk::Desk;
pub(crate) use end::{CardEnd, Order, schedule_of};
pub(crate) use pump::Pump;
pub(crate) use slots::Slots;
pub use stepper::Stepper;
pub use task::core_cipher;
pub(crate) use task::{CardTask, Choice};
pub(crate) use thread::spawn;

pub(crate) use crate::sync::Bell;
