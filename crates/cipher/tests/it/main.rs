//! The ciphers against published vectors, other implementations and each other.

mod support;
mod vectors;
