//! SNOW-V-GCM, of Ekdahl, Johansson, Maximov and Yang (IACR ToSC 2019, issue 3). No path has a
//! table or a branch on a secret.
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps, written once over a vector with a message in each lane |
//! | `wide`, `portable` | What those steps need of a vector |
//! | `group` | Taking as many messages as a vector has lanes through the mode |
//! | `ghash` | The hash of one message |

mod ghash;
mod group;
mod portable;
mod state;
mod wide;

use group::Job;
pub use group::{job, run_all};
use zeroize::Zeroizing;

use crate::{
    Direction,
    engine::{Engine, Input, Outcome, Refused, fitted},
    simd::Block,
};

pub const KEY_LEN: usize = 32;

pub struct SnowVGcm(Zeroizing<[u8; KEY_LEN]>);

impl SnowVGcm {
    pub fn expand(key: &[u8]) -> Box<dyn Engine> {
        let mut engine = Box::new(Self(Zeroizing::default()));
        engine.0.copy_from_slice(key);
        engine
    }

    #[inline]
    fn run(
        &self,
        direction: Direction,
        input: Input<'_>,
        message: &mut [u8],
        tag: &mut Block,
    ) -> Outcome {
        let (Input { path, nonce, associated }, mut authentic) = (input, false);
        if !group::is_too_long(message) {
            let (key, nonce, authentic) = (&*self.0, fitted(nonce), &mut authentic);
            group::run(
                path,
                &mut [Job { key, direction, nonce, associated, message, tag, authentic }],
            );
        }
        if authentic { Ok(()) } else { Err(Refused) }
    }
}

impl Engine for SnowVGcm {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        self.run(Direction::Seal, input, message, fitted(tag))
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        self.run(Direction::Open, input, message, &mut fitted(tag))
    }
}
