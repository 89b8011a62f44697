//! CMAC on sixteen messages at once, each with its own key.
//!
//! A block cannot start before the last one is done, so one message leaves the AES units mostly idle.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::aes::{Block, Blocks};
use crate::lanes::round_keys::{ROUNDS, RoundKeys, has_vaes, load, store};

pub const LANES: usize = 16;

/// Each state is the next input of its lane's cipher.
#[repr(align(32))]
struct Lanes {
    keys: [[Block; LANES]; ROUNDS + 1],
    states: [Block; LANES],
}

/// The CMACs of one to [`LANES`] messages, which come longest first.
#[inline]
pub fn run<'a>(messages: impl Iterator<Item = (&'a RoundKeys, Blocks<'a>)>) -> [Block; LANES] {
    let mut lanes = Lanes { keys: [[[0; 16]; LANES]; ROUNDS + 1], states: [[0; 16]; LANES] };
    let (mut middles, mut lasts) = ([&[][..]; LANES], [[0; 16]; LANES]);
    let (mut used, mut chained) = (0, 0);
    for (lane, (keys, Blocks { first, middle, last })) in (0..LANES).zip(messages) {
        for (round, key) in lanes.keys.iter_mut().zip(keys.blocks()) {
            round[lane] = *key;
        }
        (lanes.states[lane], middles[lane]) = (first.unwrap_or_default(), middle);
        lasts[lane] = last.to_be_bytes();
        (used, chained) = (lane + 1, chained + usize::from(first.is_some()));
    }
    assert!(used > 0, "a key is the proof of AES-NI");

    // The shortest drops out first. Its state is put aside, and its lane idles on lane 0's data.
    let (mut parked, mut done) = ([[0; 16]; LANES], 0);
    for lane in (0..chained).rev() {
        let end = middles[lane].len();
        if end > done {
            let source = |other| if other <= lane { other } else { 0 };
            lanes.absorb(std::array::from_fn(|other| &middles[source(other)][done..end]));
            done = end;
        }
        parked[lane] = lanes.states[lane];
    }
    lanes.states = parked;
    lanes.absorb(lasts.each_ref().map(std::slice::from_ref));
    lanes.states[chained..].copy_from_slice(&lasts[chained..]);
    lanes.absorb([&[[0; 16]]; LANES]);
    lanes.states
}

impl Lanes {
    /// For each of its blocks, encrypts a lane's state and adds the block.
    #[inline]
    fn absorb(&mut self, blocks: [&[Block]; LANES]) {
        let count = blocks[0].len();
        assert!(blocks.iter().all(|blocks| blocks.len() == count));
        if has_vaes() {
            // SAFETY: the instructions have just been detected, and the lengths checked.
            unsafe { self.absorb_vaes(&blocks, count) }
        } else {
            // SAFETY: `run` has seen a `RoundKeys`, so the CPU has AES-NI.
            unsafe { self.absorb_aes_ni(&blocks, count) }
        }
    }

    /// # Safety
    /// Every lane must have `count` blocks.
    #[target_feature(enable = "avx2,vaes")]
    unsafe fn absorb_vaes(&mut self, blocks: &[&[Block]; LANES], count: usize) {
        // SAFETY: both types are 256 bytes, and any bits are valid in either.
        let pairs =
            |blocks: &[Block; LANES]| unsafe { transmute::<[Block; LANES], [__m256i; 8]>(*blocks) };
        let mut states = pairs(&self.states);
        for index in 0..count {
            // Hoisting the keys out of the loop would only copy them to the stack.
            let [first, middle @ .., last] = std::hint::black_box(&self.keys);
            for (state, key) in states.iter_mut().zip(pairs(first)) {
                *state = _mm256_xor_si256(*state, key);
            }
            for keys in middle {
                for (state, key) in states.iter_mut().zip(pairs(keys)) {
                    *state = _mm256_aesenc_epi128(*state, key);
                }
            }
            for (pair, (state, key)) in states.iter_mut().zip(pairs(last)).enumerate() {
                // SAFETY: `index` is below `count`.
                let block = |lane: usize| load(unsafe { blocks[lane].get_unchecked(index) });
                let next = _mm256_set_m128i(block(2 * pair + 1), block(2 * pair));
                *state = _mm256_aesenclast_epi128(*state, _mm256_xor_si256(key, next));
            }
        }
        // SAFETY: as for `pairs`.
        self.states = unsafe { transmute::<[__m256i; 8], [Block; LANES]>(states) };
    }

    #[target_feature(enable = "aes")]
    fn absorb_aes_ni(&mut self, blocks: &[&[Block]; LANES], count: usize) {
        let [first, middle @ .., last] = &self.keys;
        for index in 0..count {
            // The lanes are independent, so the CPU overlaps them.
            for (lane, (state, blocks)) in self.states.iter_mut().zip(blocks).enumerate() {
                let mut block = _mm_xor_si128(load(state), load(&first[lane]));
                for keys in middle {
                    block = _mm_aesenc_si128(block, load(&keys[lane]));
                }
                let key = _mm_xor_si128(load(&last[lane]), load(&blocks[index]));
                *state = store(_mm_aesenclast_si128(block, key));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use aes::cipher::{BlockCipherEncrypt, KeyInit};

    use super::*;

    /// Bursts never reach this kernel on a CPU with VAES.
    #[test]
    fn aes_ni_kernel_agrees_with_the_aes_crate() {
        let Some(key) = <RoundKeys>::new(&[7; 16]) else { return };
        let states: [Block; LANES] = from_fn(|lane| [lane as u8; 16]);
        let mut lanes = Lanes { keys: key.blocks().map(|key| [key; LANES]), states };
        // SAFETY: there is a `RoundKeys`, so the CPU has AES-NI.
        unsafe { lanes.absorb_aes_ni(&[&[[0xff; 16]]; LANES], 1) };
        for (before, after) in states.into_iter().zip(lanes.states) {
            let mut block = before.into();
            aes::Aes128Enc::new(&[7; 16].into()).encrypt_block(&mut block);
            assert_eq!(after.map(|byte| !byte), block.0);
        }
    }
}
