//! A core in a slot of the shell. It is clocked only while it has work.

use flexmesh_device::CoreIdentity;

use crate::{
    Kind, Op, UnknownCore,
    ffi::{Model, Pins},
    stream::code_of,
};

pub struct Slot {
    model: Model,
    /// Whether its last command was one that more must follow.
    is_in_request: bool,
    /// The responses that end a request or a key, which it still has to give.
    owed: u32,
}

impl Slot {
    pub fn new(core: CoreIdentity) -> Result<Self, UnknownCore> {
        let model = Model::new(&core.module()).ok_or_else(|| UnknownCore(core.module()))?;
        let mut slot = Self { model, is_in_request: false, owed: 0 };
        slot.reset();
        Ok(slot)
    }

    pub fn reset(&mut self) {
        self.model.cycle(&mut Pins { reset: true, ..Pins::default() });
        (self.is_in_request, self.owed) = (false, 0);
    }

    #[inline]
    pub fn is_working(&self) -> bool {
        self.is_in_request || self.owed > 0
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
            self.is_in_request = op != Op::Finish as u32 && op != Op::DestroyKey as u32;
            self.owed += u32::from(!self.is_in_request);
        }
        if pins.response_valid && pins.response_ready {
            self.owed -= u32::from(code_of(&pins.response) != Kind::Message as u32);
        }
    }
}
