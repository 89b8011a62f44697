//! The generated Verilog, seen through its ports.

mod answers;
mod bench;
mod nea_nia;
mod request;
mod rules;
mod secrets;
mod timing;
