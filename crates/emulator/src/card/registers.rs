//! The bridge's side of the card's AXI4-Lite slave.

use std::collections::VecDeque;

use flexmesh_device::interface::limit;
use zeroize::Zeroize;

use crate::ffi::Bridge;

#[derive(Default)]
pub struct Registers {
    /// In their order, each with the cycle in which it reaches the card.
    accesses: VecDeque<Access>,
    pub answer: Option<u32>,
}

struct Access {
    due: u64,
    offset: u32,
    /// Absent for a read.
    value: Option<u32>,
}

impl Registers {
    pub fn post(&mut self, due: u64, offset: u32, value: Option<u32>) {
        self.accesses.push_back(Access { due, offset: offset % limit::REGISTER_BYTES, value });
    }

    pub fn next_input(&self) -> Option<u64> {
        self.accesses.front().map(|access| access.due)
    }

    #[inline]
    pub fn cycle(&mut self, now: u64, pins: &mut Bridge) {
        if pins.register_data_valid {
            self.answer = Some(pins.register_data);
        }
        (pins.register_write_valid, pins.register_read_valid) = (false, false);
        pins.register_value = 0;
        let Some(access) = self.accesses.front_mut().filter(|access| access.due <= now) else {
            return;
        };
        pins.register_offset = access.offset as u16;
        pins.register_value = access.value.unwrap_or(0);
        pins.register_write_valid = access.value.is_some();
        pins.register_read_valid = access.value.is_none();
        if if pins.register_write_valid {
            pins.register_write_ready
        } else {
            pins.register_read_ready
        } {
            // It may be part of a key.
            access.value.zeroize();
            self.accesses.pop_front();
        }
    }
}
