//! The keystream of ZUC-128: from the `zuc` crate, or from `state` for several messages at once.

mod state;
mod tables;

use ::zuc::zuc128::Zuc128Keystream;

use crate::{
    keystream::{Generator, Steps},
    simd::{Block, Wide},
};

pub struct Zuc;

impl Generator for Zuc {
    const FEWEST: usize = 2;

    type State<V: Wide> = state::State<V>;

    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32 {
        let mut zuc = Zuc128Keystream::new(key, &iv);
        move || zuc.generate()
    }
}

/// One keystream, in every word.
impl<V: Wide> Steps<V> for Zuc128Keystream {
    #[inline(always)]
    fn step<const MIXING: bool>(&mut self) -> V {
        V::splat_32(self.generate())
    }
}
