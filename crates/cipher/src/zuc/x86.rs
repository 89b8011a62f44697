//! Eight lanes with AVX2. Tables are loaded whole, and looked up within registers.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::arch::x86_64::*;

use super::tables::{D, S0, S1};
use crate::lanes::{
    LANES, Seed, Sink,
    x86::{Table, deliver, from_words, is_supported, within_words},
};

#[inline]
pub fn generate(seeds: &[Seed], len: usize, sink: impl Sink) {
    assert!(is_supported());
    // SAFETY: the instructions have just been detected.
    unsafe { generate_avx2(seeds, len, sink) }
}

#[target_feature(enable = "avx2,aes")]
fn generate_avx2(seeds: &[Seed], len: usize, sink: impl Sink) {
    let mut state = State::new(seeds);
    deliver(len, || state.step::<false>(), sink);
}

struct State {
    /// A ring of 31-bit cells, in which s0 is at `start`.
    lfsr: [__m256i; 16],
    start: usize,
    fsm: [__m256i; 2],
}

/// Rotates each cell left within its 31 bits, which multiplies it by a power of two.
macro_rules! times_two_to {
    ($power:literal, $cell:expr) => {
        _mm256_or_si256(
            _mm256_and_si256(_mm256_slli_epi32::<$power>($cell), _mm256_set1_epi32(i32::MAX)),
            _mm256_srli_epi32::<{ 31 - $power }>($cell),
        )
    };
}

impl State {
    #[inline]
    #[target_feature(enable = "avx2")]
    fn new(seeds: &[Seed]) -> Self {
        let mut cells = [[0; LANES]; 16];
        for (lane, Seed { key, iv }) in (0..LANES).zip(seeds) {
            for (index, cell) in cells.iter_mut().enumerate() {
                cell[lane] = u32::from(key[index]) << 23 | D[index] << 8 | u32::from(iv[index]);
            }
        }
        let mut state =
            Self { lfsr: cells.map(from_words), start: 0, fsm: [_mm256_setzero_si256(); 2] };
        for _ in 0..32 {
            state.step::<true>();
        }
        state.step::<false>();
        state
    }

    /// Only this module's entry point, which has AVX2, makes a state.
    #[inline(always)]
    fn step<const MIXING: bool>(&mut self) -> __m256i {
        let s = |index: usize| self.lfsr[(self.start + index) % 16];
        let [r1, r2] = self.fsm;
        // SAFETY: the entry point has AVX2.
        unsafe {
            let x0 = _mm256_blend_epi16::<0x55>(_mm256_slli_epi32::<1>(s(15)), s(14));
            let (x1, x2, x3) = (halves(s(11), s(9)), halves(s(7), s(5)), halves(s(2), s(0)));
            let w = _mm256_add_epi32(_mm256_xor_si256(x0, r1), r2);
            let old = add(add(s(0), times_two_to!(8, s(0))), times_two_to!(20, s(4)));
            let recent = add(times_two_to!(21, s(10)), times_two_to!(17, s(13)));
            let mut feedback = add(add(old, recent), times_two_to!(15, s(15)));
            if MIXING {
                feedback = add(feedback, _mm256_srli_epi32::<1>(w));
            }

            let (w1, w2) = (_mm256_add_epi32(r1, x1), _mm256_xor_si256(r2, x2));
            let u = _mm256_or_si256(_mm256_slli_epi32::<16>(w1), _mm256_srli_epi32::<16>(w2));
            let v = _mm256_or_si256(_mm256_slli_epi32::<16>(w2), _mm256_srli_epi32::<16>(w1));
            // S0 takes the high byte of each half word, and S1 the low one.
            let [high, low] = swap_bytes(l1(u), l2(v));
            self.fsm = swap_bytes(S0_TABLE.look_up(high), S1_TABLE.look_up(low));
            self.lfsr[self.start % 16] = feedback;
            self.start = (self.start + 1) % 16;
            _mm256_xor_si256(w, x3)
        }
    }
}

const S0_TABLE: &Table = &Table::new(&S0);
const S1_TABLE: &Table = &Table::new(&S1);

/// The low 16 bits of one cell, and then the high 16 of another.
#[inline]
#[target_feature(enable = "avx2")]
fn halves(low_of: __m256i, high_of: __m256i) -> __m256i {
    _mm256_or_si256(_mm256_slli_epi32::<16>(low_of), _mm256_srli_epi32::<15>(high_of))
}

/// Modulo 2^31 - 1.
#[inline]
#[target_feature(enable = "avx2")]
fn add(a: __m256i, b: __m256i) -> __m256i {
    let sum = _mm256_add_epi32(a, b);
    _mm256_add_epi32(
        _mm256_and_si256(sum, _mm256_set1_epi32(i32::MAX)),
        _mm256_srli_epi32::<31>(sum),
    )
}

/// The sum of the rotations by 0, 2, 10, 18 and 24 bits.
#[inline]
#[target_feature(enable = "avx2")]
fn l1(x: __m256i) -> __m256i {
    let [by_8, by_16, by_24] = byte_rotations(x);
    let sum = _mm256_xor_si256(_mm256_xor_si256(x, by_8), by_16);
    let rotated = _mm256_or_si256(_mm256_slli_epi32::<2>(sum), _mm256_srli_epi32::<30>(sum));
    _mm256_xor_si256(_mm256_xor_si256(x, by_24), rotated)
}

/// The sum of the rotations by 0, 8, 14, 22 and 30 bits.
#[inline]
#[target_feature(enable = "avx2")]
fn l2(x: __m256i) -> __m256i {
    let [by_8, by_16, by_24] = byte_rotations(x);
    let sum = _mm256_xor_si256(_mm256_xor_si256(by_8, by_16), by_24);
    let rotated = _mm256_or_si256(_mm256_slli_epi32::<6>(sum), _mm256_srli_epi32::<26>(sum));
    _mm256_xor_si256(_mm256_xor_si256(x, by_8), rotated)
}

#[inline]
#[target_feature(enable = "avx2")]
fn byte_rotations(x: __m256i) -> [__m256i; 3] {
    [
        _mm256_shuffle_epi8(x, const { within_words([3, 0, 1, 2]) }),
        _mm256_shuffle_epi8(x, const { within_words([2, 3, 0, 1]) }),
        _mm256_shuffle_epi8(x, const { within_words([1, 2, 3, 0]) }),
    ]
}

/// In each half word, exchanges the low byte of `a` and the high byte of `b`.
#[inline]
#[target_feature(enable = "avx2")]
fn swap_bytes(a: __m256i, b: __m256i) -> [__m256i; 2] {
    let low = _mm256_set1_epi16(0xff);
    [
        _mm256_or_si256(_mm256_andnot_si256(low, a), _mm256_srli_epi16::<8>(b)),
        _mm256_or_si256(_mm256_slli_epi16::<8>(a), _mm256_and_si256(low, b)),
    ]
}
