//! CMAC on one message, or on up to 32 messages at once, each with its own key.
//!
//! A block cannot start before the last one is done, so one message leaves the AES units mostly idle.

#![allow(unsafe_code, reason = "the SIMD lanes' bounds are checked once for many blocks")]

use std::{array, hint::black_box, mem, ptr, slice};

use super::{
    aes::{Blocks, Nia2},
    job::Job,
};
use crate::{
    aes_kernels::{IN_FLIGHT, LaneKeys, MAX_BLOCKS_IN_FLIGHT, RoundKeys},
    simd::{BLOCK_LEN, Block, Kernel, Vector, Wide},
};

type EachLane<T> = [T; MAX_BLOCKS_IN_FLIGHT];

pub struct LoneCmac<'a>(pub &'a RoundKeys, pub Blocks<'a>);

impl Kernel for LoneCmac<'_> {
    type Output = Block;

    #[inline(always)]
    fn run<V: Wide>(self) -> Block {
        let Self(keys, Blocks { first, middle, last }) = self;
        let ending = [last.to_be_bytes(), [0; _]];
        let mut states = [V::Single::splat(first.unwrap_or(ending[0]))];
        for blocks in [middle, &ending[usize::from(first.is_none())..]] {
            for &block in blocks {
                keys.all_but_last_round(false, &mut states);
                states = [keys.last_round(false, states[0], Vector::splat(block))];
            }
        }
        states[0].block(0)
    }
}

/// NIA2 on jobs that come longest first.
pub struct Cmacs<'a, 'b>(pub &'b mut [Job<'a>]);

impl Kernel for Cmacs<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let (mut keys, mut loaded) = (LaneKeys::NONE, EachLane::default());
        for jobs in self.0.chunks_mut(IN_FLIGHT * V::LANES) {
            let macs = authenticate::<V>(jobs, &mut keys, &mut loaded);
            for (job, mac) in jobs.iter_mut().zip(&macs) {
                job.finish(mac.first_chunk().copied());
            }
        }
    }
}

/// `loaded` names the key that each lane of `keys` has.
#[inline(always)]
fn authenticate<V: Wide>(
    jobs: &[Job<'_>],
    keys: &mut LaneKeys,
    loaded: &mut EachLane<*const Nia2>,
) -> EachLane<Block> {
    let (mut firsts, mut lasts): (EachLane<Block>, EachLane<Block>) = Default::default();
    let (mut middles, mut chained) = (EachLane::<&[Block]>::default(), 0);
    for (lane, job) in (0..MAX_BLOCKS_IN_FLIGHT).zip(jobs) {
        let key = Nia2::of(job);
        if !ptr::eq(mem::replace(&mut loaded[lane], key), key) {
            keys.set(lane, key.round_keys());
        }
        let Blocks { first, middle, last } = key.blocks(job.nonce, job.message);
        (firsts[lane], middles[lane]) = (first.unwrap_or_default(), middle);
        lasts[lane] = last.to_be_bytes();
        chained += usize::from(first.is_some());
    }

    let mut states = EachLane::default();
    absorb::<V>(keys, &mut states, |lane| slice::from_ref(&firsts[lane]), 1);
    // The shortest drops out first. Its state is put aside, and its lane idles on lane 0's data.
    let (mut parked, mut done) = (EachLane::<Block>::default(), 0);
    for lane in (0..chained).rev() {
        let end = middles[lane].len();
        if end > done {
            let source = |other| if other <= lane { other } else { 0 };
            absorb::<V>(keys, &mut states, |other| &middles[source(other)][done..], end - done);
            done = end;
        }
        parked[lane] = states[lane];
    }
    absorb::<V>(keys, &mut parked, |lane| slice::from_ref(&lasts[lane]), 1);
    parked
}

/// For each of its first `count` blocks, adds the block to a lane's state and encrypts it.
#[inline(always)]
fn absorb<'a, V: Wide>(
    keys: &LaneKeys,
    states: &mut EachLane<Block>,
    blocks: impl Fn(usize) -> &'a [Block],
    count: usize,
) {
    let starts: EachLane<_> = array::from_fn(|lane| {
        if lane < IN_FLIGHT * V::LANES { blocks(lane)[..count].as_ptr() } else { ptr::null() }
    });
    let mut vectors = V::read_many(states);
    for block in 0..count {
        // Hidden, the offset serves all lanes. Otherwise each gets a pointer to count up in memory.
        let offset = black_box(block * BLOCK_LEN);
        keys.encrypt(
            &mut vectors,
            #[inline(always)]
            // SAFETY: each of these lanes has `count` blocks.
            |index| V::load(|lane| unsafe { *starts[index * V::LANES + lane].byte_add(offset) }),
        );
    }
    for (index, vector) in vectors.into_iter().enumerate() {
        vector.write(states[index * V::LANES..].as_flattened_mut());
    }
}
