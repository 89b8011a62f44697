//! Sealing or opening a group of messages, one in each lane of a vector.

use std::{array, hint::black_box};

use super::{
    chunks::{CHUNK, Chunk, Tail, body_len, tail_mask},
    state::State,
};
use crate::{
    Direction,
    operation::Fixed,
    simd::{BLOCK_LEN, Block, BlockKernel, MAX_LANES, Vector},
};

pub type Job<'a> = Fixed<'a, CHUNK, BLOCK_LEN, CHUNK>;

/// Jobs of one direction: one, two or four, and no more than the path has lanes. Their lengths may
/// differ, at the price of idle lanes, but an empty message must run alone.
pub struct Group<'a, 'b, const N: usize>(pub [&'b mut Job<'a>; N]);

impl<const N: usize> BlockKernel for Group<'_, '_, N> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        if const { N == V::LANES } {
            run::<V, N>(self.0);
        } else if const { N < V::LANES } {
            self.run::<V::Half>();
        } else {
            unreachable!("the path has too few lanes");
        }
    }
}

#[inline(always)]
fn run<V: Vector, const N: usize>(jobs: [&mut Job<'_>; N]) {
    match jobs[0].direction {
        Direction::Seal => run_one_way::<V, N, false>(jobs),
        Direction::Open => run_one_way::<V, N, true>(jobs),
    }
}

#[inline(always)]
fn run_one_way<V: Vector, const N: usize, const OPEN: bool>(mut jobs: [&mut Job<'_>; N]) {
    let associated = jobs.each_ref().map(|job| job.associated);
    let (mut associated_tails, mut tails) = ([Tail::EMPTY; N], [Tail::EMPTY; N]);
    for lane in 0..N {
        associated_tails[lane].read(associated[lane]);
        tails[lane].read(jobs[lane].message);
    }
    let mut state =
        State::<V>::new(V::load_pairs(|lane| jobs[lane].key), V::load(|lane| *jobs[lane].nonce));
    absorb(&mut state, &associated, &associated_tails);
    crypt::<V, N, OPEN>(&mut state, &mut jobs, &mut tails);
    let lengths =
        [V::load(|lane| bits(associated[lane])), V::load(|lane| bits(jobs[lane].message))];
    finish::<V, N, OPEN>(state.into_tag(lengths), &mut jobs, &tails);
}

/// Absorbs associated data: all lanes together if they have as many chunks, or else each half.
#[inline(always)]
fn absorb<V: Vector>(state: &mut State<V>, associated: &[&[u8]], tails: &[Tail]) {
    let chunks = associated[0].len().div_ceil(CHUNK);
    if const { V::LANES > 1 } && associated.iter().any(|data| data.len().div_ceil(CHUNK) != chunks)
    {
        let ([mut lower, mut upper], middle) = (state.split(), V::LANES / 2);
        absorb(&mut lower, &associated[..middle], &tails[..middle]);
        absorb(&mut upper, &associated[middle..], &tails[middle..]);
        *state = State::join([lower, upper]);
    } else if chunks > 0 {
        for index in 0..chunks - 1 {
            state.absorb(V::load_pairs(|lane| &associated[lane].as_chunks().0[index]));
        }
        state.absorb(V::load_pairs(|lane| tails[lane].padded(associated[lane].len())));
    }
}

/// Encrypts or decrypts the messages, but leaves the last chunk of each output in its tail.
#[inline(always)]
fn crypt<V: Vector, const N: usize, const OPEN: bool>(
    state: &mut State<V>,
    jobs: &mut [&mut Job<'_>; N],
    tails: &mut [Tail; N],
) {
    if jobs[0].message.is_empty() {
        return;
    }
    let lens: [usize; N] = array::from_fn(|lane| jobs[lane].message.len());
    let mut bodies = jobs.each_mut().map(|job| {
        let len = body_len(job.message.len());
        &mut job.message.as_chunks_mut().0[..len]
    });
    crypt_bodies::<V, OPEN>(state, &mut bodies, 0);

    let input = V::load_pairs(|lane| tails[lane].padded(lens[lane]));
    let output = match OPEN {
        true => state.decrypt(input, Some(V::load_pairs(|lane| tail_mask(lens[lane])))),
        false => state.encrypt(input),
    };
    for (lane, tail) in tails.iter_mut().enumerate() {
        V::store_pair(output, lane, tail.replacement());
    }
}

/// Writes or checks the tags, and then completes the messages, or zeroes the forged ones.
#[inline(always)]
fn finish<V: Vector, const N: usize, const OPEN: bool>(
    tags: [V; 2],
    jobs: &mut [&mut Job<'_>; N],
    tails: &[Tail; N],
) {
    if OPEN {
        let given = V::load_pairs(|lane| jobs[lane].tag);
        let (first, second) = (tags[0] ^ given[0], tags[1] ^ given[1]);
        for (lane, job) in jobs.iter_mut().enumerate() {
            *job.authentic = are_zero([first.block(lane), second.block(lane)]);
        }
    } else {
        for (lane, job) in jobs.iter_mut().enumerate() {
            V::store_pair(tags, lane, job.tag);
            *job.authentic = true;
        }
    }
    for (job, tail) in jobs.iter_mut().zip(tails) {
        if !OPEN || *job.authentic {
            tail.write(job.message);
        } else {
            job.message.fill(0);
        }
    }
}

/// Folded into one word that the compiler cannot see through, the test cannot stop early.
#[inline(always)]
fn are_zero([first, second]: [Block; 2]) -> bool {
    let ones = u128::from_ne_bytes(first) | u128::from_ne_bytes(second);
    black_box(ones as u64 | (ones >> 64) as u64) == 0
}

/// Goes from chunk `start` with all lanes as far as the shortest body, then on with each half.
#[inline(always)]
fn crypt_bodies<V: Vector, const OPEN: bool>(
    state: &mut State<V>,
    bodies: &mut [&mut [Chunk]],
    start: usize,
) {
    let common = bodies.iter().map(|body| body.len()).min().unwrap_or(start);
    let mut texts: [&mut [Chunk]; MAX_LANES] = Default::default();
    for (text, body) in texts.iter_mut().zip(bodies.iter_mut()) {
        *text = &mut body[start..][..common - start];
    }
    crypt_evenly::<V, OPEN>(state, &mut texts[..V::LANES], common - start);
    if const { V::LANES > 1 } && bodies.iter().any(|body| body.len() > common) {
        let [mut lower, mut upper] = state.split();
        let (lower_bodies, upper_bodies) = bodies.split_at_mut(V::LANES / 2);
        crypt_bodies::<V::Half, OPEN>(&mut lower, lower_bodies, common);
        crypt_bodies::<V::Half, OPEN>(&mut upper, upper_bodies, common);
        *state = State::join([lower, upper]);
    }
}

/// Takes each lane through `count` chunks.
#[inline(always)]
fn crypt_evenly<V: Vector, const OPEN: bool>(
    state: &mut State<V>,
    texts: &mut [&mut [Chunk]],
    count: usize,
) {
    // Four lanes are quicker to load and store two chunks at a time.
    let doubles = if V::LANES == 4 { count / 2 } else { 0 };
    for index in 0..doubles {
        let mut rows = [V::zero(); MAX_LANES];
        for (row, text) in rows.iter_mut().zip(texts.iter()) {
            *row = V::read(text.as_chunks::<2>().0[index].as_flattened());
        }
        let mut blocks = V::transpose(rows);
        for chunk in blocks.as_chunks_mut().0 {
            *chunk = if OPEN { state.decrypt(*chunk, None) } else { state.encrypt(*chunk) };
        }
        for (row, text) in V::transpose(blocks).into_iter().zip(texts.iter_mut()) {
            row.write(text.as_chunks_mut::<2>().0[index].as_flattened_mut());
        }
    }
    for index in 2 * doubles..count {
        let input = V::load_pairs(|lane| &texts[lane][index]);
        let output = if OPEN { state.decrypt(input, None) } else { state.encrypt(input) };
        for (lane, text) in texts.iter_mut().enumerate() {
            V::store_pair(output, lane, &mut text[index]);
        }
    }
}

#[inline(always)]
fn bits(bytes: &[u8]) -> Block {
    (bytes.len() as u128 * 8).to_le_bytes()
}
