//! Cells in SIMD registers.

use super::state::{Cells, SIGMA};
use crate::simd::Wide;

impl<V: Wide> Cells for V {
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.add_32(other)
    }

    #[inline(always)]
    fn sigma(self) -> Self {
        self.shuffle(SIGMA)
    }

    #[inline(always)]
    fn up(self, reduction: u16) -> Self {
        self.shl_16(1) ^ self.sar_16(15) & Self::splat_16(reduction)
    }

    #[inline(always)]
    fn down(self, reduction: u16) -> Self {
        self.shr_16(1) ^ self.where_odd_16(reduction)
    }

    #[inline(always)]
    fn tap<const BYTES: i32>(self, high: Self) -> Self {
        self.window::<BYTES>(high)
    }
}
