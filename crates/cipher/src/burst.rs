//! Running many operations at once.

use arrayvec::ArrayVec;

use crate::{
    Cipher, CpuPath, Direction, Operation,
    blocks::Chain,
    mobile::{self, Nea, Nia1, Nia3, stream},
    rocca_s::{self, Grouping},
    snow_3g::Snow3g,
    snow_v,
    zuc::Zuc,
};

/// Runs a burst of operations, with the same results as [`Operation::run`] on each.
///
/// The burst may mix keys, ciphers, directions and lengths, and may be of any size. Messages of
/// Rocca-S, SNOW-V-GCM, NEA1, NEA3 and NIA1 to NIA3, and CBC encryptions, share the SIMD lanes
/// with others, so operations finish in no particular order. Nothing is allocated.
pub fn run_all<'a>(operations: impl IntoIterator<Item = Operation<'a>>) {
    CpuPath::fastest().run_all(operations);
}

impl CpuPath {
    /// As [`run_all`], on this path.
    pub fn run_all<'a>(self, operations: impl IntoIterator<Item = Operation<'a>>) {
        let mut rocca_s = Grouping::new(self);
        let mut snow_v = Batch::new(self, snow_v::run_all);
        let mut chains = Batch::new(self, Chain::encrypt_all);
        let mut nea1 = Batch::new(self, stream::run_all::<Nea<Snow3g>>);
        let mut nea3 = Batch::new(self, stream::run_all::<Nea<Zuc>>);
        let mut nia1 = Batch::new(self, stream::run_all::<Nia1>);
        let mut nia2 = Batch::new(self, mobile::aes::authenticate_all);
        let mut nia3 = Batch::new(self, stream::run_all::<Nia3>);
        for operation in operations {
            match operation.key.cipher() {
                Cipher::RoccaS => {
                    if let Some(job) = rocca_s::Job::new(operation) {
                        rocca_s.push(job);
                    }
                }
                Cipher::SnowVGcm => snow_v.push(snow_v::job(operation)),
                Cipher::AesCbc | Cipher::Sm4Cbc if operation.direction == Direction::Seal => {
                    chains.push(Chain::new(operation));
                }
                Cipher::Nea1 => nea1.push(mobile::Job::new(operation)),
                Cipher::Nea3 => nea3.push(mobile::Job::new(operation)),
                Cipher::Nia1 => nia1.push(mobile::Job::new(operation)),
                Cipher::Nia2 => nia2.push(mobile::Job::new(operation)),
                Cipher::Nia3 => nia3.push(mobile::Job::new(operation)),
                _ => operation.run_on(self),
            }
        }
        rocca_s.finish();
        snow_v.finish();
        chains.finish();
        for batch in [&mut nea1, &mut nea3, &mut nia1, &mut nia2, &mut nia3] {
            batch.finish();
        }
    }
}

/// Jobs that wait for others to share the lanes with. Among so many, their lengths can be matched.
struct Batch<J> {
    path: CpuPath,
    run: fn(CpuPath, &mut [J]),
    jobs: ArrayVec<J, 64>,
}

impl<J> Batch<J> {
    #[inline(always)]
    fn new(path: CpuPath, run: fn(CpuPath, &mut [J])) -> Self {
        Self { path, run, jobs: ArrayVec::new() }
    }

    /// There is no job for an operation that was refused.
    #[inline(always)]
    fn push(&mut self, job: Option<J>) {
        let Some(job) = job else { return };
        self.jobs.push(job);
        if self.jobs.is_full() {
            self.finish();
        }
    }

    #[inline(always)]
    fn finish(&mut self) {
        if !self.jobs.is_empty() {
            (self.run)(self.path, &mut self.jobs);
            self.jobs.clear();
        }
    }
}
