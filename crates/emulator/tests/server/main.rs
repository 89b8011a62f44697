//! The card behind its socket. QEMU and Linux try it too: `cargo xtask guest`.

#![cfg(target_os = "linux")]

mod client;
mod dma;
mod function;
mod socket;
