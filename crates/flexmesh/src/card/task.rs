//! A request on its way through a card.

use flexmesh_device::{Parts, Task, interface::CoreCipher};
use flexmesh_types::Nanos;

use crate::{Cipher, Request, request::SharedKey};

pub(crate) struct CardTask {
    pub request: Request,
    /// Its core's place in the scheduler's list.
    pub core: u16,
    pub slot: u8,
    pub committed: Nanos,
}

/// The cipher of the cores that can run `cipher`, if there are any.
#[inline]
pub fn core_cipher(cipher: Cipher) -> Option<CoreCipher> {
    match cipher {
        Cipher::RoccaS => Some(CoreCipher::RoccaS),
        Cipher::Aes128Gcm | Cipher::Aes256Gcm => Some(CoreCipher::AesGcm),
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
