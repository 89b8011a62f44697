//! The keystream of SNOW 3G, of 3GPP TS 35.216.
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps, written once over a vector of words |
//! | `tables` | Its S-boxes and linear maps, computed from their definitions |
//! | `lanes` | A keystream in each word, with no memory address that depends on a secret |
//! | `portable` | One, with tables |

mod lanes;
mod portable;
mod state;
mod tables;

use state::State;

use crate::{
    keystream::{Generator, Seeds, Steps, warm_up},
    simd::{Block, Wide},
};

pub struct Snow3g;

impl Generator for Snow3g {
    const FEWEST: usize = 1;

    type State<V: Wide> = State<V>;

    fn one(key: &Block, iv: Block) -> impl FnMut() -> u32 {
        let mut states = [State::<u32>::from(&Seeds { keys: [*key; _], ivs: [iv; _] })];
        warm_up(&mut states);
        move || states[0].step::<false>()
    }
}
