//! Sixteen blocks at once with AVX2 and AES-NI, two in each register.
//!
//! | Module | Job |
//! | --- | --- |
//! | `chains` | Gathering a burst's CBC encryptions, and dealing them to the lanes |
//! | `aes`, `sm4` | The rounds, with a key for each lane; SM4's also on the blocks of one message |
//! | `aes_vaes` | AES on the blocks of one message |

mod aes;
mod aes_vaes;
mod chains;
mod sm4;

use std::arch::x86_64::__m256i;

pub use chains::Chains;

use super::library;
use crate::{engine::Engine, lanes::x86::is_supported};

const LANES: usize = 16;

/// Lane `n` is half `n % 2` of register `n / 2`.
type States = [__m256i; LANES / 2];

pub fn aes<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    match key.len() {
        _ if !is_supported() => library::aes::<CHAINED>(key),
        16 => Box::new(aes::Aes::<11, CHAINED>::new(key)),
        24 => Box::new(aes::Aes::<13, CHAINED>::new(key)),
        _ => Box::new(aes::Aes::<15, CHAINED>::new(key)),
    }
}

pub fn sm4<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    match sm4::Sm4::<CHAINED>::new(key) {
        Some(engine) => Box::new(engine),
        None => library::sm4::<CHAINED>(key),
    }
}
