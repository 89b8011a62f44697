//! The `flexmesh` binary, run as its users run it.

mod adaptive;
mod bad_input;
mod compare;
mod completions;
mod cpu;
mod distributions;
mod doctor;
mod export;
mod pages;
mod paper;
mod plan;
mod replay;
#[cfg(feature = "rtl")]
mod rtl;
mod sharing;
mod stats;
mod support;
mod vfio;
