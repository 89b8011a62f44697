//! The cipher cores' own Verilog, simulated cycle by cycle under Verilator.
//!
//! A [`Core`] takes a stream of [`Command`]s and gives a stream of [`Response`]s; `docs/cores.md`
//! has the rules of both. The crate is empty without the feature `rtl`, which needs Verilator and
//! a C++ compiler.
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

mod core;
mod ffi;
mod stream;

pub use crate::{
    core::{Core, Cycle, UnknownCore},
    stream::{BEAT_BYTES, Command, Kind, Op, Response},
};
