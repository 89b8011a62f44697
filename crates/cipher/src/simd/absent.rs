//! Stands in for `x86` on other CPUs, so that the ciphers need no `cfg`.

use std::convert::Infallible;

use super::Kernel;

/// There is none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Simd(Infallible);

impl Simd {
    pub(super) fn available() -> impl Iterator<Item = Self> {
        std::iter::empty()
    }

    pub(super) fn name(self) -> &'static str {
        match self.0 {}
    }

    pub fn block_lanes(self) -> usize {
        match self.0 {}
    }

    pub fn word_lanes(self) -> usize {
        match self.0 {}
    }

    pub fn at_most_256_bits(self) -> Self {
        self
    }

    pub fn run<K: Kernel>(self, _: K) -> K::Output {
        match self.0 {}
    }
}
