//! Cells in a plain number.

use super::state::{Cells, SIGMA};

const LOW_BIT_OF_CELLS: u128 = u128::MAX / u16::MAX as u128;
const TOP_BIT_OF_WORDS: u128 = (u128::MAX / u32::MAX as u128) << 31;

impl Cells for u128 {
    fn add(self, other: Self) -> Self {
        let without_tops = (self & !TOP_BIT_OF_WORDS) + (other & !TOP_BIT_OF_WORDS);
        without_tops ^ (self ^ other) & TOP_BIT_OF_WORDS
    }

    fn sigma(self) -> Self {
        Self::from_le_bytes(SIGMA.map(|byte| self.to_le_bytes()[usize::from(byte)]))
    }

    fn up(self, reduction: u16) -> Self {
        self << 1 & !LOW_BIT_OF_CELLS ^ ((self >> 15 & LOW_BIT_OF_CELLS) * Self::from(reduction))
    }

    fn down(self, reduction: u16) -> Self {
        (self & !LOW_BIT_OF_CELLS) >> 1 ^ ((self & LOW_BIT_OF_CELLS) * Self::from(reduction))
    }

    fn tap<const BYTES: i32>(self, high: Self) -> Self {
        self >> (8 * BYTES) | high << (128 - 8 * BYTES)
    }
}
