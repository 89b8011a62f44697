//! The key schedule of AES, which the `aes` crate keeps to itself, and the rounds with one key.

use zeroize::Zeroizing;

use crate::simd::{Block, Kernel, Simd, Vector, Wide};

/// `N` round keys: 11, 13 or 15.
pub struct RoundKeys<const N: usize = 11>(Zeroizing<[Block; N]>);

impl<const N: usize> RoundKeys<N> {
    const KEY_WORDS: usize = N - 7;

    /// FIPS 197, section 5.2.
    pub fn new(simd: Simd, key: &[u8]) -> Self {
        let mut keys = Zeroizing::new([Block::default(); N]);
        keys.as_flattened_mut()[..4 * Self::KEY_WORDS].copy_from_slice(key);
        let words = keys.as_flattened_mut().as_chunks_mut().0;
        for index in Self::KEY_WORDS..words.len() {
            let last = u32::from_le_bytes(words[index - 1]);
            let mixed = match index % Self::KEY_WORDS {
                0 => {
                    let constant =
                        [1, 2, 4, 8, 16, 32, 64, 128, 0x1b, 0x36][index / Self::KEY_WORDS - 1];
                    simd.run(SubWord(last)).rotate_right(8) ^ constant
                }
                4 if Self::KEY_WORDS == 8 => simd.run(SubWord(last)),
                _ => last,
            };
            words[index] =
                (u32::from_le_bytes(words[index - Self::KEY_WORDS]) ^ mixed).to_le_bytes();
        }
        Self(keys)
    }

    #[inline]
    pub fn blocks(&self) -> &[Block; N] {
        &self.0
    }

    /// Those of the equivalent inverse cipher: FIPS 197, section 5.3.5.
    pub fn inverse(&self, simd: Simd) -> Self {
        let mut keys = self.0.clone();
        keys.reverse();
        for key in &mut keys[1..N - 1] {
            *key = simd.run(InvMixColumns(*key));
        }
        Self(keys)
    }

    #[inline(always)]
    pub fn all_but_last_round<V: Wide, const STATES: usize>(
        &self,
        inverse: bool,
        states: &mut [V; STATES],
    ) {
        let first = V::splat(self.0[0]);
        for state in states.iter_mut() {
            *state = *state ^ first;
        }
        for &key in &self.0[1..N - 1] {
            let key = V::splat(key);
            for state in states.iter_mut() {
                *state = if inverse { state.aes_inverse_round(key) } else { state.aes_round(key) };
            }
        }
    }

    /// Also adds `addend`, which so does not wait for the round.
    #[inline(always)]
    pub fn last_round<V: Wide>(&self, inverse: bool, state: V, addend: V) -> V {
        let key = V::splat(self.0[N - 1]) ^ addend;
        if inverse { state.aes_inverse_last_round(key) } else { state.aes_last_round(key) }
    }
}

struct SubWord(u32);

impl Kernel for SubWord {
    type Output = u32;

    /// With all columns equal, ShiftRows does nothing.
    #[inline(always)]
    fn run<V: Wide>(self) -> u32 {
        V::Single::splat_32(self.0).aes_last_round(Vector::zero()).first_word()
    }
}

struct InvMixColumns(Block);

impl Kernel for InvMixColumns {
    type Output = Block;

    /// All else in the two rounds cancels out.
    #[inline(always)]
    fn run<V: Wide>(self) -> Block {
        let zero = V::Single::zero();
        V::Single::splat(self.0).aes_last_round(zero).aes_inverse_round(zero).block(0)
    }
}
