//! NEA1 and NEA3, which differ only in their keystream.

use std::{array, marker::PhantomData};

use zeroize::Zeroizing;

use super::{
    PacketNonce,
    job::{Algorithm, Job, Key, Mac},
};
use crate::{
    engine::xor,
    lanes::{CHUNK, Chunk, Generator, LANES, Seed},
};

pub struct Nea<G>(Zeroizing<Key>, PhantomData<fn() -> G>);

impl<G: Generator> Algorithm for Nea<G> {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key), PhantomData)
    }

    fn run(&self, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let seeds = [Seed { key: *self.0, iv: nonce.ciphering_iv() }];
        G::generate(&seeds, message.len(), |at, chunks: &[Chunk; LANES]| {
            apply(message, at, &chunks[0])
        });
        None
    }
}

/// Ciphers jobs that come longest first.
pub(super) fn cipher_all<G: Generator>(jobs: &mut [Job<'_>]) {
    for jobs in jobs.chunks_mut(LANES) {
        let seeds = seeds(jobs, PacketNonce::ciphering_iv);
        G::generate(&seeds[..jobs.len()], jobs[0].message.len(), |at, chunks: &[Chunk; LANES]| {
            for (job, chunk) in jobs.iter_mut().zip(chunks) {
                apply(job.message, at, chunk);
            }
        });
        jobs.iter_mut().for_each(|job| job.finish(None));
    }
}

pub(super) fn seeds(jobs: &[Job<'_>], iv: impl Fn(PacketNonce) -> [u8; 16]) -> [Seed; LANES] {
    let seed = |job: &Job<'_>| Seed {
        key: job.key.expose().try_into().expect("the key's length was checked"),
        iv: iv(job.nonce),
    };
    array::from_fn(|lane| jobs.get(lane).map(seed).unwrap_or_default())
}

#[inline(always)]
fn apply(message: &mut [u8], at: usize, keystream: &Chunk) {
    let rest = message.get_mut(at..).unwrap_or_default();
    match rest.first_chunk_mut::<CHUNK>() {
        Some(whole) => *whole = array::from_fn(|byte| whole[byte] ^ keystream[byte]),
        None => xor(rest, keystream),
    }
}
