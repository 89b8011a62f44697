//! One lane at a time. It indexes tables by secrets, so its time may depend on them.

use super::{
    state::Words,
    tables::{DIV_ALPHA, FIELD_Q, FIELD_R, MUL_ALPHA, SQ, SR},
};
use crate::{keystream::MAX_WORDS, simd::Block};

impl Words for u32 {
    fn of([block, ..]: &[Block; MAX_WORDS]) -> [Self; 4] {
        std::array::from_fn(|index| Self::from_be_bytes(block.as_chunks().0[index]))
    }

    fn all(word: u32) -> Self {
        word
    }

    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    fn s1(self) -> Self {
        substitute_and_mix(self, &SR, FIELD_R)
    }

    fn s2(self) -> Self {
        substitute_and_mix(self, &SQ, FIELD_Q)
    }

    fn times_alpha(self) -> Self {
        self << 8 ^ MUL_ALPHA[(self >> 24) as usize]
    }

    fn over_alpha(self) -> Self {
        self >> 8 ^ DIV_ALPHA[(self & 0xff) as usize]
    }
}

fn substitute_and_mix(word: u32, table: &[u8; 256], field: u8) -> u32 {
    let bytes = u32::from_le_bytes(word.to_le_bytes().map(|byte| table[usize::from(byte)]));
    let pairs = bytes ^ bytes.rotate_right(8);
    let doubled = (pairs & 0x7f7f_7f7f) << 1 ^ ((pairs >> 7 & 0x0101_0101) * u32::from(field));
    doubled ^ bytes.rotate_right(8) ^ pairs.rotate_right(16)
}
