//! The `flexmesh` binary, run as its users run it.

mod bad_input;
mod cpu;
mod distributions;
mod export;
mod paper;
mod replay;
mod stats;
mod support;
