//! Finding each job of a burst partners of like length.
//!
//! A job waits until enough of its class have come to fill the lanes, and they then run at once.
//! Unlike sorting the burst first, this bookkeeping overlaps the AES rounds of the group before.

use arrayvec::ArrayVec;

use super::{Job, chunks::body_len, group::Group};
use crate::{CpuPath, simd::MAX_LANES};

const LENGTH_CLASSES: usize = u64::BITS as usize;
const DIRECTIONS: usize = 2;
/// After so many jobs, those that still wait run with what partners there are.
const CAPACITY: usize = 128;

/// The numbers of the jobs of one direction and length class that wait.
#[derive(Clone, Copy)]
struct Class {
    len: u8,
    jobs: [u8; MAX_LANES - 1],
}

pub struct Grouping<'a> {
    path: CpuPath,
    /// For each direction, a bit for each length class in which jobs wait.
    waiting: [u64; DIRECTIONS],
    classes: [[Class; LENGTH_CLASSES]; DIRECTIONS],
    jobs: ArrayVec<Job<'a>, CAPACITY>,
}

impl<'a> Grouping<'a> {
    #[inline(always)]
    pub fn new(path: CpuPath) -> Self {
        let classes = [[Class { len: 0, jobs: [0; _] }; _]; _];
        Self { path, waiting: [0; _], classes, jobs: ArrayVec::new() }
    }

    /// Runs the job now, or by the end of [`finish`](Self::finish).
    ///
    /// `{ job }` lends a moved copy. Lending `job` itself would pin it to the stack, and copying it
    /// from there to the others stalls until the group before has finished.
    #[inline(always)]
    pub fn push(&mut self, job: Job<'a>) {
        let lanes = self.path.block_lanes();
        if job.message.is_empty() || lanes == 1 {
            return self.path.run(Group([&mut { job }]));
        }
        let (direction, class) = (job.direction as usize, length_class(job.message.len()));
        let Class { len, jobs: numbers } = &mut self.classes[direction][class];
        if usize::from(*len) + 1 < lanes {
            numbers[usize::from(*len)] = self.jobs.len() as u8;
            *len += 1;
            self.waiting[direction] |= 1 << class;
            self.jobs.push(job);
            if self.jobs.is_full() {
                self.finish();
            }
            return;
        }
        self.waiting[direction] ^= 1 << class;
        if std::mem::take(len) == 1 {
            self.path.run(Group([&mut self.jobs[usize::from(numbers[0])], &mut { job }]));
        } else {
            let [a, b, c] = pick(&mut self.jobs, numbers);
            self.path.run(Group([a, b, c, &mut { job }]));
        }
    }

    /// Groups the jobs that still wait with their nearest, from the longest down.
    #[inline]
    pub fn finish(&mut self) {
        for direction in 0..DIRECTIONS {
            if self.waiting[direction] != 0 {
                self.finish_direction(direction);
            }
        }
        self.jobs.clear();
    }

    fn finish_direction(&mut self, direction: usize) {
        let (mut numbers, mut count) = ([0; CAPACITY + MAX_LANES], 0);
        while let Some(class) = self.waiting[direction].checked_ilog2() {
            self.waiting[direction] ^= 1 << class;
            let Class { len, jobs } = &mut self.classes[direction][class as usize];
            // A copy of fixed size has no branch to mispredict.
            numbers[count..][..jobs.len()].copy_from_slice(jobs);
            count += usize::from(std::mem::take(len));
        }
        let mut rest = &numbers[..count];
        if self.path.block_lanes() == 4 {
            rest = self.run_groups::<4>(rest);
        }
        rest = self.run_groups::<2>(rest);
        self.run_groups::<1>(rest);
    }

    /// Gives back the numbers that fill no group.
    #[inline(always)]
    fn run_groups<'b, const N: usize>(&mut self, numbers: &'b [u8]) -> &'b [u8] {
        let (groups, rest) = numbers.as_chunks::<N>();
        for group in groups {
            self.path.run(Group(pick(&mut self.jobs, group)));
        }
        rest
    }
}

#[inline(always)]
fn pick<'a, T, const N: usize>(jobs: &'a mut [T], numbers: &[u8; N]) -> [&'a mut T; N] {
    jobs.get_disjoint_mut(std::array::from_fn(|index| usize::from(numbers[index]))).expect("a job waits once")
}

/// One class for each number of chunks up to 16, and then eight for each doubling, up to 32 KiB.
#[inline]
fn length_class(len: usize) -> usize {
    let chunks = body_len(len);
    let doublings = (chunks | 8).ilog2() as usize - 3;
    (doublings * 8 + (chunks >> doublings)).min(LENGTH_CLASSES - 1)
}
