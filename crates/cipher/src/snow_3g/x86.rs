//! Eight lanes with AVX2 and AES-NI. Tables are loaded whole, and looked up within registers.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, array};

use super::{
    state::{State, Words, word},
    tables::{DIV_ALPHA, FIELD_Q, MUL_ALPHA, SQ},
};
use crate::lanes::{
    LANES, Seed, Sink,
    x86::{Table, deliver, from_words, is_supported, twice, within_words},
};

#[inline]
pub fn generate(seeds: &[Seed], len: usize, sink: impl Sink) {
    assert!(is_supported());
    // SAFETY: the instructions have just been detected.
    unsafe { generate_avx2(seeds, len, sink) }
}

#[target_feature(enable = "avx2,aes")]
fn generate_avx2(seeds: &[Seed], len: usize, sink: impl Sink) {
    let mut words = [[0; LANES]; 8];
    for (lane, seed) in (0..LANES).zip(seeds) {
        for index in 0..4 {
            (words[index][lane], words[4 + index][lane]) =
                (word(&seed.key, index), word(&seed.iv, index));
        }
    }
    let vector = |index: usize| Ymm(from_words(words[index]));
    let mut state = State::new(array::from_fn(vector), array::from_fn(|index| vector(4 + index)));
    deliver(len, || state.next().0, sink);
}

/// Only [`generate_avx2`] uses it.
#[derive(Clone, Copy)]
struct Ymm(__m256i);

impl Words for Ymm {
    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self(from_words([word; 8]))
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_xor_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_add_epi32(self.0, other.0) })
    }

    /// An AES round, with its ShiftRows undone beforehand.
    #[inline(always)]
    fn s1(self) -> Self {
        const UNSHIFT: __m256i = twice([0, 13, 10, 7, 4, 1, 14, 11, 8, 5, 2, 15, 12, 9, 6, 3]);
        // SAFETY: the entry point has AVX2 and AES-NI.
        Self(unsafe {
            let (input, zero) = (_mm256_shuffle_epi8(self.0, UNSHIFT), _mm_setzero_si128());
            _mm256_set_m128i(
                _mm_aesenc_si128(_mm256_extracti128_si256::<1>(input), zero),
                _mm_aesenc_si128(_mm256_castsi256_si128(input), zero),
            )
        })
    }

    #[inline(always)]
    fn s2(self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe {
            let bytes = SQ_TABLE.look_up(self.0);
            let next = _mm256_shuffle_epi8(bytes, const { within_words([1, 2, 3, 0]) });
            let pairs = _mm256_xor_si256(bytes, next);
            let carries = _mm256_cmpgt_epi8(_mm256_setzero_si256(), pairs);
            let reduction = _mm256_and_si256(carries, _mm256_set1_epi8(FIELD_Q as i8));
            let doubled = _mm256_xor_si256(_mm256_add_epi8(pairs, pairs), reduction);
            let far = _mm256_shuffle_epi8(pairs, const { within_words([2, 3, 0, 1]) });
            _mm256_xor_si256(doubled, _mm256_xor_si256(next, far))
        })
    }

    #[inline(always)]
    fn times_alpha(self) -> Self {
        // SAFETY: the entry point has AVX2.
        let (shifted, byte) =
            unsafe { (_mm256_slli_epi32::<8>(self.0), _mm256_srli_epi32::<24>(self.0)) };
        Self(shifted).plus_linear(byte, const { by_two_bits(&MUL_ALPHA) })
    }

    #[inline(always)]
    fn over_alpha(self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_srli_epi32::<8>(self.0) })
            .plus_linear(self.0, const { by_two_bits(&DIV_ALPHA) })
    }
}

impl Ymm {
    /// Adds a linear map of each word's low byte.
    #[inline(always)]
    fn plus_linear(mut self, mut bytes: __m256i, tables: [__m256i; 4]) -> Self {
        for table in tables {
            // SAFETY: the entry point has AVX2.
            unsafe {
                let term = _mm256_permutevar_ps(_mm256_castsi256_ps(table), bytes);
                self = self.xor(Self(_mm256_castps_si256(term)));
                bytes = _mm256_srli_epi32::<2>(bytes);
            }
        }
        self
    }
}

const SQ_TABLE: &Table = &Table::new(&SQ);

const fn by_two_bits(map: &[u32; 256]) -> [__m256i; 4] {
    let (mut tables, mut index) = ([from_words([0; 8]); 4], 0);
    while index < 4 {
        let (low, high) = (map[1 << (2 * index)], map[2 << (2 * index)]);
        tables[index] = from_words([0, low, high, low ^ high, 0, low, high, low ^ high]);
        index += 1;
    }
    tables
}
