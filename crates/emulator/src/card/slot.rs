//! A core in a slot of the shell. It is clocked only while it has work.

use flexmesh_device::CoreIdentity;

use crate::{
    Kind, Op, UnknownCore,
    ffi::{Model, Pins},
    stream::{code_of, context_of},
};

pub struct Slot {
    model: Model,
    /// A bit for each context whose last command was one that more must follow.
    in_request: u16,
    /// The responses that end a request or a key, which it still has to give.
    owed: u32,
}

impl Slot {
    pub fn new(core: CoreIdentity) -> Result<Self, UnknownCore> {
        let model = Model::new(&core.module()).ok_or_else(|| UnknownCore(core.module()))?;
        let mut slot = Self { model, in_request: 0, owed: 0 };
        slot.reset();
        Ok(slot)
    }

    pub fn reset(&mut self) {
        self.model.cycle(&mut Pins { reset: true, ..Pins::default() });
        // A block core sweeps its RAMs while the shell sweeps its keys, when no core is clocked.
        let mut pins = Pins::default();
        while !pins.command_ready {
            self.model.cycle(&mut pins);
        }
        (self.in_request, self.owed) = (0, 0);
    }

    #[inline]
    pub fn is_working(&self) -> bool {
        self.in_request != 0 || self.owed > 0
    }

    #[inline]
    pub fn cycle(&mut self, pins: &mut Pins) {
        if !pins.command_valid && !self.is_working() {
            (pins.command_ready, pins.response_valid) = (true, false);
            return;
        }
        self.model.cycle(pins);
        if pins.command_valid && pins.command_ready {
            let op = code_of(&pins.command);
            let context = 1 << context_of(&pins.command);
            if op == Op::Finish as u32 || op == Op::DestroyKey as u32 {
                self.in_request &= !context;
                self.owed += 1;
            } else {
                self.in_request |= context;
            }
        }
        if pins.response_valid && pins.response_ready {
            self.owed -= u32::from(code_of(&pins.response) != Kind::Message as u32);
        }
    }
}
