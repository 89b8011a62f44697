//! A safe handle on a Verilated core. `core.cpp` is its other half.

use std::{ffi::c_void, ptr::NonNull, slice};

use crate::stream::Wires;

/// A core's ports. The caller sets the inputs, and a cycle sets the outputs.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pins {
    pub command: Wires,
    pub response: Wires,
    pub reset: bool,
    pub command_valid: bool,
    pub command_ready: bool,
    pub response_valid: bool,
    pub response_ready: bool,
}

type Sink = unsafe extern "C" fn(target: *mut c_void, bytes: *const u8, length: usize);

unsafe extern "C" {
    fn flexmesh_model_new(name: *const u8, length: usize) -> Option<NonNull<c_void>>;
    fn flexmesh_model_delete(model: NonNull<c_void>);
    fn flexmesh_model_cycle(model: NonNull<c_void>, pins: &mut Pins);
    fn flexmesh_model_save(model: NonNull<c_void>, sink: Sink, target: *mut c_void);
}

/// Owns one C++ model, which lives until this is dropped.
pub struct Model(NonNull<c_void>);

// SAFETY: a model has its own Verilator context, and no thread of its own.
unsafe impl Send for Model {}

impl Model {
    pub fn new(top: &str) -> Option<Self> {
        // SAFETY: the pointer and length are those of a live string, which the shim does not keep.
        unsafe { flexmesh_model_new(top.as_ptr(), top.len()) }.map(Self)
    }

    /// Applies the inputs, samples the outputs, and then raises the clock.
    pub fn cycle(&mut self, pins: &mut Pins) {
        // SAFETY: the model is live and not shared, and `Pins` has the same layout on both sides.
        unsafe { flexmesh_model_cycle(self.0, pins) }
    }

    pub fn save(&mut self) -> Vec<u8> {
        unsafe extern "C" fn append(target: *mut c_void, bytes: *const u8, length: usize) {
            // SAFETY: `target` is `saved`, which nothing else uses during the call.
            let target = unsafe { &mut *target.cast::<Vec<u8>>() };
            // SAFETY: the shim passes the filled part of its buffer, which is never null.
            target.extend_from_slice(unsafe { slice::from_raw_parts(bytes, length) });
        }
        let mut saved = Vec::<u8>::new();
        // SAFETY: the model is live and not shared, and the shim only hands `saved` to `append`.
        unsafe { flexmesh_model_save(self.0, append, (&raw mut saved).cast()) };
        saved
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // SAFETY: the model came from `flexmesh_model_new`, and nothing uses it after this.
        unsafe { flexmesh_model_delete(self.0) }
    }
}
