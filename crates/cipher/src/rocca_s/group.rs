//! Sealing or opening a group of messages, one in each lane of a vector.

use std::{array, hint::black_box};

use super::{
    chunks::{CHUNK, Chunk, Tail, body_len, tail_mask},
    state::State,
    vector::{Block, Vector},
};
use crate::Direction;

/// An [`Operation`](crate::Operation) whose lengths are known to suit Rocca-S.
pub struct Job<'a> {
    pub key: &'a Chunk,
    pub direction: Direction,
    pub nonce: &'a Block,
    pub associated: &'a [u8],
    pub message: &'a mut [u8],
    pub tag: &'a mut Chunk,
    pub authentic: &'a mut bool,
}

/// Runs jobs that agree in direction, in their chunks of associated data, and in whether the
/// message is empty. Messages may differ in length, at the price of idle lanes.
#[inline(always)]
pub fn run<V: Vector, const N: usize>(jobs: [&mut Job<'_>; N]) {
    const { assert!(N == V::LANES) };
    match jobs[0].direction {
        Direction::Seal => run_one_way::<V, N, false>(jobs),
        Direction::Open => run_one_way::<V, N, true>(jobs),
    }
}

#[inline(always)]
fn run_one_way<V: Vector, const N: usize, const OPEN: bool>(mut jobs: [&mut Job<'_>; N]) {
    let (has_associated, has_message) =
        (!jobs[0].associated.is_empty(), !jobs[0].message.is_empty());
    let (mut associated_tails, mut tails) = ([Tail::EMPTY; N], [Tail::EMPTY; N]);
    for lane in 0..N {
        if has_associated {
            associated_tails[lane].read(jobs[lane].associated);
        }
        tails[lane].read(jobs[lane].message);
    }

    let mut state = State::<V>::new(load(|lane| jobs[lane].key), V::load(|lane| *jobs[lane].nonce));

    if has_associated {
        for index in 0..body_len(jobs[0].associated.len()) {
            state.absorb(load(|lane| &jobs[lane].associated.as_chunks().0[index]));
        }
        state.absorb(load(|lane| associated_tails[lane].padded(jobs[lane].associated.len())));
    }

    if has_message {
        let lens: [usize; N] = array::from_fn(|lane| jobs[lane].message.len());
        let mut bodies = jobs.each_mut().map(|job| {
            let len = body_len(job.message.len());
            &mut job.message.as_chunks_mut().0[..len]
        });
        crypt_bodies::<V, OPEN>(&mut state, &mut bodies, 0);

        let input = load(|lane| tails[lane].padded(lens[lane]));
        let output = match OPEN {
            true => state.decrypt(input, Some(load(|lane| tail_mask(lens[lane])))),
            false => state.encrypt(input),
        };
        store(output, |lane, half, block| set_half(tails[lane].replacement(), half, block));
    }

    let tag = state.into_tag([
        V::load(|lane| bits(jobs[lane].associated)),
        V::load(|lane| bits(jobs[lane].message)),
    ]);

    let mut differences = [0; N];
    if OPEN {
        let given = load::<V>(|lane| jobs[lane].tag);
        store([tag[0].xor(given[0]), tag[1].xor(given[1])], |lane, _, block| {
            differences[lane] |= u128::from_ne_bytes(block);
        });
    } else {
        store(tag, |lane, half, block| set_half(jobs[lane].tag, half, block));
    }
    for (lane, job) in jobs.into_iter().enumerate() {
        tails[lane].write(job.message);
        // Folded to one opaque word, the comparison cannot be compiled to stop early.
        let difference = differences[lane] as u64 | (differences[lane] >> 64) as u64;
        *job.authentic = !OPEN || black_box(difference) == 0;
        if !*job.authentic {
            job.message.fill(0);
        }
    }
}

/// Goes from chunk `start` with all lanes as far as the shortest body, then on with each half.
#[inline(always)]
fn crypt_bodies<V: Vector, const OPEN: bool>(
    state: &mut State<V>,
    bodies: &mut [&mut [Chunk]],
    start: usize,
) {
    let common = bodies.iter().map(|body| body.len()).min().unwrap_or(start);
    for index in start..common {
        let input = load(|lane| &bodies[lane][index]);
        let output = if OPEN { state.decrypt(input, None) } else { state.encrypt(input) };
        store(output, |lane, half, block| set_half(&mut bodies[lane][index], half, block));
    }
    if const { V::LANES > 1 } && bodies.iter().any(|body| body.len() > common) {
        let [mut lower, mut upper] = state.split();
        let (lower_bodies, upper_bodies) = bodies.split_at_mut(V::LANES / 2);
        crypt_bodies::<V::Half, OPEN>(&mut lower, lower_bodies, common);
        crypt_bodies::<V::Half, OPEN>(&mut upper, upper_bodies, common);
        *state = State::join([lower, upper]);
    }
}

#[inline(always)]
fn load<'a, V: Vector>(chunk: impl Fn(usize) -> &'a Chunk) -> [V; 2] {
    [V::load(|lane| chunk(lane).as_chunks().0[0]), V::load(|lane| chunk(lane).as_chunks().0[1])]
}

/// Hands over each block with the numbers of its lane and of its half of the chunk.
#[inline(always)]
fn store<V: Vector>([first, second]: [V; 2], mut take: impl FnMut(usize, usize, Block)) {
    first.store(|lane, block| take(lane, 0, block));
    second.store(|lane, block| take(lane, 1, block));
}

#[inline(always)]
fn set_half(chunk: &mut Chunk, half: usize, block: Block) {
    chunk.as_chunks_mut::<{ CHUNK / 2 }>().0[half] = block;
}

#[inline(always)]
fn bits(bytes: &[u8]) -> Block {
    (bytes.len() as u128 * 8).to_le_bytes()
}
