//! AES with key schedules that our kernels can use, and its rounds in the lanes.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::{LANES, States, aes_vaes, chains::Rounds};
use crate::{
    blocks::{Block, library, whole_blocks},
    engine::{Engine, Outcome, refused},
    lanes::round_keys::{RoundKeys, has_vaes, load, store},
};

/// CBC if `CHAINED`, and otherwise ECB. `N` is the number of round keys.
pub struct Aes<const N: usize, const CHAINED: bool> {
    library: Box<dyn Engine>,
    encrypting: RoundKeys<N>,
    decrypting: RoundKeys<N>,
}

impl<const N: usize, const CHAINED: bool> Aes<N, CHAINED> {
    pub fn new(key: &[u8]) -> Self {
        let encrypting = RoundKeys::new(key).expect("the CPU has AES-NI");
        Self { library: library::aes::<CHAINED>(key), decrypting: encrypting.inverse(), encrypting }
    }
}

impl<const N: usize, const CHAINED: bool> Engine for Aes<N, CHAINED> {
    fn seal(&self, iv: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome {
        if CHAINED || !has_vaes() {
            return self.library.seal(iv, associated, message, tag);
        }
        let blocks = whole_blocks(associated, message)?;
        aes_vaes::apply::<N, false, false>(&self.encrypting, Block::default(), blocks);
        Ok(())
    }

    fn open(&self, iv: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome {
        if !has_vaes() {
            return self.library.open(iv, associated, message, tag);
        }
        let iv = if CHAINED { iv.try_into().map_err(refused)? } else { Block::default() };
        aes_vaes::apply::<N, true, CHAINED>(
            &self.decrypting,
            iv,
            whole_blocks(associated, message)?,
        );
        Ok(())
    }
}

#[repr(align(32))]
pub struct Keys<const N: usize>([[Block; LANES]; N]);

impl<const N: usize> Rounds for Aes<N, true> {
    const FEWEST: usize = 3;

    type Keys = Keys<N>;

    fn no_keys() -> Keys<N> {
        Keys([[Block::default(); LANES]; N])
    }

    #[inline]
    fn copy_to_lane(&self, keys: &mut Keys<N>, lane: usize) {
        for (round, key) in keys.0.iter_mut().zip(self.encrypting.blocks()) {
            round[lane] = *key;
        }
    }

    #[inline(always)]
    unsafe fn encrypt<const VAES: bool>(Keys(keys): &Keys<N>, states: &mut States) {
        let (first, middle, last) = (&keys[0], &keys[1..N - 1], &keys[N - 1]);
        // SAFETY: the caller vouches for the instructions. Sixteen blocks and `States` are both
        // 256 bytes, and any bits are valid in either.
        unsafe {
            let pairs = |blocks: &[Block; LANES]| transmute::<[Block; LANES], States>(*blocks);
            if VAES {
                for (state, key) in states.iter_mut().zip(pairs(first)) {
                    *state = _mm256_xor_si256(*state, key);
                }
                for keys in middle {
                    for (state, key) in states.iter_mut().zip(pairs(keys)) {
                        *state = _mm256_aesenc_epi128(*state, key);
                    }
                }
                for (state, key) in states.iter_mut().zip(pairs(last)) {
                    *state = _mm256_aesenclast_epi128(*state, key);
                }
            } else {
                let mut blocks = transmute::<States, [Block; LANES]>(*states);
                // The lanes are independent, so the CPU overlaps them.
                for (lane, block) in blocks.iter_mut().enumerate() {
                    let mut state = _mm_xor_si128(load(block), load(&first[lane]));
                    for keys in middle {
                        state = _mm_aesenc_si128(state, load(&keys[lane]));
                    }
                    *block = store(_mm_aesenclast_si128(state, load(&last[lane])));
                }
                *states = pairs(&blocks);
            }
        }
    }
}
