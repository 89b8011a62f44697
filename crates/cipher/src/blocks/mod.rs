//! AES and SM4 in the CBC and ECB modes of NIST SP 800-38A.
//!
//! `library` has them all, from RustCrypto. On x86-64, the kernels of `x86` take over where many
//! blocks can be under way at once.

pub mod library;
#[cfg(target_arch = "x86_64")]
mod x86;

#[cfg(target_arch = "x86_64")]
pub use x86::{Chains, aes, sm4};

#[cfg(not(target_arch = "x86_64"))]
pub use self::without_lanes::{Chains, aes, sm4};
use crate::engine::Refused;

pub const BLOCK_LEN: usize = 16;

pub type Block = [u8; BLOCK_LEN];

/// These modes take whole blocks and nothing else.
#[inline]
fn whole_blocks<'a>(associated: &[u8], message: &'a mut [u8]) -> Result<&'a mut [Block], Refused> {
    match (associated, message.as_chunks_mut()) {
        ([], (blocks, [])) => Ok(blocks),
        _ => Err(Refused),
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod without_lanes {
    pub use super::library::{aes, sm4};
    use crate::Operation;

    pub struct Chains;

    impl Chains {
        pub fn new() -> Self {
            Self
        }

        pub fn take<'a>(&mut self, operation: Operation<'a>) -> Option<Operation<'a>> {
            Some(operation)
        }

        pub fn finish(&mut self) {}
    }
}
