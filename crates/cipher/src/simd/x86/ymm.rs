//! Two lanes, with AVX2.

use std::arch::x86_64::*;

use super::xmm::Xmm;
use crate::simd::{Block, Vector, Wide};

/// Without `VAES`, which stands for VPCLMULQDQ too, AES rounds and products go half by half.
#[derive(Clone, Copy)]
pub struct Ymm<const VAES: bool>(pub(super) __m256i);

macro_rules! whole_or_by_halves {
    ($($method:ident $(<$constant:ident>)?: $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method$(<const $constant: i32>)?(self, other: Self) -> Self {
            if VAES {
                // SAFETY: the entry point has VAES and VPCLMULQDQ.
                return Self(unsafe { $intrinsic$(::<$constant>)?(self.0, other.0) });
            }
            let ([a, b], [c, d]) = (self.split(), other.split());
            Self::join([a.$method$(::<$constant>)?(c), b.$method$(::<$constant>)?(d)])
        }
    )*};
}

operators!(Ymm<VAES>: _mm256_and_si256, _mm256_or_si256, _mm256_xor_si256);

impl<const VAES: bool> Vector for Ymm<VAES> {
    const LANES: usize = 2;
    type Half = Xmm;

    whole_or_by_halves! { aes_round: _mm256_aesenc_epi128, }
    whole_access!();

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        Self::join([Xmm::splat(block(0)), Xmm::splat(block(1))])
    }

    #[inline(always)]
    fn block(self, lane: usize) -> Block {
        self.split()[lane].block(0)
    }

    #[inline(always)]
    fn split(self) -> [Xmm; 2] {
        // SAFETY: the entry point has AVX2.
        unsafe { [Xmm(_mm256_castsi256_si128(self.0)), Xmm(_mm256_extracti128_si256::<1>(self.0))] }
    }

    #[inline(always)]
    fn join([lower, upper]: [Xmm; 2]) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_set_m128i(upper.0, lower.0) })
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let ([a0, a1], [b0, b1]) = (a.split(), b.split());
        [Self::join([a0, b0]), Self::join([a1, b1]), c, d]
    }
}

impl<const VAES: bool> Wide for Ymm<VAES> {
    type Single = Xmm;

    whole_or_by_halves! {
        aes_last_round: _mm256_aesenclast_epi128,
        aes_inverse_round: _mm256_aesdec_epi128,
        aes_inverse_last_round: _mm256_aesdeclast_epi128,
        product<HALVES>: _mm256_clmulepi64_epi128,
    }
    binary! {
        add_8: _mm256_add_epi8,
        add_32: _mm256_add_epi32,
        add_64: _mm256_add_epi64,
        min_32: _mm256_min_epu32,
        zip_low_32: _mm256_unpacklo_epi32,
        zip_high_32: _mm256_unpackhi_epi32,
        zip_low_64: _mm256_unpacklo_epi64,
        zip_high_64: _mm256_unpackhi_epi64,
        select_bytes: _mm256_shuffle_epi8,
    }
    shifts! {
        shl_16: _mm256_sll_epi16,
        shr_16: _mm256_srl_epi16,
        sar_16: _mm256_sra_epi16,
        shl_32: _mm256_sll_epi32,
        shr_32: _mm256_srl_epi32,
    }

    #[inline(always)]
    fn select_words(self, table: &[u32; 16]) -> Self {
        // SAFETY: the entry point has AVX2, and the table is longer than a lane.
        Self(unsafe {
            let table = _mm256_broadcastsi128_si256(_mm_loadu_si128(table.as_ptr().cast()));
            _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(table), self.0))
        })
    }

    #[inline(always)]
    fn choose_by_top_bit(self, clear: Self, set: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_blendv_epi8(clear.0, set.0, self.0) })
    }

    #[inline(always)]
    fn where_odd_16(self, value: u16) -> Self {
        let negated = Self::splat_16(value.wrapping_neg());
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_sign_epi16(negated.0, self.shl_16(15).0) })
    }

    #[inline(always)]
    fn window<const BYTES: i32>(self, high: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_alignr_epi8::<BYTES>(high.0, self.0) })
    }

    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        // SAFETY: the entry point has AVX2.
        Self(unsafe { _mm256_permute2x128_si256::<0x21>(previous.0, self.0) })
    }

    #[inline(always)]
    fn sum_of_lanes(self) -> Xmm {
        let [lower, upper] = self.split();
        lower ^ upper
    }
}
