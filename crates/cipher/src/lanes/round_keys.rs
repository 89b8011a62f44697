//! The key schedule of AES on x86-64.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use zeroize::Zeroizing;

use crate::blocks::Block;

/// Those of AES-128.
pub const ROUNDS: usize = 10;

/// The `N` round keys of AES, which the `aes` crate keeps to itself. They exist only on a CPU
/// with AES-NI.
pub struct RoundKeys<const N: usize = { ROUNDS + 1 }>(Zeroizing<[Block; N]>);

impl<const N: usize> RoundKeys<N> {
    const KEY_WORDS: usize = N - 7;

    pub fn new(key: &[u8]) -> Option<Self> {
        // SAFETY: AES-NI has just been detected.
        is_x86_feature_detected!("aes").then(|| unsafe { Self::expand(key) })
    }

    pub fn blocks(&self) -> &[Block; N] {
        &self.0
    }

    /// Those of the equivalent inverse cipher: FIPS 197, section 5.3.5.
    pub fn inverse(&self) -> Self {
        let mut keys = self.0.clone();
        keys.reverse();
        for key in &mut keys[1..N - 1] {
            // SAFETY: `self` is the proof of AES-NI.
            *key = store(unsafe { _mm_aesimc_si128(load(key)) });
        }
        Self(keys)
    }

    /// FIPS 197, section 5.2.
    #[target_feature(enable = "aes")]
    fn expand(key: &[u8]) -> Self {
        let substitute = |word: u32| {
            _mm_cvtsi128_si32(_mm_aesenclast_si128(
                _mm_set1_epi32(word as i32),
                _mm_setzero_si128(),
            )) as u32
        };
        let mut keys = Zeroizing::new([Block::default(); N]);
        keys.as_flattened_mut()[..4 * Self::KEY_WORDS].copy_from_slice(key);
        let words = keys.as_flattened_mut().as_chunks_mut().0;
        for index in Self::KEY_WORDS..words.len() {
            let last = u32::from_le_bytes(words[index - 1]);
            let mixed = match index % Self::KEY_WORDS {
                0 => {
                    let constant =
                        [1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36][index / Self::KEY_WORDS - 1];
                    substitute(last).rotate_right(8) ^ constant
                }
                4 if Self::KEY_WORDS == 8 => substitute(last),
                _ => last,
            };
            words[index] =
                (u32::from_le_bytes(words[index - Self::KEY_WORDS]) ^ mixed).to_le_bytes();
        }
        Self(keys)
    }
}

#[inline]
pub fn has_vaes() -> bool {
    is_x86_feature_detected!("vaes") && is_x86_feature_detected!("avx2")
}

#[inline(always)]
pub fn load(block: &Block) -> __m128i {
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<Block, __m128i>(*block) }
}

#[inline(always)]
pub fn store(vector: __m128i) -> Block {
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<__m128i, Block>(vector) }
}
