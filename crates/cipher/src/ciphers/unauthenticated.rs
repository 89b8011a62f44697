//! AES and SM4 in CBC and ECB.

use crate::{
    Purpose, UsageLimit,
    blocks::{self, library},
    simd::BLOCK_LEN,
    spec::Spec,
};

pub const AES_CBC: Spec = Spec {
    purpose: Purpose::Unauthenticated,
    key_lens: &[16, 24, 32],
    nonce_len: BLOCK_LEN,
    tag_len: 0,
    // Among 2^35 blocks, two collide with a chance below the 2^-57 that AES-GCM is held to.
    usage_limit: UsageLimit { messages: 1 << 35, bytes: 1 << 39 },
    fastest: blocks::aes::<true>,
    reference: library::aes::<true>,
    known_answers: include_str!("../../vectors/aes-cbc.json"),
};

pub const AES_ECB: Spec = Spec {
    nonce_len: 0,
    fastest: blocks::aes::<false>,
    reference: library::aes::<false>,
    known_answers: include_str!("../../vectors/aes-ecb.json"),
    ..AES_CBC
};

pub const SM4_CBC: Spec = Spec {
    key_lens: &[16],
    fastest: blocks::sm4::<true>,
    reference: library::sm4::<true>,
    known_answers: include_str!("../../vectors/sm4-cbc.json"),
    ..AES_CBC
};

pub const SM4_ECB: Spec = Spec {
    nonce_len: 0,
    fastest: blocks::sm4::<false>,
    reference: library::sm4::<false>,
    known_answers: include_str!("../../vectors/sm4-ecb.json"),
    ..SM4_CBC
};
