//! Gathers the jobs of a burst that can share the SIMD lanes.

use arrayvec::ArrayVec;

use super::{
    aes,
    job::{Job, well_formed},
    snow, stream, zuc,
};
use crate::{Cipher, Operation, snow_3g::Snow3g, zuc::Zuc};

/// So many jobs are sorted by length before they are dealt to the lanes.
const WAITING: usize = 64;

type Kernel = fn(&mut [Job<'_>]);

const KERNELS: [Kernel; 5] = [
    stream::cipher_all::<Snow3g>,
    stream::cipher_all::<Zuc>,
    snow::authenticate_all,
    aes::authenticate_all,
    zuc::authenticate_all,
];

/// The waiting jobs of each kernel.
pub struct Batches<'a>([ArrayVec<Job<'a>, WAITING>; KERNELS.len()]);

impl<'a> Batches<'a> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([ArrayVec::new(), ArrayVec::new(), ArrayVec::new(), ArrayVec::new(), ArrayVec::new()])
    }

    /// Runs the operation, now or by the time of [`Self::finish`].
    #[inline]
    pub fn push(&mut self, operation: Operation<'a>) {
        let cipher = operation.key.cipher();
        let kernel = match cipher {
            Cipher::Nea1 => 0,
            Cipher::Nea3 => 1,
            Cipher::Nia1 => 2,
            Cipher::Nia2 => 3,
            Cipher::Nia3 => 4,
            _ => return operation.run(),
        };
        let nonce = well_formed(operation.nonce, operation.associated, operation.message);
        let Some(nonce) = nonce.filter(|_| operation.tag.len() == cipher.tag_len()) else {
            return operation.run();
        };
        let Operation { key, direction, message, tag, authentic, .. } = operation;
        self.0[kernel].push(Job { key, nonce, direction, message, tag, authentic });
        if self.0[kernel].is_full() {
            self.run(kernel);
        }
    }

    #[inline]
    pub fn finish(&mut self) {
        for kernel in 0..KERNELS.len() {
            if !self.0[kernel].is_empty() {
                self.run(kernel);
            }
        }
    }

    /// A kernel gets its jobs longest first.
    fn run(&mut self, kernel: usize) {
        let jobs = &mut self.0[kernel];
        jobs.sort_unstable_by_key(|job| std::cmp::Reverse(job.message.len()));
        KERNELS[kernel](jobs);
        jobs.clear();
    }
}
