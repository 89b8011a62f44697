//! One lane, with SSE4.1, AES-NI and PCLMULQDQ.

use std::{arch::x86_64::*, mem::transmute};

use crate::simd::{Block, Vector, Wide};

#[derive(Clone, Copy)]
pub struct Xmm(pub(super) __m128i);

operators!(Xmm: _mm_and_si128, _mm_or_si128, _mm_xor_si128);

impl Vector for Xmm {
    const LANES: usize = 1;
    type Half = Self;

    binary! { aes_round: _mm_aesenc_si128, }
    whole_access!();

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        Self(unsafe { transmute::<Block, __m128i>(block(0)) })
    }

    #[inline(always)]
    fn block(self, _: usize) -> Block {
        // SAFETY: both types are 16 bytes, and any bits are valid in either.
        unsafe { transmute::<__m128i, Block>(self.0) }
    }
}

impl Wide for Xmm {
    type Single = Self;

    binary! {
        aes_last_round: _mm_aesenclast_si128,
        aes_inverse_round: _mm_aesdec_si128,
        aes_inverse_last_round: _mm_aesdeclast_si128,
        add_8: _mm_add_epi8,
        add_32: _mm_add_epi32,
        add_64: _mm_add_epi64,
        min_32: _mm_min_epu32,
        zip_low_32: _mm_unpacklo_epi32,
        zip_high_32: _mm_unpackhi_epi32,
        zip_low_64: _mm_unpacklo_epi64,
        zip_high_64: _mm_unpackhi_epi64,
        select_bytes: _mm_shuffle_epi8,
    }
    shifts! {
        shl_16: _mm_sll_epi16,
        shr_16: _mm_srl_epi16,
        sar_16: _mm_sra_epi16,
        shl_32: _mm_sll_epi32,
        shr_32: _mm_srl_epi32,
    }

    #[inline(always)]
    fn product<const HALVES: i32>(self, other: Self) -> Self {
        // SAFETY: the entry point has PCLMULQDQ.
        Self(unsafe { _mm_clmulepi64_si128::<HALVES>(self.0, other.0) })
    }

    #[inline(always)]
    fn select_words(self, table: &[u32; 16]) -> Self {
        let starts = (self & Self::splat_32(3)).shl_32(2).shuffle_words([0; 4]);
        // SAFETY: the entry point has SSE2, and the table is longer than the vector.
        Self(unsafe { _mm_loadu_si128(table.as_ptr().cast()) })
            .select_bytes(starts | Self::splat_32(0x0302_0100))
    }

    #[inline(always)]
    fn choose_by_top_bit(self, clear: Self, set: Self) -> Self {
        // SAFETY: the entry point has SSE4.1.
        Self(unsafe { _mm_blendv_epi8(clear.0, set.0, self.0) })
    }

    /// The low bit becomes the sign, which negates the negated value or else clears it.
    #[inline(always)]
    fn where_odd_16(self, value: u16) -> Self {
        // SAFETY: the entry point has SSSE3.
        Self(unsafe { _mm_sign_epi16(Self::splat_16(value.wrapping_neg()).0, self.shl_16(15).0) })
    }

    #[inline(always)]
    fn window<const BYTES: i32>(self, high: Self) -> Self {
        // SAFETY: the entry point has SSSE3.
        Self(unsafe { _mm_alignr_epi8::<BYTES>(high.0, self.0) })
    }

    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        previous
    }

    #[inline(always)]
    fn sum_of_lanes(self) -> Self {
        self
    }
}
