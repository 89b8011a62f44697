//! Four lanes, with AVX-512 (F, BW, VL, VBMI and VBMI2), GFNI, VAES and VPCLMULQDQ.

use std::arch::x86_64::*;

use super::{xmm::Xmm, ymm::Ymm};
use crate::simd::{Block, Vector, Wide};

#[derive(Clone, Copy)]
pub struct Zmm(__m512i);

impl Zmm {
    /// The even lanes of both vectors, and their odd lanes.
    #[inline(always)]
    fn unzip(self, other: Self) -> [Self; 2] {
        // SAFETY: the entry point has AVX-512.
        unsafe {
            [
                Self(_mm512_shuffle_i64x2::<0x88>(self.0, other.0)),
                Self(_mm512_shuffle_i64x2::<0xdd>(self.0, other.0)),
            ]
        }
    }

    /// The bytes of the 128 in `table` that each byte's low seven bits name.
    #[inline(always)]
    fn select_among_128(self, table: &[u8]) -> Self {
        let (low, high) = (Self::read(table), Self::read(&table[Self::BYTES..]));
        // SAFETY: the entry point has VBMI.
        Self(unsafe { _mm512_permutex2var_epi8(low.0, self.0, high.0) })
    }
}

/// A bit for each of fewer than 64 bytes.
#[inline(always)]
fn mask(bytes: &[u8]) -> u64 {
    (1 << (bytes.len() % Zmm::BYTES)) - 1
}

operators!(Zmm: _mm512_and_si512, _mm512_or_si512, _mm512_xor_si512);

impl Vector for Zmm {
    const LANES: usize = 4;
    type Half = Ymm<true>;

    binary! { aes_round: _mm512_aesenc_epi128, }
    whole_access!();

    #[inline(always)]
    fn load(block: impl Fn(usize) -> Block) -> Self {
        Self::join([Ymm::load(&block), Ymm::load(|lane| block(2 + lane))])
    }

    #[inline(always)]
    fn block(self, lane: usize) -> Block {
        self.split()[lane / 2].block(lane % 2)
    }

    #[inline(always)]
    fn splat(block: Block) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_broadcast_i32x4(Xmm::splat(block).0) })
    }

    #[inline(always)]
    fn split(self) -> [Ymm<true>; 2] {
        // SAFETY: the entry point has AVX-512.
        unsafe {
            [Ymm(_mm512_castsi512_si256(self.0)), Ymm(_mm512_extracti64x4_epi64::<1>(self.0))]
        }
    }

    #[inline(always)]
    fn join([lower, upper]: [Ymm<true>; 2]) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(lower.0), upper.0) })
    }

    #[inline(always)]
    fn load_pairs<'a>(pair: impl Fn(usize) -> &'a [u8; 32]) -> [Self; 2] {
        let lower = Self::join([Ymm::read(pair(0)), Ymm::read(pair(1))]);
        lower.unzip(Self::join([Ymm::read(pair(2)), Ymm::read(pair(3))]))
    }

    #[inline(always)]
    fn store_pair([first, second]: [Self; 2], lane: usize, pair: &mut [u8; 32]) {
        // SAFETY: the entry point has AVX-512.
        let two_pairs = Self(unsafe {
            let start = _mm512_set1_epi64(lane as i64 / 2 * 4);
            let order = _mm512_add_epi64(start, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11));
            _mm512_permutex2var_epi64(first.0, order, second.0)
        });
        two_pairs.split()[lane % 2].write(pair);
    }

    #[inline(always)]
    fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let ([ab_even, ab_odd], [cd_even, cd_odd]) = (a.unzip(b), c.unzip(d));
        let ([first, third], [second, fourth]) = (ab_even.unzip(cd_even), ab_odd.unzip(cd_odd));
        [first, second, third, fourth]
    }

    #[inline(always)]
    fn read_short(bytes: &[u8]) -> Self {
        // SAFETY: the entry point has AVX-512, and the mask keeps the load within the slice.
        Self(unsafe { _mm512_maskz_loadu_epi8(mask(bytes), bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn write_short(self, bytes: &mut [u8]) {
        let mask = mask(bytes);
        // SAFETY: the entry point has AVX-512, and the mask keeps the store within the slice.
        unsafe { _mm512_mask_storeu_epi8(bytes.as_mut_ptr().cast(), mask, self.0) }
    }
}

impl Wide for Zmm {
    const SELECTOR_BITS: u32 = 4;

    type Single = Xmm;

    binary! {
        aes_last_round: _mm512_aesenclast_epi128,
        aes_inverse_round: _mm512_aesdec_epi128,
        aes_inverse_last_round: _mm512_aesdeclast_epi128,
        add_8: _mm512_add_epi8,
        add_32: _mm512_add_epi32,
        add_64: _mm512_add_epi64,
        min_32: _mm512_min_epu32,
        zip_low_32: _mm512_unpacklo_epi32,
        zip_high_32: _mm512_unpackhi_epi32,
        zip_low_64: _mm512_unpacklo_epi64,
        zip_high_64: _mm512_unpackhi_epi64,
        select_bytes: _mm512_shuffle_epi8,
    }
    shifts! {
        shl_16: _mm512_sll_epi16,
        shr_16: _mm512_srl_epi16,
        sar_16: _mm512_sra_epi16,
        shl_32: _mm512_sll_epi32,
        shr_32: _mm512_srl_epi32,
    }

    #[inline(always)]
    fn product<const HALVES: i32>(self, other: Self) -> Self {
        // SAFETY: the entry point has VPCLMULQDQ.
        Self(unsafe { _mm512_clmulepi64_epi128::<HALVES>(self.0, other.0) })
    }

    #[inline(always)]
    fn select_words(self, table: &[u32; 16]) -> Self {
        // SAFETY: the entry point has AVX-512, and the table is as long as the vector.
        Self(unsafe { _mm512_permutexvar_epi32(self.0, _mm512_loadu_si512(table.as_ptr().cast())) })
    }

    #[inline(always)]
    fn choose_by_top_bit(self, clear: Self, set: Self) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_mask_blend_epi8(_mm512_movepi8_mask(self.0), clear.0, set.0) })
    }

    #[inline(always)]
    fn where_odd_16(self, value: u16) -> Self {
        self.shl_16(15).sar_16(15) & Self::splat_16(value)
    }

    #[inline(always)]
    fn window<const BYTES: i32>(self, high: Self) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_alignr_epi8::<BYTES>(high.0, self.0) })
    }

    #[inline(always)]
    fn after(self, previous: Self) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_alignr_epi64::<6>(self.0, previous.0) })
    }

    #[inline(always)]
    fn sum_of_lanes(self) -> Xmm {
        let [lower, upper] = self.split();
        (lower ^ upper).sum_of_lanes()
    }

    #[inline(always)]
    fn rotate_left_32(self, bits: u32) -> Self {
        // SAFETY: the entry point has AVX-512.
        Self(unsafe { _mm512_rolv_epi32(self.0, Self::splat_32(bits).0) })
    }

    #[inline(always)]
    fn three_rotations(self, bits: u32) -> Self {
        self.rotate_left_32(bits) ^ self.rotate_left_32(bits + 8) ^ self.rotate_left_32(bits + 16)
    }

    #[inline(always)]
    fn reverse_bits(self) -> Self {
        let matrix = Self::splat([1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128]);
        // SAFETY: the entry point has GFNI.
        Self(unsafe { _mm512_gf2p8affine_epi64_epi8::<0>(self.0, matrix.0) })
    }

    #[inline(always)]
    fn substitute(self, table: &[u8; 256]) -> Self {
        self.choose_by_top_bit(self.select_among_128(table), self.select_among_128(&table[128..]))
    }
}
