//! Blocks as plain bytes, with the constant-time round of the `aes` crate.

use std::array;

use super::state::{Block, SIGMA, Vector};

impl Vector for Block {
    fn load(block: &Block) -> Self {
        *block
    }

    fn store(self) -> Block {
        self
    }

    fn xor(self, other: Self) -> Self {
        array::from_fn(|byte| self[byte] ^ other[byte])
    }

    fn add(mut self, other: Self) -> Self {
        for (lane, &other) in self.as_chunks_mut().0.iter_mut().zip(other.as_chunks().0) {
            *lane = u32::from_le_bytes(*lane).wrapping_add(u32::from_le_bytes(other)).to_le_bytes();
        }
        self
    }

    fn sigma(self) -> Self {
        SIGMA.map(|byte| self[usize::from(byte)])
    }

    fn aes_round(self) -> Self {
        let mut block = self.into();
        aes::hazmat::cipher_round(&mut block, &Default::default());
        block.into()
    }

    fn up(self, reduction: u16) -> Self {
        map_cells(self, |cell| cell << 1 ^ (cell >> 15).wrapping_neg() & reduction)
    }

    fn down(self, reduction: u16) -> Self {
        map_cells(self, |cell| cell >> 1 ^ (cell & 1).wrapping_neg() & reduction)
    }

    fn window<const BYTES: i32>(self, high: Self) -> Self {
        array::from_fn(|byte| [self, high].as_flattened()[byte + BYTES as usize])
    }
}

fn map_cells(mut block: Block, map: impl Fn(u16) -> u16) -> Block {
    for cell in block.as_chunks_mut().0 {
        *cell = map(u16::from_le_bytes(*cell)).to_le_bytes();
    }
    block
}
