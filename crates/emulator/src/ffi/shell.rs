//! A safe handle on the Verilated shell. `shell.cpp` is its other half.

use std::{ffi::c_void, ptr::NonNull};

use flexmesh_device::interface::limit;

use super::Pins;

const SLOTS: usize = limit::SLOTS as usize;

/// An AXI address channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Address {
    pub address: u64,
    /// One less than the number of beats.
    pub length: u8,
    pub id: u8,
    pub valid: bool,
}

/// The ports that face the PCIe bridge.
#[derive(Default)]
#[repr(C)]
pub struct Bridge {
    // From the shell.
    pub read: Address,
    pub write: Address,
    pub write_data: [u8; 32],
    pub register_data: u32,
    pub write_last: bool,
    pub write_valid: bool,
    pub register_write_ready: bool,
    pub register_read_ready: bool,
    pub register_data_valid: bool,
    pub interrupt: bool,

    // To the shell.
    pub read_data: [u8; 32],
    pub register_value: u32,
    pub register_offset: u16,
    pub register_write_valid: bool,
    pub register_read_valid: bool,
    pub read_ready: bool,
    pub read_data_valid: bool,
    pub read_id: u8,
    pub read_error: bool,
    pub write_ready: bool,
    pub write_data_ready: bool,
    pub response_valid: bool,
    pub response_error: bool,
    pub interrupt_ack: bool,
}

impl Bridge {
    pub fn stall_dma(&mut self) {
        (self.read_ready, self.read_data_valid) = (false, false);
        (self.write_ready, self.write_data_ready, self.response_valid) = (false, false, false);
    }
}

/// The shell's ports. Its outputs all come from registers, so they hold from one edge to the next.
#[derive(Default)]
#[repr(C)]
pub struct ShellPins {
    pub cycles: u64,
    pub bridge: Bridge,
    pub slots: [Pins; SLOTS],
    pub identities: [u16; SLOTS],
    pub clock_mhz: u16,
    pub reset: bool,
    pub active: bool,
}

unsafe extern "C" {
    fn flexmesh_shell_new(slots: usize, pins_size: usize) -> Option<NonNull<c_void>>;
    fn flexmesh_shell_delete(shell: NonNull<c_void>);
    fn flexmesh_shell_cycle(shell: NonNull<c_void>, pins: &mut ShellPins);
}

/// Owns one C++ model, which lives until this is dropped.
pub struct Shell(NonNull<c_void>);

// SAFETY: a model has its own Verilator context, and no thread of its own.
unsafe impl Send for Shell {}

impl Shell {
    /// A shell with at least so many slots.
    pub fn new(slots: usize) -> Option<Self> {
        // SAFETY: it takes any numbers.
        unsafe { flexmesh_shell_new(slots, size_of::<ShellPins>()) }.map(Self)
    }

    /// Applies the inputs, raises the clock, and then samples the outputs.
    pub fn cycle(&mut self, pins: &mut ShellPins) {
        // SAFETY: the model is live and not shared, and the pins have the same layout on both sides.
        unsafe { flexmesh_shell_cycle(self.0, pins) }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        // SAFETY: the model came from `flexmesh_shell_new`, and nothing uses it after this.
        unsafe { flexmesh_shell_delete(self.0) }
    }
}
