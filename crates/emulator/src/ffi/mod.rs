//! Safe handles on Verilated modules. Each has a C++ file as its other half.

#![allow(unsafe_code)]

mod core;
mod scheduler;
mod shell;

pub use self::{
    core::{Model, Pins},
    scheduler::{CardScheduler, SchedulerPins},
    shell::{Address, Bridge, Shell, ShellPins},
};
