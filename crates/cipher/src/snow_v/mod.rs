//! SNOW-V-GCM, of Ekdahl, Johansson, Maximov and Yang (IACR ToSC 2019, issue 3).
//!
//! | Module | Job |
//! | --- | --- |
//! | `state` | The cipher's steps, written once over a block |
//! | `x86`, `portable` | The blocks. Neither has a table or a branch on a secret |
//! | `ghash_x86` | The hash, where the CPU can do better than the `ghash` crate |

#[cfg(target_arch = "x86_64")]
mod ghash_x86;
mod portable;
mod state;
#[cfg(target_arch = "x86_64")]
mod x86;

use ctutils::CtEq;
use ghash::{GHash, universal_hash::UniversalHash};
use state::{Block, State, Vector};
use zeroize::Zeroizing;

use crate::engine::{Engine, Outcome, Refused, refused};

pub const KEY_LEN: usize = 32;
/// That of AES-GCM, whose hash this is.
const MAX_MESSAGE_LEN: u64 = (1 << 36) - 32;

pub struct SnowVGcm {
    key: Zeroizing<[u8; KEY_LEN]>,
    run: fn(Job<'_>) -> Outcome,
}

impl SnowVGcm {
    pub fn fastest(key: &[u8]) -> Box<dyn Engine> {
        #[cfg(target_arch = "x86_64")]
        if let Some(run) = x86::supported() {
            return Self::expand(key, run);
        }
        Self::portable(key)
    }

    pub fn portable(key: &[u8]) -> Box<dyn Engine> {
        Self::expand(key, |job| job.run::<Block>())
    }

    fn expand(key: &[u8], run: fn(Job<'_>) -> Outcome) -> Box<dyn Engine> {
        let mut engine = Box::new(Self { key: Zeroizing::default(), run });
        engine.key.copy_from_slice(key);
        engine
    }

    fn run(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: Tag<'_>) -> Outcome {
        if message.len() as u64 > MAX_MESSAGE_LEN {
            return Err(Refused);
        }
        (self.run)(Job {
            key: &self.key,
            iv: nonce.try_into().map_err(refused)?,
            associated,
            message,
            tag,
        })
    }
}

impl Engine for SnowVGcm {
    fn seal(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome {
        self.run(nonce, associated, message, Tag::Write(tag.try_into().map_err(refused)?))
    }

    fn open(&self, nonce: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome {
        self.run(nonce, associated, message, Tag::Check(tag.try_into().map_err(refused)?))
    }
}

enum Tag<'a> {
    Write(&'a mut Block),
    Check(&'a Block),
}

struct Job<'a> {
    key: &'a [u8; KEY_LEN],
    iv: &'a Block,
    associated: &'a [u8],
    message: &'a mut [u8],
    tag: Tag<'a>,
}

impl Job<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) -> Outcome {
        let Self { key, iv, associated, message, tag } = self;
        let mut state = State::<V>::for_gcm(key, iv);
        let (hash_key, mask) = (state.next().store(), state.next());
        let lengths =
            ((associated.len() as u128) << 67 | (message.len() as u128) << 3).to_be_bytes();
        let tag_of =
            |ciphertext: &[u8]| V::load(&V::hash(&hash_key, [associated, ciphertext, &lengths]));
        match tag {
            Tag::Write(tag) => {
                state.apply(message);
                *tag = tag_of(message).xor(mask).store();
            }
            Tag::Check(tag) => {
                if !tag_of(message).xor(mask).store().ct_eq(tag).to_bool() {
                    return Err(Refused);
                }
                state.apply(message);
            }
        }
        Ok(())
    }
}

/// The GHASH of the parts, each padded with zeros.
fn hash(key: &Block, parts: [&[u8]; 3]) -> Block {
    let mut hash = GHash::new(key.into());
    parts.into_iter().for_each(|part| hash.update_padded(part));
    hash.finalize().into()
}
