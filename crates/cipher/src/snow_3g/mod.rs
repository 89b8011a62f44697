//! The keystream of SNOW 3G, of 3GPP TS 35.216.
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps, written once over a vector of words |
//! | `tables` | Its S-boxes and linear maps, computed from their definitions |
//! | `lanes` | Up to sixteen keystreams, with no memory address that depends on a secret |
//! | `portable` | One, with tables |

mod lanes;
mod portable;
mod state;
mod tables;

use state::State;

use crate::{
    keystream::Generator,
    simd::{Block, Wide},
};

pub struct Snow3g;

impl Generator for Snow3g {
    const FEWEST: usize = 1;

    type Many<V: Wide> = State<V>;

    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32 {
        let words =
            |block: &Block| [0, 1, 2, 3].map(|at| u32::from_be_bytes(block.as_chunks().0[at]));
        let mut state = State::start(words(key), words(&iv));
        move || state.step::<false>()
    }
}
