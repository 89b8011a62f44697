//! The modes from RustCrypto, whose crates wipe their keys with the `zeroize` feature.

use aes::{
    Aes128, Aes192, Aes256,
    cipher::{
        Array, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt,
        InnerIvInit, KeyInit, consts::U16,
    },
};

use super::whole_blocks;
use crate::engine::{Engine, Input, Outcome, refused};

/// CBC if `CHAINED`, and otherwise ECB.
struct Mode<C, const CHAINED: bool>(C);

pub fn aes<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    match key.len() {
        16 => Box::new(Mode::<Aes128, CHAINED>::new(key)),
        24 => Box::new(Mode::<Aes192, CHAINED>::new(key)),
        _ => Box::new(Mode::<Aes256, CHAINED>::new(key)),
    }
}

pub fn sm4<const CHAINED: bool>(key: &[u8]) -> Box<dyn Engine> {
    Box::new(Mode::<sm4::Sm4, CHAINED>::new(key))
}

impl<C: KeyInit, const CHAINED: bool> Mode<C, CHAINED> {
    fn new(key: &[u8]) -> Self {
        Self(C::new_from_slice(key).expect("the key's length was checked"))
    }
}

impl<C, const CHAINED: bool> Engine for Mode<C, CHAINED>
where
    C: BlockCipherEncrypt<BlockSize = U16> + BlockCipherDecrypt + Send + Sync + 'static,
{
    fn seal(&self, input: Input<'_>, message: &mut [u8], _: &mut [u8]) -> Outcome {
        let blocks = Array::cast_slice_from_core_mut(whole_blocks(input.associated, message)?);
        if CHAINED {
            let mode = cbc::Encryptor::inner_iv_slice_init(&self.0, input.nonce);
            mode.map_err(refused)?.encrypt_blocks(blocks);
        } else {
            self.0.encrypt_blocks(blocks);
        }
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], _: &[u8]) -> Outcome {
        let blocks = Array::cast_slice_from_core_mut(whole_blocks(input.associated, message)?);
        if CHAINED {
            let mode = cbc::Decryptor::inner_iv_slice_init(&self.0, input.nonce);
            mode.map_err(refused)?.decrypt_blocks(blocks);
        } else {
            self.0.decrypt_blocks(blocks);
        }
        Ok(())
    }
}
