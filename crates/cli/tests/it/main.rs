//! The `flexmesh` binary, run as its users run it.

mod bad_input;
mod paper;
mod replay;
mod support;
