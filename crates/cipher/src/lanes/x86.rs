//! Eight lanes in a 256-bit register.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::{CHUNK, Chunk, LANES, Sink};

pub fn is_supported() -> bool {
    is_x86_feature_detected!("avx2") && is_x86_feature_detected!("aes")
}

/// Hands `sink` at least `len` bytes of each lane's words.
#[inline]
#[target_feature(enable = "avx2,aes")]
pub fn deliver(len: usize, mut next: impl FnMut() -> __m256i, mut sink: impl Sink) {
    for at in (0..len).step_by(CHUNK) {
        let mut rows = [_mm256_setzero_si256(); 8];
        for row in &mut rows {
            *row = _mm256_shuffle_epi8(next(), const { within_words([3, 2, 1, 0]) });
        }
        // SAFETY: both types are 256 bytes, and any bits are valid in either.
        sink(at, &unsafe { transmute::<[__m256i; 8], [Chunk; LANES]>(transpose(rows)) });
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose(mut rows: [__m256i; 8]) -> [__m256i; 8] {
    for four in rows.as_chunks_mut().0 {
        *four = transpose_halves(*four);
    }
    for index in 0..4 {
        let (upper, lower) = (rows[index], rows[index + 4]);
        rows[index] = _mm256_permute2x128_si256::<0x20>(upper, lower);
        rows[index + 4] = _mm256_permute2x128_si256::<0x31>(upper, lower);
    }
    rows
}

/// Transposes the four by four words in each half of the registers.
#[inline]
#[target_feature(enable = "avx2")]
pub fn transpose_halves([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
    let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
    [
        _mm256_unpacklo_epi64(ab_low, cd_low),
        _mm256_unpackhi_epi64(ab_low, cd_low),
        _mm256_unpacklo_epi64(ab_high, cd_high),
        _mm256_unpackhi_epi64(ab_high, cd_high),
    ]
}

/// An S-box that every look-up reads whole, so that no address depends on a secret.
pub struct Table([__m256i; 16]);

impl Table {
    pub const fn new(bytes: &[u8; 256]) -> Self {
        let (mut rows, mut index) = ([from_words([0; 8]); 16], 0);
        while index < 16 {
            rows[index] = twice(bytes.as_chunks().0[index]);
            index += 1;
        }
        Self(rows)
    }

    /// # Safety
    /// The CPU must have AVX2.
    #[inline(always)]
    pub unsafe fn look_up(&self, bytes: __m256i) -> __m256i {
        // SAFETY: the caller vouches for AVX2.
        unsafe {
            // A shuffle looks up the low four bits, and gives zero if the top bit is set.
            let flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(i8::MIN));
            let mut rows = [bytes; 8];
            for (index, row) in rows.iter_mut().enumerate() {
                *row = _mm256_or_si256(
                    _mm256_shuffle_epi8(self.0[index], bytes),
                    _mm256_shuffle_epi8(self.0[index + 8], flipped),
                );
            }
            // Bits 6, 5 and 4 each halve the candidates.
            let mut selector = bytes;
            for half in [4, 2, 1] {
                selector = _mm256_add_epi8(selector, selector);
                for index in 0..half {
                    rows[index] = _mm256_blendv_epi8(rows[index], rows[index + half], selector);
                }
            }
            rows[0]
        }
    }
}

/// The shuffle that puts the bytes of every word in this order.
pub const fn within_words(order: [u8; 4]) -> __m256i {
    let (first, step) = (u32::from_le_bytes(order), 0x0404_0404);
    let [a, b, c, d] = [first, first + step, first + 2 * step, first + 3 * step];
    from_words([a, b, c, d, a, b, c, d])
}

pub const fn twice(bytes: [u8; 16]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute::<[[u8; 16]; 2], __m256i>([bytes; 2]) }
}

#[inline(always)]
pub const fn from_words(words: [u32; 8]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { transmute::<[u32; 8], __m256i>(words) }
}
