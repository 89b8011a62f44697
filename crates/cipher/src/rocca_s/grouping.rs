//! Finding each job of a burst partners of like length.
//!
//! A job waits until enough of its class have come to fill the lanes, and they then run at once.
//! Unlike sorting the burst first, this bookkeeping overlaps the AES rounds of the group before.

use std::array;

use arrayvec::ArrayVec;

use super::{Job, chunks::body_len, group::Group};
use crate::{CpuPath, simd::MAX_LANES};

const LENGTH_CLASSES: usize = u64::BITS as usize;
const DIRECTIONS: usize = 2;
/// After so many jobs, those that still wait run with what partners there are.
const CAPACITY: usize = 128;

pub struct Grouping<'a> {
    path: CpuPath,
    /// For each direction, a bit for each length class in which jobs wait.
    waiting: [u64; DIRECTIONS],
    /// The number of the latest job of each such class.
    latest: [[u8; LENGTH_CLASSES]; DIRECTIONS],
    jobs: ArrayVec<Entry<'a>, CAPACITY>,
}

struct Entry<'a> {
    job: Job<'a>,
    /// The numbers of the `count` jobs of its class that wait, this one included, a byte each.
    numbers: u32,
    count: u32,
}

impl<'a> Grouping<'a> {
    #[inline(always)]
    pub fn new(path: CpuPath) -> Self {
        Self { path, waiting: [0; _], latest: [[0; _]; _], jobs: ArrayVec::new() }
    }

    /// Runs the job now, or by the end of [`finish`](Self::finish).
    ///
    /// `{ job }` lends a moved copy. Lending `job` itself would pin it to the stack, and copying it
    /// from there to the others stalls until the group before has finished.
    #[inline(always)]
    pub fn push(&mut self, job: Job<'a>) {
        let (path, lanes) = (self.path, self.path.block_lanes());
        if job.message.is_empty() || lanes == 1 {
            return path.run(Group([&mut { job }]));
        }
        let (direction, class) = (job.direction as usize, length_class(job.message.len()));
        let (waiting, latest) = (&mut self.waiting[direction], &mut self.latest[direction][class]);
        let (mut numbers, mut count) = (0, 1);
        if *waiting >> class & 1 == 1 {
            let partner = &mut self.jobs[usize::from(*latest)];
            (numbers, count) = (partner.numbers, partner.count + 1);
            if count as usize == lanes {
                *waiting ^= 1 << class;
                if lanes == 2 {
                    return path.run(Group([&mut partner.job, &mut { job }]));
                }
                let [a, b, c] = self.pick(&numbers.to_le_bytes());
                return path.run(Group([a, b, c, &mut { job }]));
            }
        }
        *waiting |= 1 << class;
        *latest = self.jobs.len() as u8;
        self.jobs.push(Entry { job, numbers: numbers << 8 | u32::from(*latest), count });
        if self.jobs.is_full() {
            self.finish();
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
            let latest = &self.jobs[usize::from(self.latest[direction][class as usize])];
            // A copy of fixed size has no branch to mispredict.
            numbers[count..][..MAX_LANES].copy_from_slice(&latest.numbers.to_le_bytes());
            count += latest.count as usize;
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
            let path = self.path;
            path.run(Group(self.pick::<N>(group)));
        }
        rest
    }

    /// The jobs with the first `N` of these numbers.
    #[inline(always)]
    fn pick<const N: usize>(&mut self, numbers: &[u8]) -> [&mut Job<'a>; N] {
        let entries = self.jobs.get_disjoint_mut(array::from_fn(|at| usize::from(numbers[at])));
        entries.expect("a job waits once").map(|entry| &mut entry.job)
    }
}

/// One class for each number of chunks up to 16, and then eight for each doubling, up to 32 KiB.
#[inline]
fn length_class(len: usize) -> usize {
    let chunks = body_len(len);
    let doublings = (chunks | 8).ilog2() as usize - 3;
    (doublings * 8 + (chunks >> doublings)).min(LENGTH_CLASSES - 1)
}
