//! Finding each job of a burst a partner of like length.
//!
//! A job waits until another of its class comes, and the two then run at once. Unlike sorting the
//! burst first, this bookkeeping overlaps the AES rounds of the pair before.

use arrayvec::ArrayVec;

use super::{Job, RoccaSPath, chunks::body_len};

const LENGTH_CLASSES: usize = u64::BITS as usize;
const DIRECTIONS: usize = 2;
const NO_SLOT: u8 = u8::MAX;

pub struct Pairing<'a> {
    path: RoccaSPath,
    /// For each direction, a bit for each length class in which a job waits.
    waiting: [u64; DIRECTIONS],
    /// A class gets its slot on first use, so that a short burst need not clear them all.
    slot_of: [[u8; LENGTH_CLASSES]; DIRECTIONS],
    slots: ArrayVec<Job<'a>, { DIRECTIONS * LENGTH_CLASSES }>,
}

impl<'a> Pairing<'a> {
    #[inline]
    pub fn new(path: RoccaSPath) -> Self {
        Self {
            path,
            waiting: [0; DIRECTIONS],
            slot_of: [[NO_SLOT; LENGTH_CLASSES]; DIRECTIONS],
            slots: ArrayVec::new(),
        }
    }

    /// Runs the job now, or by the end of [`finish`](Self::finish).
    ///
    /// `{ job }` lends a moved copy. Lending `job` itself would pin it to the stack, and copying it
    /// from there to a slot stalls until the pair before has finished.
    #[inline]
    pub fn push(&mut self, job: Job<'a>) {
        if job.message.is_empty() {
            return self.path.run_one(&mut { job });
        }
        let (direction, class) = (job.direction as usize, length_class(job.message.len()));
        let has_partner = self.waiting[direction] >> class & 1 == 1;
        self.waiting[direction] ^= 1 << class;
        let slot = &mut self.slot_of[direction][class];
        match self.slots.get_mut(usize::from(*slot)) {
            Some(partner) if has_partner => self.path.run_two([partner, &mut { job }]),
            Some(finished) => *finished = job,
            None => {
                *slot = self.slots.len() as u8;
                self.slots.push(job);
            }
        }
    }

    /// Pairs the jobs that still wait with their nearest, from the longest down.
    pub fn finish(&mut self) {
        for (waiting, slot_of) in self.waiting.iter_mut().zip(&self.slot_of) {
            let mut take_longest = || {
                let class = waiting.checked_ilog2()?;
                *waiting ^= 1 << class;
                Some(usize::from(slot_of[class as usize]))
            };
            while let Some(longer) = take_longest() {
                let Some(shorter) = take_longest() else {
                    self.path.run_one(&mut self.slots[longer]);
                    break;
                };
                let pair = self.slots.get_disjoint_mut([longer, shorter]);
                self.path.run_two(pair.expect("each class has its own slot"));
            }
        }
    }
}

/// One class for each number of chunks up to 16, and then eight for each doubling, up to 32 KiB.
#[inline]
fn length_class(len: usize) -> usize {
    let chunks = body_len(len);
    let doublings = (chunks | 8).ilog2() as usize - 3;
    (doublings * 8 + (chunks >> doublings)).min(LENGTH_CLASSES - 1)
}
