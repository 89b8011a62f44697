//! The generated Verilog, seen through its ports.

mod answers;
mod bench;
mod blocks;
mod nea_nia;
mod request;
mod rules;
mod secrets;
mod timing;
