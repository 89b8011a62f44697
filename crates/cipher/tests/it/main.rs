//! The ciphers against published vectors, other implementations and each other.

mod bursts;
mod failures;
mod keys;
mod mobile;
mod rocca_s;
mod support;
mod unauthenticated;
mod vectors;
