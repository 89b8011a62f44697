//! AES and SM4 in the CBC and ECB modes of NIST SP 800-38A.
//!
//! | Module | Job |
//! | --- | --- |
//! | `library` | Them all, from RustCrypto |
//! | `aes`, `sm4` | Our kernels, which take over where many blocks can be under way at once |
//! | `chains` | Dealing a burst's CBC encryptions to the lanes |

mod aes;
mod chains;
pub mod library;
mod sm4;

pub use chains::Chain;

use crate::{
    CpuPath,
    engine::{Engine, Refused},
    simd::{BLOCK_LEN, Block},
};

/// CBC if `CHAINED`, and otherwise ECB.
pub fn aes<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    match (CpuPath::fastest().simd(), key.len()) {
        (None, _) => library::aes::<CHAINED>(key),
        (Some(simd), 16) => Box::new(aes::Aes::<11, CHAINED>::new(simd, key)),
        (Some(simd), 24) => Box::new(aes::Aes::<13, CHAINED>::new(simd, key)),
        (Some(simd), _) => Box::new(aes::Aes::<15, CHAINED>::new(simd, key)),
    }
}

/// CBC if `CHAINED`, and otherwise ECB.
pub fn sm4<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    match CpuPath::fastest().simd() {
        None => library::sm4::<CHAINED>(key),
        Some(simd) => Box::new(sm4::Sm4::<CHAINED>::new(simd, key)),
    }
}

/// These modes take whole blocks and nothing else.
#[inline]
fn is_whole_blocks(associated: &[u8], message: &[u8]) -> bool {
    associated.is_empty() && message.len().is_multiple_of(BLOCK_LEN)
}

#[inline]
fn whole_blocks<'a>(associated: &[u8], message: &'a mut [u8]) -> Result<&'a mut [Block], Refused> {
    is_whole_blocks(associated, message).then_some(message.as_chunks_mut().0).ok_or(Refused)
}
