//! Finding each job of a burst partners of like length.
//!
//! A job waits until enough of its class have come to fill the lanes, and they then run at once.
//! Unlike sorting the burst first, this bookkeeping overlaps the AES rounds of the group before.

use arrayvec::ArrayVec;

use super::{Job, chunks::body_len, group::Group};
use crate::{CpuPath, simd::MAX_LANES};

const LENGTH_CLASSES: usize = u64::BITS as usize;
const DIRECTIONS: usize = 2;

/// The jobs of one direction and length class that wait.
type Class<'a> = ArrayVec<Job<'a>, { MAX_LANES - 1 }>;

pub struct Grouping<'a> {
    path: CpuPath,
    lanes: usize,
    /// For each direction, a bit for each length class that has a slot.
    used: [u64; DIRECTIONS],
    /// A class gets its slot on first use, so that a short burst need not clear them all.
    slot_of: [[u8; LENGTH_CLASSES]; DIRECTIONS],
    slots: ArrayVec<Class<'a>, { DIRECTIONS * LENGTH_CLASSES }>,
}

impl<'a> Grouping<'a> {
    #[inline(always)]
    pub fn new(path: CpuPath) -> Self {
        Self {
            path,
            lanes: path.block_lanes(),
            used: [0; DIRECTIONS],
            slot_of: [[0; LENGTH_CLASSES]; DIRECTIONS],
            slots: ArrayVec::new(),
        }
    }

    /// Runs the job now, or by the end of [`finish`](Self::finish).
    ///
    /// `{ job }` lends a moved copy. Lending `job` itself would pin it to the stack, and copying it
    /// from there to a slot stalls until the group before has finished.
    #[inline(always)]
    pub fn push(&mut self, job: Job<'a>) {
        if job.message.is_empty() || self.lanes == 1 {
            return self.path.run(Group([&mut { job }]));
        }
        let (direction, class) = (job.direction as usize, length_class(job.message.len()));
        if self.used[direction] >> class & 1 == 0 {
            self.used[direction] |= 1 << class;
            self.slot_of[direction][class] = self.slots.len() as u8;
            self.slots.push(Class::new());
        }
        let waiting = &mut self.slots[usize::from(self.slot_of[direction][class])];
        match &mut waiting[..] {
            [a] if self.lanes == 2 => self.path.run(Group([a, &mut { job }])),
            [a, b, c] => self.path.run(Group([a, b, c, &mut { job }])),
            _ => return waiting.push(job),
        }
        waiting.clear();
    }

    /// Groups the jobs that still wait with their nearest, from the longest down.
    #[inline]
    pub fn finish(&mut self) {
        for direction in 0..DIRECTIONS {
            if self.used[direction] != 0 {
                self.finish_direction(direction);
            }
        }
    }

    fn finish_direction(&mut self, direction: usize) {
        let mut slots: ArrayVec<_, { DIRECTIONS * LENGTH_CLASSES }> =
            self.slots.iter_mut().map(|class| &mut class[..]).collect();
        let (mut used, mut group) = (self.used[direction], ArrayVec::new());
        while let Some(class) = used.checked_ilog2() {
            used ^= 1 << class;
            let slot = usize::from(self.slot_of[direction][class as usize]);
            for job in std::mem::take(&mut slots[slot]) {
                group.push(job);
                if group.len() == self.lanes {
                    run(self.path, &mut group);
                }
            }
        }
        run(self.path, &mut group);
    }
}

#[inline]
fn run(path: CpuPath, group: &mut ArrayVec<&mut Job<'_>, MAX_LANES>) {
    match &mut group[..] {
        [a, b, c, d] => path.run(Group([a, b, c, d])),
        jobs => {
            let (pairs, odd) = jobs.as_chunks_mut();
            pairs.iter_mut().for_each(|[a, b]| path.run(Group([a, b])));
            odd.iter_mut().for_each(|job| path.run(Group([job])));
        }
    }
    group.clear();
}

/// One class for each number of chunks up to 16, and then eight for each doubling, up to 32 KiB.
#[inline]
fn length_class(len: usize) -> usize {
    let chunks = body_len(len);
    let doublings = (chunks | 8).ilog2() as usize - 3;
    (doublings * 8 + (chunks >> doublings)).min(LENGTH_CLASSES - 1)
}
