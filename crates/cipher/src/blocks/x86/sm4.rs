//! SM4 on sixteen blocks at once.
//!
//! The S-boxes of SM4 and AES both invert in a field of 256 elements. So SM4's is AES's between two
//! affine maps, as Markku-Juhani Saarinen's sm4ni showed, and each map is two byte shuffles.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use zeroize::Zeroizing;

use super::{LANES, States, chains::Rounds};
use crate::{
    blocks::{Block, library, whole_blocks},
    engine::{Engine, Outcome, refused, xor},
    lanes::x86::{from_words, is_supported, transpose_halves, twice, within_words},
};

const ROUNDS: usize = 32;
/// FK of GB/T 32907.
const SYSTEM_PARAMETER: [u32; 4] = [0xa3b1_bac6, 0x56aa_3350, 0x677d_9197, 0xb270_22dc];

/// What a byte's low and high four bits each add to its image. The maps hold SM4's affine steps,
/// and the isomorphism that takes its field's generator to 0x23 in AES's.
type AffineMap = [u128; 2];
const BEFORE_AES: AffineMap =
    [0x3eb2_0e82_bb37_8b07_a12d_911d_24a8_1498, 0x00dc_2ef2_c519_eb37_08d4_26fa_cd11_e33f];
const AFTER_AES: AffineMap =
    [0x6cd4_a61e_52ea_9820_0bb3_c179_358d_ff47, 0x00e0_50b0_9d7d_cd2d_c020_9070_5dbd_0ded];

/// CBC if `CHAINED`, and otherwise ECB. One exists only on a CPU with AVX2 and AES-NI.
pub struct Sm4<const CHAINED: bool> {
    library: Box<dyn Engine>,
    round_keys: Zeroizing<[u32; ROUNDS]>,
}

impl<const CHAINED: bool> Sm4<CHAINED> {
    pub fn new(key: &[u8]) -> Option<Self> {
        // SAFETY: the instructions have just been detected.
        let round_keys = is_supported().then(|| unsafe { expand(key) })?;
        Some(Self { library: library::sm4::<CHAINED>(key), round_keys })
    }

    /// ECB on up to [`LANES`] blocks.
    fn apply<const DECRYPTS: bool>(&self, blocks: &mut [Block]) {
        let mut padded = [Block::default(); LANES];
        padded[..blocks.len()].copy_from_slice(blocks);
        // SAFETY: `self` is the proof of the instructions.
        unsafe { with_one_key::<DECRYPTS>(&self.round_keys, &mut padded) };
        blocks.copy_from_slice(&padded[..blocks.len()]);
    }

    fn is_too_short(message: &[u8]) -> bool {
        message.len() < size_of::<[Block; Sm4::<true>::FEWEST]>()
    }
}

impl<const CHAINED: bool> Engine for Sm4<CHAINED> {
    fn seal(&self, iv: &[u8], associated: &[u8], message: &mut [u8], tag: &mut [u8]) -> Outcome {
        if CHAINED || Self::is_too_short(message) {
            return self.library.seal(iv, associated, message, tag);
        }
        whole_blocks(associated, message)?
            .chunks_mut(LANES)
            .for_each(|blocks| self.apply::<false>(blocks));
        Ok(())
    }

    fn open(&self, iv: &[u8], associated: &[u8], message: &mut [u8], tag: &[u8]) -> Outcome {
        if Self::is_too_short(message) {
            return self.library.open(iv, associated, message, tag);
        }
        let mut previous = [Block::default(); LANES + 1];
        if CHAINED {
            previous[LANES] = iv.try_into().map_err(refused)?;
        }
        for blocks in whole_blocks(associated, message)?.chunks_mut(LANES) {
            previous[0] = previous[LANES];
            previous[1..=blocks.len()].copy_from_slice(blocks);
            self.apply::<true>(blocks);
            if CHAINED {
                xor(blocks.as_flattened_mut(), previous.as_flattened());
            }
        }
        Ok(())
    }
}

/// For each round, the keys of two groups of eight lanes, in the order of [`transpose_halves`].
#[repr(align(32))]
pub struct Keys([[[u32; 8]; 2]; ROUNDS]);

impl Rounds for Sm4<true> {
    const FEWEST: usize = 4;

    type Keys = Keys;

    fn no_keys() -> Keys {
        Keys(Default::default())
    }

    fn copy_to_lane(&self, keys: &mut Keys, lane: usize) {
        for (round, key) in keys.0.iter_mut().zip(self.round_keys.iter()) {
            round[lane / 8][lane % 2 * 4 + lane / 2 % 4] = *key;
        }
    }

    #[inline(always)]
    unsafe fn encrypt<const VAES: bool>(keys: &Keys, states: &mut States) {
        // SAFETY: the caller vouches for the instructions.
        unsafe { rounds(states, |round, group| from_words(keys.0[round][group])) }
    }
}

#[target_feature(enable = "avx2,aes")]
fn expand(key: &[u8]) -> Zeroizing<[u32; ROUNDS]> {
    let word =
        |index: usize| u32::from_be_bytes(key.as_chunks().0[index]) ^ SYSTEM_PARAMETER[index];
    let (mut words, mut keys) = ([0, 1, 2, 3].map(word), Zeroizing::new([0; ROUNDS]));
    for (round, key) in (0_u8..).zip(keys.iter_mut()) {
        let constant =
            u32::from_be_bytes([0, 1, 2, 3].map(|byte| (4 * round + byte).wrapping_mul(7)));
        let [a, b, c, d] = words;
        let mixed = _mm256_cvtsi256_si32(substitute(from_words([b ^ c ^ d ^ constant; 8]))) as u32;
        *key = a ^ mixed ^ mixed.rotate_left(13) ^ mixed.rotate_left(23);
        words = [b, c, d, *key];
    }
    keys
}

#[target_feature(enable = "avx2,aes")]
fn with_one_key<const DECRYPTS: bool>(keys: &[u32; ROUNDS], blocks: &mut [Block; LANES]) {
    let key = |round, _| from_words([keys[if DECRYPTS { ROUNDS - 1 - round } else { round }]; 8]);
    // SAFETY: both types are 256 bytes, and any bits are valid in either.
    unsafe {
        let mut states = transmute::<[Block; LANES], States>(*blocks);
        rounds(&mut states, key);
        *blocks = transmute::<States, [Block; LANES]>(states);
    }
}

/// Two groups of eight blocks take turns, which hides half of a round's latency.
#[inline]
#[target_feature(enable = "avx2,aes")]
fn rounds(states: &mut States, key: impl Fn(usize, usize) -> __m256i) {
    let rotated = |word, order| _mm256_shuffle_epi8(word, within_words(order));
    let xor = |a, b, c| _mm256_xor_si256(_mm256_xor_si256(a, b), c);
    let groups: &mut [[__m256i; 4]] = states.as_chunks_mut().0;
    let mut words = [transpose_halves(groups[0]), transpose_halves(groups[1])];
    words.as_flattened_mut().iter_mut().for_each(|word| *word = rotated(*word, [3, 2, 1, 0]));
    for round in 0..ROUNDS {
        for (group, words) in words.iter_mut().enumerate() {
            let [a, b, c, d] = *words;
            let mixed = substitute(_mm256_xor_si256(xor(key(round, group), b, c), d));
            // The rotations by 2, 10 and 18 bits share their last two.
            let sum = xor(mixed, rotated(mixed, [3, 0, 1, 2]), rotated(mixed, [2, 3, 0, 1]));
            let rest = xor(a, mixed, rotated(mixed, [1, 2, 3, 0]));
            *words =
                [b, c, d, xor(rest, _mm256_slli_epi32::<2>(sum), _mm256_srli_epi32::<30>(sum))];
        }
    }
    words.as_flattened_mut().iter_mut().for_each(|word| *word = rotated(*word, [3, 2, 1, 0]));
    for (group, [a, b, c, d]) in groups.iter_mut().zip(words) {
        *group = transpose_halves([d, c, b, a]);
    }
}

#[inline]
#[target_feature(enable = "avx2,aes")]
fn substitute(bytes: __m256i) -> __m256i {
    let map = |[low, high]: AffineMap, bytes| {
        let look_up = |table: u128, nibbles| {
            let nibbles = _mm256_and_si256(nibbles, _mm256_set1_epi8(15));
            _mm256_shuffle_epi8(twice(table.to_be_bytes()), nibbles)
        };
        _mm256_xor_si256(look_up(low, bytes), look_up(high, _mm256_srli_epi16::<4>(bytes)))
    };
    let unshift_rows = twice([0, 13, 10, 7, 4, 1, 14, 11, 8, 5, 2, 15, 12, 9, 6, 3]);
    let bytes = _mm256_shuffle_epi8(map(BEFORE_AES, bytes), unshift_rows);
    let low = _mm_aesenclast_si128(_mm256_castsi256_si128(bytes), _mm_setzero_si128());
    let high = _mm_aesenclast_si128(_mm256_extracti128_si256::<1>(bytes), _mm_setzero_si128());
    map(AFTER_AES, _mm256_set_m128i(high, low))
}
