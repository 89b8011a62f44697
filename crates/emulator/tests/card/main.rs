//! The whole card, under its driver and under a host that breaks the rules.

mod blocks;
mod descriptors;
mod faults;
mod host;
mod scheduler;
mod traffic;
