//! A request on its way through a card.

use flexmesh_device::{Parts, Task, interface::CoreCipher};
use flexmesh_types::Nanos;

use crate::{Cipher, Request, shared_key::SharedKey};

pub(crate) struct CardTask {
    pub request: Request,
    pub choice: Choice,
    pub committed: Nanos,
}

/// Who chooses the core.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Choice {
    /// `core` is its place in the scheduler's list.
    Host { core: u16, slot: u8 },
    /// `epoch` says under which schedule the request was left to the card.
    Card { epoch: u32 },
}

impl CardTask {
    pub fn slot(&self) -> Option<u8> {
        match self.choice {
            Choice::Host { slot, .. } => Some(slot),
            Choice::Card { .. } => None,
        }
    }
}

/// The cipher of the cores that can run `cipher`, if there are any.
#[inline]
pub fn core_cipher(cipher: Cipher) -> Option<CoreCipher> {
    match cipher {
        Cipher::RoccaS => Some(CoreCipher::RoccaS),
        Cipher::Aes128Gcm | Cipher::Aes256Gcm => Some(CoreCipher::AesGcm),
        Cipher::Nea1 | Cipher::Nia1 => Some(CoreCipher::Snow3g),
        Cipher::Nea2 | Cipher::Nia2 => Some(CoreCipher::Aes3gpp),
        Cipher::Nea3 | Cipher::Nia3 => Some(CoreCipher::Zuc),
        Cipher::AesCbc | Cipher::AesEcb => Some(CoreCipher::AesBlock),
        Cipher::Sm4Cbc | Cipher::Sm4Ecb => Some(CoreCipher::Sm4),
        _ => None,
    }
}

impl Task for CardTask {
    type Key = SharedKey;

    #[inline]
    fn parts(&mut self) -> Parts<'_, SharedKey> {
        self.request.parts().expect("only what the card can serve is committed to it")
    }
}
