//! Rocca-S behind RustCrypto's traits.

use std::fmt;

use aead::{
    AeadCore, AeadInOut, Error, Key, KeyInit, KeySizeUser, Nonce, Tag, TagPosition,
    consts::{U16, U32},
    inout::InOutBuf,
};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use super::{Job, chunks::Chunk, group::Group};
use crate::{CpuPath, Direction};

/// A Rocca-S key for code that is written against the [`aead`] traits. It is wiped on drop.
///
/// ```
/// use flexmesh_cipher::{RoccaS, aead::{Aead, KeyInit}};
///
/// let (cipher, nonce) = (RoccaS::new(&[7; 32].into()), [1; 16].into());
/// let sealed = cipher.encrypt(&nonce, b"a reading".as_slice())?;
/// assert_eq!(cipher.decrypt(&nonce, sealed.as_slice())?, b"a reading");
/// # Ok::<(), flexmesh_cipher::aead::Error>(())
/// ```
#[derive(Clone)]
pub struct RoccaS {
    key: Zeroizing<Chunk>,
    path: CpuPath,
}

impl RoccaS {
    pub(crate) fn on_path(path: CpuPath, key: &Chunk) -> Self {
        Self { key: Zeroizing::new(*key), path }
    }

    #[inline]
    fn run(
        &self,
        direction: Direction,
        nonce: &Nonce<Self>,
        associated: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
        mut tag: Chunk,
    ) -> Result<Tag<Self>, Error> {
        let mut authentic = false;
        self.path.run(Group([&mut Job {
            key: &self.key,
            direction,
            nonce: &nonce.0,
            associated,
            message: buffer.into_out_with_copied_in(),
            tag: &mut tag,
            authentic: &mut authentic,
        }]));
        if authentic { Ok(tag.into()) } else { Err(Error) }
    }
}

impl KeySizeUser for RoccaS {
    type KeySize = U32;
}

impl KeyInit for RoccaS {
    fn new(key: &Key<Self>) -> Self {
        Self::on_path(CpuPath::fastest(), &key.0)
    }
}

impl AeadCore for RoccaS {
    type NonceSize = U16;
    type TagSize = U32;
    const TAG_POSITION: TagPosition = TagPosition::Postfix;
}

impl AeadInOut for RoccaS {
    #[inline]
    fn encrypt_inout_detached(
        &self,
        nonce: &Nonce<Self>,
        associated: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
    ) -> Result<Tag<Self>, Error> {
        self.run(Direction::Seal, nonce, associated, buffer, Chunk::default())
    }

    #[inline]
    fn decrypt_inout_detached(
        &self,
        nonce: &Nonce<Self>,
        associated: &[u8],
        buffer: InOutBuf<'_, '_, u8>,
        tag: &Tag<Self>,
    ) -> Result<(), Error> {
        self.run(Direction::Open, nonce, associated, buffer, tag.0).map(drop)
    }
}

impl ZeroizeOnDrop for RoccaS {}

impl fmt::Debug for RoccaS {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("RoccaS").field("path", &self.path).finish_non_exhaustive()
    }
}
