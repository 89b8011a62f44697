//! The keystream of ZUC-128: from the `zuc` crate, or from `state` for several messages at once.

mod state;
mod tables;

use ::zuc::zuc128::Zuc128Keystream;

use crate::{
    keystream::{Generator, Keystreams, Seeds},
    simd::{Block, Wide},
};

pub struct Zuc;

impl Generator for Zuc {
    const FEWEST: usize = 2;

    type Many<V: Wide> = state::State<V>;

    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32 {
        let mut zuc = Zuc128Keystream::new(key, &iv);
        move || zuc.generate()
    }
}

/// The first keystream alone.
impl<V: Wide> Keystreams<V> for Zuc128Keystream {
    #[inline(always)]
    fn new(seeds: &Seeds) -> Self {
        Self::new(&seeds.keys[0], &seeds.ivs[0])
    }

    #[inline(always)]
    fn next(&mut self) -> V {
        V::splat_32(self.generate())
    }
}
