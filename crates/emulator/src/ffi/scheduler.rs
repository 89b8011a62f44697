//! The card's scheduler on its own, for comparing it with the Rust one. `scheduler.cpp` is its other half.

use std::{ffi::c_void, ptr::NonNull};

/// The ports of `hls/shell/flexmesh_scheduler.sv`, under the same names.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs, reason = "the Verilog explains them")]
pub struct SchedulerPins {
    pub now: u32,
    pub written_offset: u32,
    pub written_value: u32,
    pub arrived_size: u32,
    pub bin_count: u32,
    pub wants: u16,
    pub arrived_ticket: u8,
    pub counted_bin: u8,
    pub decided_ticket: u8,
    pub decided_slot: u8,
    pub reset: bool,
    pub written: bool,
    pub arrives: bool,
    pub decides: bool,
}

unsafe extern "C" {
    safe fn flexmesh_scheduler_new() -> NonNull<c_void>;
    fn flexmesh_scheduler_delete(scheduler: NonNull<c_void>);
    fn flexmesh_scheduler_cycle(scheduler: NonNull<c_void>, pins: &mut SchedulerPins);
}

/// The Verilog of the card's scheduler under simulation, just out of reset at first.
pub struct CardScheduler(NonNull<c_void>);

impl Default for CardScheduler {
    fn default() -> Self {
        let mut scheduler = Self(flexmesh_scheduler_new());
        scheduler.cycle(&mut SchedulerPins { reset: true, ..SchedulerPins::default() });
        scheduler
    }
}

impl CardScheduler {
    /// Applies the inputs, raises the clock, and then samples the outputs.
    pub fn cycle(&mut self, pins: &mut SchedulerPins) {
        // SAFETY: the model is live and not shared, and the pins have the same layout on both sides.
        unsafe { flexmesh_scheduler_cycle(self.0, pins) }
    }
}

impl Drop for CardScheduler {
    fn drop(&mut self) {
        // SAFETY: the model came from `flexmesh_scheduler_new`, and nothing uses it after this.
        unsafe { flexmesh_scheduler_delete(self.0) }
    }
}
