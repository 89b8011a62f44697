//! What the vectors of x86-64 can do besides AES rounds.

use std::ops::BitOr;

use super::{Block, Vector};

/// The shuffle that undoes the ShiftRows of an AES round to come.
pub const UNSHIFT_ROWS: Block = [0, 13, 10, 7, 4, 1, 14, 11, 8, 5, 2, 15, 12, 9, 6, 3];

/// A computation that [`Simd::run`](super::Simd::run) compiles for each width.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub trait Kernel {
    /// Whether it gains from AVX2's 256 bits even where AES and products must go half by half.
    const MOSTLY_INTEGER: bool = false;

    type Output;

    fn run<V: Wide>(self) -> Self::Output;
}

/// A vector that is also bytes, or little-endian numbers of the bits that a method's name gives.
/// A *word* has 32. No memory address depends on a vector's value.
pub trait Wide: Vector + BitOr<Output = Self> {
    const WORDS: usize = Self::BYTES / 4;
    /// How many low bits of an index [`select_words`](Self::select_words) reads.
    const SELECTOR_BITS: u32 = 2;

    /// The vector of one lane.
    type Single: Wide;

    fn aes_last_round(self, key: Self) -> Self;
    fn aes_inverse_round(self, key: Self) -> Self;
    fn aes_inverse_last_round(self, key: Self) -> Self;

    /// In each lane, the carry-less product of the halves that bits 0 and 4 of `HALVES` choose.
    fn product<const HALVES: i32>(self, other: Self) -> Self;

    fn add_8(self, other: Self) -> Self;
    fn add_32(self, other: Self) -> Self;
    fn add_64(self, other: Self) -> Self;
    fn min_32(self, other: Self) -> Self;

    fn shl_16(self, bits: u32) -> Self;
    fn shr_16(self, bits: u32) -> Self;
    /// Shifts in copies of the top bit.
    fn sar_16(self, bits: u32) -> Self;
    fn shl_32(self, bits: u32) -> Self;
    fn shr_32(self, bits: u32) -> Self;

    /// In each lane, takes numbers from the two in turn, out of their lower halves.
    fn zip_low_32(self, other: Self) -> Self;
    fn zip_high_32(self, other: Self) -> Self;
    fn zip_low_64(self, other: Self) -> Self;
    fn zip_high_64(self, other: Self) -> Self;

    /// In each lane, the bytes that the low four bits of `indices` name, or zero for a top bit.
    fn select_bytes(self, indices: Self) -> Self;

    /// The entry of `table` that each word's low bits name.
    fn select_words(self, table: &[u32; 16]) -> Self;

    /// For each byte, that of `set` if its top bit is set, and otherwise that of `clear`.
    fn choose_by_top_bit(self, clear: Self, set: Self) -> Self;

    /// `value` in the 16-bit numbers that are odd, and zero in the others.
    fn where_odd_16(self, value: u16) -> Self;

    /// In each lane, the block that starts `BYTES` into this one and runs on into `high`.
    fn window<const BYTES: i32>(self, high: Self) -> Self;

    /// Moves each block up a lane, and takes in the last one of `previous`.
    fn after(self, previous: Self) -> Self;

    /// The XOR of the lanes.
    fn sum_of_lanes(self) -> Self::Single;

    /// In each lane, the product of the low halves plus that of the high ones.
    #[inline(always)]
    fn dot(self, other: Self) -> Self {
        self.product::<0x00>(other) ^ self.product::<0x11>(other)
    }

    /// One lane, and then zeros.
    #[inline(always)]
    fn widen(single: Self::Single) -> Self {
        let first = single.block(0);
        Self::load(|lane| if lane == 0 { first } else { [0; _] })
    }

    #[inline(always)]
    fn first_word(self) -> u32 {
        u32::from_le_bytes(self.block(0).as_chunks().0[0])
    }

    #[inline(always)]
    fn splat_32(word: u32) -> Self {
        Self::splat((u128::from(word) * (u128::MAX / u128::from(u32::MAX))).to_le_bytes())
    }

    #[inline(always)]
    fn splat_16(number: u16) -> Self {
        Self::splat_32(u32::from(number) * 0x0001_0001)
    }

    #[inline(always)]
    fn splat_8(byte: u8) -> Self {
        Self::splat([byte; _])
    }

    /// Puts the bytes of every lane in this order.
    #[inline(always)]
    fn shuffle(self, order: Block) -> Self {
        self.select_bytes(Self::splat(order))
    }

    /// Puts the bytes of every word in this order.
    #[inline(always)]
    fn shuffle_words(self, order: [u8; 4]) -> Self {
        let starts = Self::splat([0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12]);
        self.select_bytes(starts | Self::splat_32(u32::from_le_bytes(order)))
    }

    #[inline(always)]
    fn swap_bytes_32(self) -> Self {
        self.shuffle_words([3, 2, 1, 0])
    }

    #[inline(always)]
    fn swap_bytes_64(self) -> Self {
        self.shuffle([7, 6, 5, 4, 3, 2, 1, 0, 15, 14, 13, 12, 11, 10, 9, 8])
    }

    #[inline(always)]
    fn rotate_left_32(self, bits: u32) -> Self {
        match bits {
            0 => self,
            8 => self.shuffle_words([3, 0, 1, 2]),
            16 => self.shuffle_words([2, 3, 0, 1]),
            24 => self.shuffle_words([1, 2, 3, 0]),
            _ => self.shl_32(bits) | self.shr_32(32 - bits),
        }
    }

    /// The XOR of each word's rotations by `bits`, `bits + 8` and `bits + 16`, for `bits` below 16.
    #[inline(always)]
    fn three_rotations(self, bits: u32) -> Self {
        // Whole bytes rotate in one instruction, and the three share the rest.
        let third = self.rotate_left_32(if bits < 8 { 0 } else { 24 });
        (third ^ self.rotate_left_32(8) ^ self.rotate_left_32(16)).rotate_left_32(bits % 8)
    }

    /// For each byte, the XOR of the entries for its low and its high four bits.
    #[inline(always)]
    fn map_nibbles(self, [low, high]: [Block; 2]) -> Self {
        let nibble = Self::splat_8(15);
        Self::splat(low).select_bytes(self & nibble)
            ^ Self::splat(high).select_bytes(self.shr_16(4) & nibble)
    }

    /// Within each byte.
    #[inline(always)]
    fn reverse_bits(self) -> Self {
        const REVERSED: u128 = 0x0008_040c_020a_060e_0109_050d_030b_070f;
        self.map_nibbles([(REVERSED << 4).to_be_bytes(), REVERSED.to_be_bytes()])
    }

    /// Puts each byte through an S-box, all of which is read.
    #[inline(always)]
    fn substitute(self, table: &[u8; 256]) -> Self {
        let (table, flipped) = (table.as_chunks().0, self ^ Self::splat_8(0x80));
        let mut rows = [self; 8];
        for (index, row) in rows.iter_mut().enumerate() {
            *row = Self::splat(table[index]).select_bytes(self)
                | Self::splat(table[index + 8]).select_bytes(flipped);
        }
        // Bits 6, 5 and 4 each halve the candidates.
        let mut selector = self;
        for half in [4, 2, 1] {
            selector = selector.add_8(selector);
            for index in 0..half {
                rows[index] = selector.choose_by_top_bit(rows[index], rows[index + half]);
            }
        }
        rows[0]
    }
}

/// Transposes the four by four words in each lane.
#[inline(always)]
pub fn transpose_words<V: Wide>([a, b, c, d]: [V; 4]) -> [V; 4] {
    let (ab_low, ab_high) = (a.zip_low_32(b), a.zip_high_32(b));
    let (cd_low, cd_high) = (c.zip_low_32(d), c.zip_high_32(d));
    [
        ab_low.zip_low_64(cd_low),
        ab_low.zip_high_64(cd_low),
        ab_high.zip_low_64(cd_high),
        ab_high.zip_high_64(cd_high),
    ]
}
