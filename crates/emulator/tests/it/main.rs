//! The generated Verilog, seen through its ports.

mod answers;
mod bench;
mod request;
mod rules;
mod secrets;
mod timing;
