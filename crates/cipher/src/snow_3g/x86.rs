//! Eight lanes with AVX2 and AES-NI. Tables are loaded whole, and looked up within registers.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, array, mem::transmute};

use super::{
    CHUNK, Chunk, LANES, Seed,
    state::{State, Words, word},
    tables::{DIV_ALPHA, FIELD_Q, MUL_ALPHA, SQ},
};

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("aes")
}

#[inline]
pub fn generate(seeds: &[Seed], len: usize, sink: impl FnMut(usize, &[Chunk; LANES])) {
    assert!(is_supported());
    // SAFETY: the instructions have just been detected.
    unsafe { generate_avx2(seeds, len, sink) }
}

#[target_feature(enable = "avx2,aes")]
fn generate_avx2(seeds: &[Seed], len: usize, mut sink: impl FnMut(usize, &[Chunk; LANES])) {
    let mut words = [[0; LANES]; 8];
    for (lane, seed) in (0..LANES).zip(seeds) {
        for index in 0..4 {
            (words[index][lane], words[4 + index][lane]) =
                (word(&seed.key, index), word(&seed.iv, index));
        }
    }
    let vector = |index: usize| Ymm(from_words(words[index]));
    let mut state = State::new(array::from_fn(vector), array::from_fn(|index| vector(4 + index)));
    for at in (0..len).step_by(CHUNK) {
        let mut rows = [_mm256_setzero_si256(); 8];
        for row in &mut rows {
            *row = _mm256_shuffle_epi8(state.next().0, const { within_words([3, 2, 1, 0]) });
        }
        // SAFETY: both types are 256 bytes, and any bits are valid in either.
        sink(at, &unsafe { transmute::<[__m256i; 8], [Chunk; LANES]>(transpose(rows)) });
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose(mut rows: [__m256i; 8]) -> [__m256i; 8] {
    for half in [0, 4] {
        let [a, b, c, d] = [rows[half], rows[half + 1], rows[half + 2], rows[half + 3]];
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        rows[half] = _mm256_unpacklo_epi64(ab_low, cd_low);
        rows[half + 1] = _mm256_unpackhi_epi64(ab_low, cd_low);
        rows[half + 2] = _mm256_unpacklo_epi64(ab_high, cd_high);
        rows[half + 3] = _mm256_unpackhi_epi64(ab_high, cd_high);
    }
    for index in 0..4 {
        let (upper, lower) = (rows[index], rows[index + 4]);
        rows[index] = _mm256_permute2x128_si256::<0x20>(upper, lower);
        rows[index + 4] = _mm256_permute2x128_si256::<0x31>(upper, lower);
    }
    rows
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
            // A shuffle looks up the low four bits, and gives zero if the top bit is set.
            let flipped = _mm256_xor_si256(self.0, _mm256_set1_epi8(i8::MIN));
            let mut rows = [self.0; 8];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = _mm256_or_si256(
                    _mm256_shuffle_epi8(SQ_ROWS[index], self.0),
                    _mm256_shuffle_epi8(SQ_ROWS[index + 8], flipped),
                );
            }
            // Bits 6, 5 and 4 each halve the candidates.
            let mut selector = self.0;
            for half in [4, 2, 1] {
                selector = _mm256_add_epi8(selector, selector);
                for index in 0..half {
                    rows[index] = _mm256_blendv_epi8(rows[index], rows[index + half], selector);
                }
            }
            let next = _mm256_shuffle_epi8(rows[0], const { within_words([1, 2, 3, 0]) });
            let pairs = _mm256_xor_si256(rows[0], next);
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

const SQ_ROWS: [__m256i; 16] = {
    let (mut rows, mut index) = ([from_words([0; 8]); 16], 0);
    while index < 16 {
        rows[index] = twice(SQ.as_chunks().0[index]);
        index += 1;
    }
    rows
};

const fn by_two_bits(map: &[u32; 256]) -> [__m256i; 4] {
    let (mut tables, mut index) = ([from_words([0; 8]); 4], 0);
    while index < 4 {
        let (low, high) = (map[1 << (2 * index)], map[2 << (2 * index)]);
        tables[index] = from_words([0, low, high, low ^ high, 0, low, high, low ^ high]);
        index += 1;
    }
    tables
}

/// The shuffle that puts the bytes of every word in this order.
const fn within_words(order: [u8; 4]) -> __m256i {
    let (first, step) = (u32::from_le_bytes(order), 0x0404_0404);
    let [a, b, c, d] = [first, first + step, first + 2 * step, first + 3 * step];
    from_words([a, b, c, d, a, b, c, d])
}

const fn twice(bytes: [u8; 16]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute::<[[u8; 16]; 2], __m256i>([bytes; 2]) }
}

#[inline(always)]
const fn from_words(words: [u32; 8]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute::<[u32; 8], __m256i>(words) }
}
