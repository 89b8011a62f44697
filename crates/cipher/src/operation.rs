//! Sealing or opening one message.

use crate::{
    CpuPath, Key,
    engine::{Engine, Input, fitted},
};

/// Which way a message goes through its cipher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// Encrypt the message and write its tag.
    Seal,
    /// Check the tag and decrypt the message.
    Open,
}

/// One message to seal or open in place.
///
/// An operation never panics. It fails if the tag is wrong, if the nonce or tag does not have the
/// cipher's length, if an NEA or NIA gets associated data or a malformed
/// [`PacketNonce`](crate::PacketNonce), if CBC or ECB gets associated data or a partial block, or
/// if the message is longer than the cipher allows. Failure sets `authentic`
/// to false and zeroes `message`, in either direction, so that no plaintext can go astray.
#[must_use = "an operation does nothing until it is run"]
pub struct Operation<'a> {
    /// The key, which also names the cipher.
    pub key: &'a Key,
    /// Whether to seal or open.
    pub direction: Direction,
    /// [`nonce_len`](crate::Cipher::nonce_len) bytes that no other seal with this key uses.
    pub nonce: &'a [u8],
    /// Data that the tag covers but that stays in the clear.
    pub associated: &'a [u8],
    /// The input, which the output replaces.
    pub message: &'a mut [u8],
    /// [`tag_len`](crate::Cipher::tag_len) bytes: written by a seal, only read by an open.
    pub tag: &'a mut [u8],
    /// Set to whether the operation succeeded.
    pub authentic: &'a mut bool,
}

impl Operation<'_> {
    /// Runs the operation as fast as this CPU allows. For several, [`run_all`](crate::run_all) is
    /// faster.
    #[inline]
    pub fn run(self) {
        self.run_on(CpuPath::fastest());
    }

    /// Runs the operation on a slow path, to check the results of the fast ones.
    ///
    /// For the ciphers of this crate that is the portable path, and for AES-GCM, ChaCha20-Poly1305,
    /// NEA2, NEA3, NIA2, NIA3, CBC and ECB a library's.
    /// AEGIS-256 and Ascon-AEAD128 have one implementation, run here from a newly expanded
    /// key: that finds a mixed-up key, nonce or buffer, but no fault of the library itself.
    pub fn run_reference(self) {
        let engine = (self.key.cipher().spec().reference)(self.key.expose());
        self.run_with(CpuPath::PORTABLE, &*engine);
    }

    #[inline(always)]
    pub(crate) fn run_on(self, path: CpuPath) {
        let engine = self.key.engine();
        self.run_with(path, engine);
    }

    #[inline(always)]
    fn run_with(self, path: CpuPath, engine: &dyn Engine) {
        let Some(this) = self.if_lengths_fit() else { return };
        let input = Input { path, nonce: this.nonce, associated: this.associated };
        let outcome = match this.direction {
            Direction::Seal => engine.seal(input, this.message, this.tag),
            Direction::Open => engine.open(input, this.message, this.tag),
        };
        match outcome {
            Ok(()) => *this.authentic = true,
            Err(_) => this.refuse(),
        }
    }

    /// Refuses the operation unless its nonce and tag have the cipher's lengths.
    #[inline(always)]
    pub(crate) fn if_lengths_fit(self) -> Option<Self> {
        let cipher = self.key.cipher();
        self.refuse_unless(|this| {
            this.nonce.len() == cipher.nonce_len() && this.tag.len() == cipher.tag_len()
        })
    }

    #[inline(always)]
    pub(crate) fn refuse_unless(self, is_sound: impl FnOnce(&Self) -> bool) -> Option<Self> {
        if is_sound(&self) {
            return Some(self);
        }
        self.refuse();
        None
    }

    #[inline(always)]
    pub(crate) fn refuse(self) {
        *self.authentic = false;
        self.message.fill(0);
    }
}

/// An [`Operation`] whose key, nonce and tag are known to have these lengths.
pub(crate) struct Fixed<'a, const KEY: usize, const NONCE: usize, const TAG: usize> {
    pub key: &'a [u8; KEY],
    pub direction: Direction,
    pub nonce: &'a [u8; NONCE],
    pub associated: &'a [u8],
    pub message: &'a mut [u8],
    pub tag: &'a mut [u8; TAG],
    pub authentic: &'a mut bool,
}

impl<'a, const KEY: usize, const NONCE: usize, const TAG: usize> Fixed<'a, KEY, NONCE, TAG> {
    /// Refuses an operation whose nonce or tag has another length.
    #[inline(always)]
    pub fn new(operation: Operation<'a>) -> Option<Self> {
        let Operation { key, direction, nonce, associated, message, tag, authentic } =
            operation.refuse_unless(|it| it.nonce.len() == NONCE && it.tag.len() == TAG)?;
        let (key, nonce, tag) = (key.bytes(), fitted(nonce), fitted(tag));
        Some(Self { key, direction, nonce, associated, message, tag, authentic })
    }
}
