//! The steps of Rocca-S, on every lane of a vector at once.

use crate::simd::{Block, Vector};

const Z0: Block = 0x428a2f98_d728ae22_71374491_23ef65cd_u128.to_le_bytes();
const Z1: Block = 0xb5c0fbcf_ec4d3b2f_e9b5dba5_8189dbbc_u128.to_le_bytes();

/// The updates that initialisation and finalisation each take.
const MIXING_UPDATES: usize = 16;

#[derive(Clone, Copy)]
pub struct State<V>([V; 7]);

impl<V: Vector> State<V> {
    #[inline(always)]
    pub fn new([k0, k1]: [V; 2], nonce: V) -> Self {
        let (z0, z1) = (V::splat(Z0), V::splat(Z1));
        let mut state = Self([k1, nonce, z0, k0, z1, nonce ^ k1, V::zero()]);
        state.mix([z0, z1]);
        for (block, key) in state.0.iter_mut().zip([k0, k0, k1, k0, k0, k1, k1]) {
            *block = *block ^ key;
        }
        state
    }

    #[inline(always)]
    pub fn absorb(&mut self, chunk: [V; 2]) {
        // Nothing reads this keystream, so it is compiled away.
        self.update(chunk, [V::zero(); 2]);
    }

    #[inline(always)]
    pub fn encrypt(&mut self, plaintext: [V; 2]) -> [V; 2] {
        self.update(plaintext, plaintext)
    }

    /// `mask` clears the bytes past the message's end, where the state must take in zeros.
    #[inline(always)]
    pub fn decrypt(&mut self, ciphertext: [V; 2], mask: Option<[V; 2]>) -> [V; 2] {
        // Adding the plaintext afterwards lets all eight AES rounds run side by side.
        let mut plaintext = self.update([V::zero(); 2], ciphertext);
        if let Some(mask) = mask {
            plaintext = [plaintext[0] & mask[0], plaintext[1] & mask[1]];
        }
        self.0[1] = self.0[1] ^ plaintext[0];
        self.0[4] = self.0[4] ^ plaintext[1];
        plaintext
    }

    /// Takes the lengths of the associated data and of the message, in bits.
    #[inline(always)]
    pub fn into_tag(mut self, lengths: [V; 2]) -> [V; 2] {
        self.mix(lengths);
        let [s0, s1, s2, s3, s4, s5, s6] = self.0;
        [s0 ^ s1 ^ s2 ^ s3, s4 ^ s5 ^ s6]
    }

    #[inline(always)]
    pub fn split(self) -> [State<V::Half>; 2] {
        let mut halves = [State([V::Half::zero(); 7]); 2];
        for index in 0..7 {
            [halves[0].0[index], halves[1].0[index]] = self.0[index].split();
        }
        halves
    }

    #[inline(always)]
    pub fn join([lower, upper]: [State<V::Half>; 2]) -> Self {
        let mut state = Self([V::zero(); 7]);
        for index in 0..7 {
            state.0[index] = V::join([lower.0[index], upper.0[index]]);
        }
        state
    }

    #[inline(always)]
    fn mix(&mut self, chunk: [V; 2]) {
        for _ in 0..MIXING_UPDATES {
            self.absorb(chunk);
        }
    }

    /// Takes `input` into the state, and returns `text` XOR the keystream of the old state.
    #[inline(always)]
    fn update(&mut self, input: [V; 2], text: [V; 2]) -> [V; 2] {
        let [s0, s1, s2, s3, s4, s5, s6] = self.0;
        let [out0, out1, n1, n2, n3, n4, n5, n6] = V::aes_rounds([
            (s3 ^ s5, s0 ^ text[0]),
            (s4 ^ s6, s2 ^ text[1]),
            (s0, input[0]),
            (s1, s0),
            (s2, s6),
            (s3, input[1]),
            (s4, s3),
            (s5, s4),
        ]);
        self.0 = [s6 ^ s1, n1, n2, n3, n4, n5, n6];
        [out0, out1]
    }
}
