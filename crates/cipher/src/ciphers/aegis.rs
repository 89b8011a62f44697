//! AEGIS-256, from libaegis.

use aegis::aegis256::Aegis256;
use zeroize::Zeroizing;

use crate::{
    Purpose, UsageLimit,
    engine::{Engine, Input, Outcome, fitted, refused},
    spec::Spec,
};

const KEY_LEN: usize = 32;
const TAG_LEN: usize = 16;

pub const SPEC: Spec = Spec {
    purpose: Purpose::Authenticated,
    key_lens: &[KEY_LEN],
    nonce_len: 32,
    tag_len: TAG_LEN,
    // draft-irtf-cfrg-aegis-aead sets AEGIS-256 no practical limit, even with random nonces.
    usage_limit: UsageLimit::COUNTERS,
    fastest: Aegis::expand,
    reference: Aegis::expand,
    known_answers: include_str!("../../vectors/aegis-256.json"),
};

/// The library's own type binds a key to one nonce and never wipes it, so the key lives here.
struct Aegis(Zeroizing<[u8; KEY_LEN]>);

impl Aegis {
    fn expand(key: &[u8]) -> Box<dyn Engine> {
        let mut engine = Box::new(Self(Zeroizing::default()));
        engine.0.copy_from_slice(key);
        engine
    }
}

impl Engine for Aegis {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let cipher = Aegis256::<TAG_LEN>::new(&self.0, fitted(input.nonce));
        tag.copy_from_slice(&cipher.encrypt_in_place(message, input.associated));
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        let cipher = Aegis256::<TAG_LEN>::new(&self.0, fitted(input.nonce));
        let tag = fitted(tag);
        cipher.decrypt_in_place(message, tag, input.associated).map_err(refused)
    }
}
