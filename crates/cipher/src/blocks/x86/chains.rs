//! CBC encryption of sixteen messages at once, each with its own key.
//!
//! A block cannot start before the last one is done, so one message leaves the CPU mostly idle.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

use std::{arch::x86_64::*, cmp::Reverse, mem, ptr};

use arrayvec::ArrayVec;

use super::{LANES, States, aes::Aes, sm4::Sm4};
use crate::{
    Cipher, Direction, Key, Operation,
    blocks::{Block, whole_blocks},
    engine::Engine,
    lanes::{round_keys::has_vaes, x86::is_supported},
};

/// So many messages are sorted by length before they are dealt to the lanes.
const WAITING: usize = 64;
/// The most blocks of each lane between two looks at which lanes have ended.
const STRETCH: usize = 128;

/// An expanded key whose rounds can run in a lane.
pub trait Rounds: Engine {
    /// With fewer messages than this, each is quicker alone.
    const FEWEST: usize;

    /// The round keys of all the lanes.
    type Keys;

    fn no_keys() -> Self::Keys;

    fn copy_to_lane(&self, keys: &mut Self::Keys, lane: usize);

    /// # Safety
    /// The CPU must have AVX2 and AES-NI, and VAES if `VAES` is set.
    unsafe fn encrypt<const VAES: bool>(keys: &Self::Keys, states: &mut States);
}

/// What is left to encrypt of a message.
struct Chain<'a> {
    key: &'a Key,
    iv: Block,
    blocks: &'a mut [Block],
}

/// The CBC encryptions of a burst that wait for others to share the lanes with.
pub struct Chains<'a>(ArrayVec<Chain<'a>, WAITING>);

impl<'a> Chains<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self(ArrayVec::new())
    }

    /// Runs a well-formed CBC encryption by the time of [`Self::finish`], and gives back all else.
    #[inline]
    pub fn take(&mut self, operation: Operation<'a>) -> Option<Operation<'a>> {
        if matches!(operation.key.cipher(), Cipher::AesCbc | Cipher::Sm4Cbc)
            && operation.direction == Direction::Seal
            && operation.tag.is_empty()
            && let Ok(iv) = operation.nonce.try_into()
            && whole_blocks(operation.associated, operation.message).is_ok()
            && is_supported()
        {
            *operation.authentic = true;
            self.0.push(Chain {
                key: operation.key,
                iv,
                blocks: operation.message.as_chunks_mut().0,
            });
            if self.0.is_full() {
                self.run();
            }
            return None;
        }
        Some(operation)
    }

    #[inline]
    pub fn finish(&mut self) {
        if !self.0.is_empty() {
            self.run();
        }
    }

    /// The longest go first, so that the lanes end at about the same time.
    fn run(&mut self) {
        let kind = |chain: &Chain| (chain.key.cipher() == Cipher::Sm4Cbc, chain.key.expose().len());
        self.0.sort_unstable_by_key(|chain| (kind(chain), Reverse(chain.blocks.len())));
        for chains in self.0.chunk_by_mut(|a, b| kind(a) == kind(b)) {
            match kind(&chains[0]) {
                (true, _) => encrypt_all::<Sm4<true>>(chains, has_vaes()),
                (false, 16) => encrypt_all::<Aes<11, true>>(chains, has_vaes()),
                (false, 24) => encrypt_all::<Aes<13, true>>(chains, has_vaes()),
                (false, _) => encrypt_all::<Aes<15, true>>(chains, has_vaes()),
            }
        }
        self.0.clear();
    }
}

fn encrypt_all<R: Rounds>(chains: &mut [Chain<'_>], with_vaes: bool) {
    if chains.len() >= R::FEWEST {
        share_lanes::<R>(chains, with_vaes);
    }
    for Chain { key, iv, blocks } in chains.iter_mut().filter(|chain| !chain.blocks.is_empty()) {
        let outcome = key.engine().seal(iv, &[], blocks.as_flattened_mut(), &mut []);
        assert!(outcome.is_ok(), "the message is well formed");
    }
}

/// Advances the chains until too few are left. A lane that ends takes the next one.
fn share_lanes<R: Rounds>(chains: &mut [Chain<'_>], with_vaes: bool) {
    assert!(is_supported() && (has_vaes() || !with_vaes));
    let mut waiting = chains.iter_mut().filter(|chain| !chain.blocks.is_empty());
    let mut lanes: [Option<&mut Chain>; LANES] = Default::default();
    let (mut keys, mut loaded) = (R::no_keys(), [ptr::null(); LANES]);
    let (mut ivs, mut scratch) = ([Block::default(); LANES], [Block::default(); STRETCH]);
    loop {
        let (mut count, mut busy) = (STRETCH, 0);
        let mut starts = [scratch.as_mut_ptr(); LANES];
        for (index, lane) in lanes.iter_mut().enumerate() {
            if lane.as_ref().is_none_or(|chain| chain.blocks.is_empty()) {
                *lane = waiting.next();
            }
            let Some(chain) = lane else { continue };
            if !ptr::eq(mem::replace(&mut loaded[index], chain.key), chain.key) {
                let rounds: &R = chain.key.engine_as().expect("the chains are of one kind");
                rounds.copy_to_lane(&mut keys, index);
            }
            (ivs[index], starts[index]) = (chain.iv, chain.blocks.as_mut_ptr());
            (count, busy) = (count.min(chain.blocks.len()), busy + 1);
        }
        if busy < R::FEWEST {
            return;
        }
        // SAFETY: the instructions have been detected, and every lane has `count` blocks of a
        // message or of the scratch.
        unsafe {
            if with_vaes {
                advance_vaes::<R>(&keys, &ivs, &starts, count)
            } else {
                advance_aes_ni::<R>(&keys, &ivs, &starts, count)
            }
        }
        for chain in lanes.iter_mut().flatten() {
            let (done, rest) = mem::take(&mut chain.blocks).split_at_mut(count);
            (chain.iv, chain.blocks) = (done[count - 1], rest);
        }
    }
}

type Ivs = [Block; LANES];
type Starts = [*mut Block; LANES];

#[target_feature(enable = "avx2,aes,vaes")]
unsafe fn advance_vaes<R: Rounds>(keys: &R::Keys, ivs: &Ivs, starts: &Starts, count: usize) {
    // SAFETY: as the caller vouches.
    unsafe { advance::<R, true>(keys, ivs, starts, count) }
}

#[target_feature(enable = "avx2,aes")]
unsafe fn advance_aes_ni<R: Rounds>(keys: &R::Keys, ivs: &Ivs, starts: &Starts, count: usize) {
    // SAFETY: as the caller vouches.
    unsafe { advance::<R, false>(keys, ivs, starts, count) }
}

/// # Safety
/// As for [`Rounds::encrypt`], and each start must have `count` blocks to read and write.
#[inline(always)]
unsafe fn advance<R: Rounds, const VAES: bool>(
    keys: &R::Keys,
    ivs: &Ivs,
    starts: &Starts,
    count: usize,
) {
    // SAFETY: `Ivs` and `States` are 256 bytes of any bits, and the caller vouches for the rest.
    unsafe {
        let mut states = mem::transmute::<Ivs, States>(*ivs);
        for index in 0..count {
            let at = |lane: usize| starts[lane].add(index).cast::<__m128i>();
            for (pair, state) in states.iter_mut().enumerate() {
                *state =
                    _mm256_xor_si256(*state, _mm256_loadu2_m128i(at(2 * pair + 1), at(2 * pair)));
            }
            // Hoisting the keys out of the loop would only copy them to the stack.
            R::encrypt::<VAES>(std::hint::black_box(keys), &mut states);
            for (pair, state) in states.into_iter().enumerate() {
                _mm256_storeu2_m128i(at(2 * pair + 1), at(2 * pair), state);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bursts never reach these kernels on a CPU with VAES.
    #[test]
    fn kernels_without_vaes_agree_with_the_crates() {
        fn check<R: Rounds>(cipher: Cipher, key_len: usize) {
            let keys =
                Vec::from_iter((0..20).map(|n| Key::new(cipher, &vec![n; key_len]).unwrap()));
            let mut messages = Vec::from_iter((0..20).map(|n| vec![[n; 16]; n.into()]));
            let mut expected = messages.clone();
            let chains = keys.iter().zip(&mut messages);
            let chains = chains.map(|(key, blocks)| Chain { key, iv: [9; 16], blocks });
            encrypt_all::<R>(&mut Vec::from_iter(chains), false);
            for (key, blocks) in keys.iter().zip(&mut expected) {
                let library = (cipher.spec().reference)(key.expose());
                assert!(library.seal(&[9; 16], &[], blocks.as_flattened_mut(), &mut []).is_ok());
            }
            assert_eq!(messages, expected, "{cipher}");
        }
        if is_supported() {
            check::<Aes<13, true>>(Cipher::AesCbc, 24);
            check::<Sm4<true>>(Cipher::Sm4Cbc, 16);
        }
    }
}
