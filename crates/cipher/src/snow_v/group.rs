//! Sealing and opening a group of messages, one in each lane of a vector.

use std::cmp::Reverse;

use ctutils::CtEq;

use super::{
    KEY_LEN, ghash,
    state::{Cells, State},
};
use crate::{
    CpuPath, Direction, Operation,
    operation::Fixed,
    simd::{BLOCK_LEN, Block, Kernel, MAX_LANES, Wide},
};

pub type Job<'a> = Fixed<'a, KEY_LEN, BLOCK_LEN, BLOCK_LEN>;

/// Refuses an operation whose lengths do not suit.
#[inline]
pub fn job(operation: Operation<'_>) -> Option<Job<'_>> {
    Job::new(operation.refuse_unless(|operation| !is_too_long(operation.message))?)
}

pub fn run_all(path: CpuPath, jobs: &mut [Job<'_>]) {
    jobs.sort_unstable_by_key(|job| Reverse(job.message.len()));
    jobs.chunks_mut(path.block_lanes()).for_each(|jobs| run(path, jobs));
}

/// The tag of the job's message, which must be ciphertext.
#[inline(always)]
fn tag_of(job: &Job<'_>, path: CpuPath, hash_key: &Block, mask: Block) -> Block {
    let hash = ghash::hash(path, hash_key, job.associated, job.message);
    (u128::from_ne_bytes(hash) ^ u128::from_ne_bytes(mask)).to_ne_bytes()
}

/// The limit is that of AES-GCM, whose hash this is.
#[inline]
pub fn is_too_long(message: &[u8]) -> bool {
    message.len() as u64 > (1 << 36) - 32
}

/// Runs no more jobs than the path has lanes.
#[inline]
pub fn run(path: CpuPath, jobs: &mut [Job<'_>]) {
    match path.simd() {
        Some(simd) => simd.run(Group(path, jobs)),
        None => run_portably(path, jobs),
    }
}

fn run_portably(path: CpuPath, jobs: &mut [Job<'_>]) {
    run_lanes::<u128>(path, jobs);
}

struct Group<'a, 'b>(CpuPath, &'b mut [Job<'a>]);

impl Kernel for Group<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let Self(path, jobs) = self;
        if const { V::LANES > 1 } && jobs.len() > 1 {
            run_lanes::<V>(path, jobs);
        } else {
            run_lanes::<V::Single>(path, jobs);
        }
    }
}

#[inline(always)]
fn run_lanes<V: Cells>(path: CpuPath, jobs: &mut [Job<'_>]) {
    let job = |lane: usize| jobs.get(lane).unwrap_or(&jobs[0]);
    let mut state =
        State::for_gcm(V::load_pairs(|lane| job(lane).key), V::load(|lane| *job(lane).nonce));
    let (mut hash_keys, mut masks) = ([[0; BLOCK_LEN]; MAX_LANES], [[0; BLOCK_LEN]; MAX_LANES]);
    state.next().write(hash_keys.as_flattened_mut());
    state.next().write(masks.as_flattened_mut());

    let mut messages: [&mut [u8]; MAX_LANES] = Default::default();
    for (lane, job) in (0..V::LANES).zip(jobs.iter_mut()) {
        *job.authentic = job.direction == Direction::Seal
            || tag_of(job, path, &hash_keys[lane], masks[lane]).ct_eq(job.tag).to_bool();
        if *job.authentic {
            messages[lane] = job.message;
        } else {
            job.message.fill(0);
        }
    }
    apply(state, messages);
    for (lane, job) in (0..V::LANES).zip(jobs) {
        if job.direction == Direction::Seal {
            *job.tag = tag_of(job, path, &hash_keys[lane], masks[lane]);
        }
    }
}

/// Adds each lane's keystream to its message.
#[inline(always)]
fn apply<V: Cells>(mut state: State<V>, messages: [&mut [u8]; MAX_LANES]) {
    let longest = messages[..V::LANES].iter().map(|message| message.len()).max().unwrap_or(0);
    for turn in 0..longest.div_ceil(V::BYTES) {
        let mut rows = [V::zero(); MAX_LANES];
        for row in &mut rows[..V::LANES] {
            *row = state.next();
        }
        let keystreams = V::transpose(rows);
        for lane in 0..V::LANES {
            keystreams[lane].xor_into(messages[lane], turn * V::BYTES);
        }
    }
}
