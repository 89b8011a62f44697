//! The keystream of ZUC-128: from the `zuc` crate, or from `x86` for several messages at once.

#[cfg(target_arch = "x86_64")]
mod tables;
#[cfg(target_arch = "x86_64")]
mod x86;

use ::zuc::zuc128::Zuc128Keystream;

use crate::lanes::{Generator, Seed, Sink, one_by_one};

pub struct Zuc;

impl Generator for Zuc {
    #[inline]
    fn generate(seeds: &[Seed], len: usize, sink: impl Sink) {
        #[cfg(target_arch = "x86_64")]
        if seeds.len() > 1 && crate::lanes::x86::is_supported() {
            return x86::generate(seeds, len, sink);
        }
        one_by_one(seeds, len, sink, |seed| {
            let mut zuc = Zuc128Keystream::new(&seed.key, &seed.iv);
            move || zuc.generate()
        });
    }
}
