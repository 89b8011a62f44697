//! The card's own Verilog, simulated cycle by cycle under Verilator.
//!
//! A [`Card`] joins the shell, any list of cores and a modelled [`Link`], and can be given a
//! [`Fault`]. A [`CardBus`] puts it under the driver. The crate is empty without the feature `rtl`,
//! which needs Verilator and a C++ compiler.
//!
//! A [`Core`] on its own takes a stream of [`Command`]s and gives a stream of [`Response`]s;
//! `docs/cores.md` has the rules of both.
//!
//! ```
//! use flexmesh_emulator::{Command, Core, Kind, Op};
//!
//! let mut core = Core::new("rocca_s_large")?;
//! let mut commands = [
//!     Command::new(Op::LoadKey, &[7; 32]),
//!     Command::new(Op::Seal, &1_u128.to_le_bytes()),
//!     Command::new(Op::Message, b"a reading"),
//!     Command::new(Op::Finish, &[0; 32]),
//! ]
//! .into_iter()
//! .peekable();
//! let mut kinds = Vec::new();
//! for _ in 0..50 {
//!     let cycle = core.cycle(commands.peek().copied(), true);
//!     commands.next_if(|_| cycle.took_command);
//!     kinds.extend(cycle.response.map(|response| response.kind));
//! }
//! assert_eq!(kinds, [Kind::Message, Kind::Tag]);
//! # Ok::<(), flexmesh_emulator::UnknownCore>(())
//! ```

#![cfg(feature = "rtl")]

mod bus;
mod card;
mod core;
mod ffi;
#[cfg(target_os = "linux")]
pub mod server;
mod stream;

pub use flexmesh_device::Link;

pub use crate::{
    bus::CardBus,
    card::{Card, CardError, Event, Fault, Tampering},
    core::{Core, Cycle, UnknownCore},
    ffi::{CardScheduler, SchedulerPins},
    stream::{BEAT_BYTES, Command, Kind, Op, Response},
};
