//! GHASH with two blocks in each register, for a key that serves one message.
//!
//! It works on reversed blocks in the field of POLYVAL, as RFC 8452, appendix A, describes.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, mem::transmute};

use super::state::Block;

/// So many pairs of blocks share one reduction.
const STRIDE: usize = 4;
/// x^127 + x^126 + x^121 + 1, which equals x^128.
const MODULUS: u128 = 0xc2 << 120 | 1;

/// The hash of the parts, each padded with zeros, if the CPU has the instructions.
#[inline]
pub fn hash(key: &Block, parts: [&[u8]; 3]) -> Option<Block> {
    let detected = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("vpclmulqdq");
    // SAFETY: the instructions have just been detected.
    detected.then(|| unsafe { hash_wide(key, parts) })
}

#[target_feature(enable = "avx2,vpclmulqdq")]
fn hash_wide(key: &Block, parts: [&[u8]; 3]) -> Block {
    let key = u128::from_be_bytes(*key);
    let key = vector(key << 1 ^ (key >> 127).wrapping_neg() & MODULUS);
    let mut sum = _mm_setzero_si128();
    for part in parts {
        let (strides, rest) = part.split_at(part.len() - part.len() % (32 * STRIDE));
        if !strides.is_empty() {
            sum = absorb_strides(sum, key, strides.as_chunks().0.as_chunks().0);
        }
        let (blocks, rest) = rest.as_chunks();
        let padded = (!rest.is_empty()).then(|| {
            let mut block = Block::default();
            block[..rest.len()].copy_from_slice(rest);
            block
        });
        for block in blocks.iter().chain(&padded) {
            sum = multiply(_mm_xor_si128(sum, vector(u128::from_be_bytes(*block))), key);
        }
    }
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<__m128i, u128>(sum) }.to_be_bytes()
}

#[inline]
#[target_feature(enable = "avx2,vpclmulqdq")]
fn absorb_strides(mut sum: __m128i, key: __m128i, strides: &[[[u8; 32]; STRIDE]]) -> __m128i {
    let mut powers = [key; 2 * STRIDE];
    for index in 1..2 * STRIDE {
        powers[index] = multiply(powers[index / 2], powers[(index - 1) / 2]);
    }
    let reverse = _mm256_broadcastsi128_si256(vector(0x0001_0203_0405_0607_0809_0a0b_0c0d_0e0f));
    for stride in strides {
        let mut product = [_mm256_setzero_si256(); 3];
        // The first pair comes last, since it alone waits for the sum so far.
        for (age, pair) in stride.iter().rev().enumerate() {
            // SAFETY: both types are 32 bytes, and any bits are valid in either.
            let mut a =
                _mm256_shuffle_epi8(unsafe { transmute::<[u8; 32], __m256i>(*pair) }, reverse);
            if age == STRIDE - 1 {
                a = _mm256_xor_si256(a, _mm256_zextsi128_si256(sum));
            }
            let b = _mm256_set_m128i(powers[2 * age], powers[2 * age + 1]);
            let middle = _mm256_xor_si256(
                _mm256_clmulepi64_epi128::<0x01>(a, b),
                _mm256_clmulepi64_epi128::<0x10>(a, b),
            );
            let terms = [
                _mm256_clmulepi64_epi128::<0x00>(a, b),
                middle,
                _mm256_clmulepi64_epi128::<0x11>(a, b),
            ];
            for (part, term) in product.iter_mut().zip(terms) {
                *part = _mm256_xor_si256(*part, term);
            }
        }
        let fold =
            |part| _mm_xor_si128(_mm256_castsi256_si128(part), _mm256_extracti128_si256::<1>(part));
        sum = reduce(fold(product[0]), fold(product[1]), fold(product[2]));
    }
    sum
}

#[inline]
#[target_feature(enable = "pclmulqdq")]
fn multiply(a: __m128i, b: __m128i) -> __m128i {
    let middle =
        _mm_xor_si128(_mm_clmulepi64_si128::<0x01>(a, b), _mm_clmulepi64_si128::<0x10>(a, b));
    reduce(_mm_clmulepi64_si128::<0x00>(a, b), middle, _mm_clmulepi64_si128::<0x11>(a, b))
}

/// Divides a product by x^128, 64 bits at a time. Its parts lie 64 bits apart.
#[inline]
#[target_feature(enable = "pclmulqdq")]
fn reduce(low: __m128i, middle: __m128i, high: __m128i) -> __m128i {
    let shift = |part| {
        _mm_xor_si128(
            _mm_shuffle_epi32::<0x4e>(part),
            _mm_clmulepi64_si128::<0x10>(part, vector(MODULUS)),
        )
    };
    _mm_xor_si128(high, shift(_mm_xor_si128(middle, shift(low))))
}

#[inline(always)]
fn vector(number: u128) -> __m128i {
    // SAFETY: both types are 16 bytes, and any bits are valid in either.
    unsafe { transmute::<u128, __m128i>(number) }
}
