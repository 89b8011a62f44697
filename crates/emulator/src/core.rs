//! One simulated core, driven a cycle at a time.

use crate::{
    Command, Response,
    ffi::{Model, Pins},
};

/// No core in `hls/generated` has this name.
#[derive(Debug, thiserror::Error)]
#[error("no core in hls/generated is named `{0}`")]
pub struct UnknownCore(pub String);

/// What a core showed on its streams in one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// Whether it took the command on offer.
    pub took_command: bool,
    /// The response that it offered. It offers the same again unless the caller was ready.
    pub response: Option<Response>,
}

/// A cipher core's Verilog under simulation.
pub struct Core(Model);

impl Core {
    /// The core whose Verilog module is named `top`, just out of reset.
    pub fn new(top: &str) -> Result<Self, UnknownCore> {
        let mut core = Self(Model::new(top).ok_or_else(|| UnknownCore(top.into()))?);
        core.reset();
        Ok(core)
    }

    /// Holds reset for one cycle.
    pub fn reset(&mut self) {
        self.0.cycle(&mut Pins { reset: true, ..Pins::default() });
    }

    /// Runs one cycle with `command` on offer, taking a response if `ready`.
    ///
    /// # Panics
    ///
    /// If a field of the command is wider than its wires.
    pub fn cycle(&mut self, command: Option<Command>, ready: bool) -> Cycle {
        let mut pins = Pins {
            command: command.map(Command::to_wires).unwrap_or_default(),
            command_valid: command.is_some(),
            response_ready: ready,
            ..Pins::default()
        };
        self.0.cycle(&mut pins);
        Cycle {
            took_command: pins.command_valid && pins.command_ready,
            response: pins.response_valid.then(|| Response::from_wires(pins.response)),
        }
    }

    /// Every register of the core, in a form that is good only for comparing with another
    /// snapshot of the same `Core`.
    pub fn snapshot(&mut self) -> Vec<u8> {
        self.0.save()
    }
}
