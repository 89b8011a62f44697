//! CBC encryption of up to 32 messages at once, each with its own key.
//!
//! A block cannot start before the last one is done, so one message leaves the CPU mostly idle.

#![allow(unsafe_code, reason = "the SIMD lanes' bounds are checked once for many blocks")]

use std::{cmp::Reverse, marker::PhantomData, mem, ptr};

use super::{aes::Aes, is_whole_blocks, sm4::Sm4};
use crate::{
    Cipher, CpuPath, Key, Operation,
    aes_kernels::{IN_FLIGHT, MAX_BLOCKS_IN_FLIGHT, sized_for},
    engine::{Engine, Input, fitted},
    simd::{BLOCK_LEN, Block, Kernel, Wide},
};

/// The most blocks of each lane between two looks at which lanes have ended.
const STRETCH: usize = 128;

/// An expanded key whose rounds can run in a lane.
pub trait Rounds: Engine {
    /// With fewer messages than this, each is quicker alone.
    const FEWEST: usize;
    /// As [`Kernel::MOSTLY_INTEGER`].
    const MOSTLY_INTEGER: bool;
    const NO_KEYS: Self::Keys;

    /// The round keys of all the lanes.
    type Keys;

    fn copy_to_lane<V: Wide>(&self, keys: &mut Self::Keys, lane: usize);

    /// Adds to each state what `input` gives for its index, and encrypts it.
    fn encrypt<V: Wide>(keys: &Self::Keys, states: &mut [V; IN_FLIGHT], input: impl Fn(usize) -> V);
}

/// What is left to encrypt of a message.
pub struct Chain<'a> {
    key: &'a Key,
    iv: Block,
    blocks: &'a mut [Block],
}

impl<'a> Chain<'a> {
    /// Takes a CBC encryption, or refuses it if it is malformed.
    #[inline]
    pub fn new(operation: Operation<'a>) -> Option<Self> {
        let Operation { key, nonce, message, authentic, .. } = operation
            .if_lengths_fit()?
            .refuse_unless(|operation| is_whole_blocks(operation.associated, operation.message))?;
        *authentic = true;
        Some(Self { key, iv: fitted(nonce), blocks: message.as_chunks_mut().0 })
    }

    /// The longest go first, so that the lanes end at about the same time.
    pub fn encrypt_all(path: CpuPath, chains: &mut [Self]) {
        let kind = |chain: &Chain| (chain.key.cipher() == Cipher::Sm4Cbc, chain.key.expose().len());
        chains.sort_unstable_by_key(|chain| (kind(chain), Reverse(chain.blocks.len())));
        for chains in chains.chunk_by_mut(|a, b| kind(a) == kind(b)) {
            match kind(&chains[0]) {
                (true, _) => encrypt_kind::<Sm4<true>>(path, chains),
                (false, 16) => encrypt_kind::<Aes<11, true>>(path, chains),
                (false, 24) => encrypt_kind::<Aes<13, true>>(path, chains),
                (false, _) => encrypt_kind::<Aes<15, true>>(path, chains),
            }
        }
    }
}

fn encrypt_kind<R: Rounds>(path: CpuPath, chains: &mut [Chain<'_>]) {
    if let Some(simd) = path.simd().filter(|_| chains.len() >= R::FEWEST) {
        let narrow = simd.at_most_256_bits();
        if sized_for(simd, chains.len()) != narrow {
            let fewest = IN_FLIGHT * narrow.block_lanes() + 1;
            simd.run(SharedLanes::<R> { chains, fewest, rounds: PhantomData });
        }
        narrow.run(SharedLanes::<R> { chains, fewest: R::FEWEST, rounds: PhantomData });
    }
    for Chain { key, iv, blocks } in chains.iter_mut().filter(|chain| !chain.blocks.is_empty()) {
        let input = Input { path, nonce: iv, associated: &[] };
        let outcome = key.engine().seal(input, blocks.as_flattened_mut(), &mut []);
        assert!(outcome.is_ok(), "the message is well formed");
    }
}

/// Advances the chains until fewer than `fewest` are left. A lane that ends takes the next one.
struct SharedLanes<'a, 'b, R> {
    chains: &'b mut [Chain<'a>],
    fewest: usize,
    rounds: PhantomData<R>,
}

impl<R: Rounds> Kernel for SharedLanes<'_, '_, R> {
    const MOSTLY_INTEGER: bool = R::MOSTLY_INTEGER;

    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let mut waiting = self.chains.iter_mut().filter(|chain| !chain.blocks.is_empty());
        let mut lanes: [Option<&mut Chain>; MAX_BLOCKS_IN_FLIGHT] = Default::default();
        let lanes = &mut lanes[..IN_FLIGHT * V::LANES];
        let (mut keys, mut loaded) = (R::NO_KEYS, [ptr::null(); MAX_BLOCKS_IN_FLIGHT]);
        let (mut ivs, mut scratch) = (Ivs::default(), [Block::default(); STRETCH]);
        loop {
            let (mut count, mut busy) = (STRETCH, 0);
            let mut starts = [scratch.as_mut_ptr(); MAX_BLOCKS_IN_FLIGHT];
            for (index, lane) in lanes.iter_mut().enumerate() {
                if lane.as_ref().is_none_or(|chain| chain.blocks.is_empty()) {
                    *lane = waiting.next();
                }
                let Some(chain) = lane else { continue };
                if !ptr::eq(mem::replace(&mut loaded[index], chain.key), chain.key) {
                    let rounds: &R = chain.key.engine_as().expect("the chains are of one kind");
                    rounds.copy_to_lane::<V>(&mut keys, index);
                }
                (ivs[index], starts[index]) = (chain.iv, chain.blocks.as_mut_ptr());
                (count, busy) = (count.min(chain.blocks.len()), busy + 1);
            }
            if busy < self.fewest {
                return;
            }
            // SAFETY: every lane has `count` blocks of a message or of the scratch.
            unsafe { advance::<R, V>(&keys, &ivs, &starts, count) };
            for chain in lanes.iter_mut().flatten() {
                let (done, rest) = mem::take(&mut chain.blocks).split_at_mut(count);
                (chain.iv, chain.blocks) = (done[count - 1], rest);
            }
        }
    }
}

type Ivs = [Block; MAX_BLOCKS_IN_FLIGHT];

/// # Safety
/// Each start must have `count` blocks to read and write.
#[inline(always)]
unsafe fn advance<R: Rounds, V: Wide>(
    keys: &R::Keys,
    ivs: &Ivs,
    starts: &[*mut Block; MAX_BLOCKS_IN_FLIGHT],
    count: usize,
) {
    let mut states = V::read_many(ivs);
    for block in 0..count {
        // Hidden, the offset serves all lanes. Otherwise each gets a pointer to count up in memory.
        let offset = std::hint::black_box(block * BLOCK_LEN);
        let at =
            |index: usize, lane: usize| starts[index * V::LANES + lane].wrapping_byte_add(offset);
        R::encrypt(
            keys,
            &mut states,
            #[inline(always)]
            // SAFETY: `block` is below `count`.
            |index| V::load(|lane| unsafe { *at(index, lane) }),
        );
        for (index, state) in states.into_iter().enumerate() {
            for lane in 0..V::LANES {
                // SAFETY: `block` is below `count`.
                unsafe { *at(index, lane) = state.block(lane) };
            }
        }
    }
}
