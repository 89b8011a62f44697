//! SM4 on up to 32 blocks at once.
//!
//! The S-boxes of SM4 and AES both invert in a field of 256 elements. So SM4's is AES's between two
//! affine maps, as Markku-Juhani Saarinen's sm4ni showed, and each map is two byte shuffles.

use zeroize::Zeroizing;

use super::{chains::Rounds, library, whole_blocks};
use crate::{
    aes_kernels::{
        IN_FLIGHT,
        pass::{CbcDecryption, Ecb, Mode},
        sized_for,
    },
    engine::{Engine, Input, Outcome, fitted},
    simd::{BLOCK_LEN, Block, Kernel, MAX_BYTES, Simd, UNSHIFT_ROWS, Wide, transpose_words},
};

const ROUNDS: usize = 32;
/// FK of GB/T 32907.
const SYSTEM_PARAMETER: [u32; 4] = [0xa3b1_bac6, 0x56aa_3350, 0x677d_9197, 0xb270_22dc];

/// What a byte's low and high four bits each add to its image. The maps hold SM4's affine steps,
/// and the isomorphism that takes its field's generator to 0x23 in AES's.
type AffineMap = [Block; 2];
const BEFORE_AES: AffineMap = [
    0x3eb2_0e82_bb37_8b07_a12d_911d_24a8_1498_u128.to_be_bytes(),
    0x00dc_2ef2_c519_eb37_08d4_26fa_cd11_e33f_u128.to_be_bytes(),
];
const AFTER_AES: AffineMap = [
    0x6cd4_a61e_52ea_9820_0bb3_c179_358d_ff47_u128.to_be_bytes(),
    0x00e0_50b0_9d7d_cd2d_c020_9070_5dbd_0ded_u128.to_be_bytes(),
];

/// CBC if `CHAINED`, and otherwise ECB.
pub struct Sm4<const CHAINED: bool> {
    library: Box<dyn Engine>,
    round_keys: Zeroizing<[u32; ROUNDS]>,
}

impl<const CHAINED: bool> Sm4<CHAINED> {
    pub fn new(simd: Simd, key: &[u8]) -> Self {
        Self { library: library::sm4::<CHAINED>(key), round_keys: simd.run(Expansion(fitted(key))) }
    }
}

/// The path's vectors, unless the message is quicker without.
fn simd_for(input: Input<'_>, message: &[u8]) -> Option<Simd> {
    let blocks = message.len() / BLOCK_LEN;
    input.path.simd().filter(|_| blocks >= Sm4::<true>::FEWEST).map(|simd| sized_for(simd, blocks))
}

impl<const CHAINED: bool> Engine for Sm4<CHAINED> {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let (Some(simd), false) = (simd_for(input, message), CHAINED) else {
            return self.library.seal(input, message, tag);
        };
        whole_blocks(input.associated, message)?;
        simd.run(Pass { mode: Ecb::<false>, keys: &self.round_keys, message });
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        let Some(simd) = simd_for(input, message) else {
            return self.library.open(input, message, tag);
        };
        whole_blocks(input.associated, message)?;
        let keys = &self.round_keys;
        if CHAINED {
            simd.run(Pass { mode: CbcDecryption { iv: fitted(input.nonce) }, keys, message });
        } else {
            simd.run(Pass { mode: Ecb::<true>, keys, message });
        }
        Ok(())
    }
}

/// One message through a mode whose blocks do not wait for each other.
struct Pass<'a, M> {
    mode: M,
    keys: &'a [u32; ROUNDS],
    message: &'a mut [u8],
}

impl<M: Mode> Kernel for Pass<'_, M> {
    const MOSTLY_INTEGER: bool = true;

    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let mut carry = self.mode.first_carry::<V>();
        for stride in self.message.chunks_mut(IN_FLIGHT * V::BYTES) {
            let mut states = [V::zero(); IN_FLIGHT];
            for (index, (state, text)) in states.iter_mut().zip(stride.chunks(V::BYTES)).enumerate()
            {
                *state = M::input(carry, index, V::read_padded(text));
            }
            rounds(
                &mut states,
                #[inline(always)]
                |round, _| {
                    V::splat_32(self.keys[if M::DECRYPTS { ROUNDS - 1 - round } else { round }])
                },
            );
            for (state, text) in states.into_iter().zip(stride.chunks_mut(V::BYTES)) {
                (state ^ M::addend(&mut carry, V::read_padded(text))).write_cut(text);
            }
            M::next_stride(&mut carry);
        }
    }
}

/// For each round, a vector of keys for each half of the states, as [`transpose_words`] orders them.
#[repr(align(64))]
pub struct LaneKeys([[[u8; MAX_BYTES]; 2]; ROUNDS]);

impl Rounds for Sm4<true> {
    const FEWEST: usize = 4;
    const MOSTLY_INTEGER: bool = true;
    const NO_KEYS: LaneKeys = LaneKeys([[[0; _]; _]; _]);

    type Keys = LaneKeys;

    #[inline(always)]
    fn copy_to_lane<V: Wide>(&self, keys: &mut LaneKeys, lane: usize) {
        let (state, block) = (lane / V::LANES, lane % V::LANES);
        for (round, key) in keys.0.iter_mut().zip(self.round_keys.iter()) {
            round[state / 4].as_chunks_mut().0[4 * block + state % 4] = key.to_le_bytes();
        }
    }

    #[inline(always)]
    fn encrypt<V: Wide>(keys: &LaneKeys, states: &mut [V; IN_FLIGHT], input: impl Fn(usize) -> V) {
        for (index, state) in states.iter_mut().enumerate() {
            *state = *state ^ input(index);
        }
        rounds(
            states,
            #[inline(always)]
            |round, half| V::read(&keys.0[round][half]),
        );
    }
}

struct Expansion<'a>(&'a Block);

impl Kernel for Expansion<'_> {
    type Output = Zeroizing<[u32; ROUNDS]>;

    #[inline(always)]
    fn run<V: Wide>(self) -> Self::Output {
        let word = |at: usize| u32::from_be_bytes(self.0.as_chunks().0[at]) ^ SYSTEM_PARAMETER[at];
        let (mut words, mut keys) = ([0, 1, 2, 3].map(word), Zeroizing::new([0; ROUNDS]));
        for (round, key) in (0_u8..).zip(keys.iter_mut()) {
            let constant =
                u32::from_be_bytes([0, 1, 2, 3].map(|byte| (4 * round + byte).wrapping_mul(7)));
            let [a, b, c, d] = words;
            let mixed = substitute(V::Single::splat_32(b ^ c ^ d ^ constant)).first_word();
            *key = a ^ mixed ^ mixed.rotate_left(13) ^ mixed.rotate_left(23);
            words = [b, c, d, *key];
        }
        keys
    }
}

/// The two halves of the states take turns, which hides half of a round's latency.
#[inline(always)]
fn rounds<V: Wide>(states: &mut [V; IN_FLIGHT], key: impl Fn(usize, usize) -> V) {
    let halves: &mut [[V; 4]] = states.as_chunks_mut().0;
    let mut words = [transpose_words(halves[0]), transpose_words(halves[1])];
    for word in words.as_flattened_mut() {
        *word = word.swap_bytes_32();
    }
    for round in 0..ROUNDS {
        for (half, words) in words.iter_mut().enumerate() {
            let [a, b, c, d] = *words;
            let mixed = substitute(key(round, half) ^ b ^ c ^ d);
            *words = [b, c, d, a ^ mixed ^ mixed.rotate_left_32(24) ^ mixed.three_rotations(2)];
        }
    }
    for word in words.as_flattened_mut() {
        *word = word.swap_bytes_32();
    }
    for (half, [a, b, c, d]) in halves.iter_mut().zip(words) {
        *half = transpose_words([d, c, b, a]);
    }
}

#[inline(always)]
fn substitute<V: Wide>(bytes: V) -> V {
    let mapped = bytes.map_nibbles(BEFORE_AES).shuffle(UNSHIFT_ROWS);
    mapped.aes_last_round(V::zero()).map_nibbles(AFTER_AES)
}
