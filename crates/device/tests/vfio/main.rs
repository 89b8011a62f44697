//! The doctor, and the vfio-user bus. The kernel's bus is tested in a guest: `cargo xtask guest`.

#![cfg(target_os = "linux")]

mod doctor;
mod peer;
mod socket;
