//! NIA1: SNOW 3G in the integrity mode of 3GPP TS 35.215.

use zeroize::Zeroizing;

use super::{
    PacketNonce,
    carryless::{self, Computation, Sum},
    job::{Algorithm, Job, Key, Mac, leading_bits},
    stream::seeds,
};
use crate::{
    lanes::{CHUNK, Chunk, Generator, LANES, Seed},
    snow_3g::{Portable, Snow3g},
};

pub struct Nia1<const PORTABLE: bool>(Zeroizing<Key>);

impl<const PORTABLE: bool> Algorithm for Nia1<PORTABLE> {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key))
    }

    fn run(&self, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let seeds = [Seed { key: *self.0, iv: nonce.integrity_iv() }];
        let mac = if PORTABLE {
            let keystream = &first_chunks::<Portable>(&seeds)[0];
            carryless::portable(Polynomial { keystream, nonce, message })
        } else {
            let keystream = &first_chunks::<Snow3g>(&seeds)[0];
            carryless::fastest(Polynomial { keystream, nonce, message })
        };
        Some(mac.to_be_bytes())
    }
}

pub(super) fn authenticate_all(jobs: &mut [Job<'_>]) {
    for jobs in jobs.chunks_mut(LANES) {
        let chunks = first_chunks::<Snow3g>(&seeds(jobs, PacketNonce::integrity_iv)[..jobs.len()]);
        for (job, keystream) in jobs.iter_mut().zip(&chunks) {
            let mac = carryless::fastest(Polynomial {
                keystream,
                nonce: job.nonce,
                message: job.message,
            });
            job.finish(Some(mac.to_be_bytes()));
        }
    }
}

fn first_chunks<G: Generator>(seeds: &[Seed]) -> [Chunk; LANES] {
    let mut first = [[0; CHUNK]; LANES];
    G::generate(seeds, CHUNK, |_, chunks: &[Chunk; LANES]| first = *chunks);
    first
}

/// The message as a polynomial over GF(2^64), evaluated at a secret point.
struct Polynomial<'a> {
    keystream: &'a Chunk,
    nonce: PacketNonce,
    message: &'a [u8],
}

/// So many terms share one reduction.
const STRIDE: usize = 8;

impl Computation for Polynomial<'_> {
    type Output = u32;

    #[inline(always)]
    fn run<S: Sum>(self) -> u32 {
        let word = |index: usize| u64::from_be_bytes(self.keystream.as_chunks().0[index]);
        let (p, q, mask) = (word(0), word(1), word(2));
        let bits = self.nonce.bits(self.message.len());
        let (whole, partial) = self.message.split_at((bits / 64 * 8) as usize);
        let (strides, terms) = whole.as_chunks::<8>().0.as_chunks::<STRIDE>();
        let mut sum = 0;
        if !strides.is_empty() {
            let mut powers = [p; STRIDE];
            for index in 1..STRIDE {
                powers[index] = reduce(S::product(powers[index / 2], powers[(index - 1) / 2]));
            }
            for stride in strides {
                let mut products = S::product(u64::from_be_bytes(stride[STRIDE - 1]), p);
                for index in 1..STRIDE - 1 {
                    let term = u64::from_be_bytes(stride[index]);
                    products = products.add(S::product(term, powers[STRIDE - 1 - index]));
                }
                let first = sum ^ u64::from_be_bytes(stride[0]);
                sum = reduce(products.add(S::product(first, powers[STRIDE - 1])));
            }
        }
        for &term in terms {
            sum = reduce(S::product(sum ^ u64::from_be_bytes(term), p));
        }
        if !partial.is_empty() {
            let term = (leading_bits(partial, (bits % 64) as u32) >> 64) as u64;
            sum = reduce(S::product(sum ^ term, p));
        }
        ((reduce(S::product(sum ^ bits, q)) ^ mask) >> 32) as u32
    }
}

/// Modulo x^64 + x^4 + x^3 + x + 1.
#[inline(always)]
fn reduce(sum: impl Sum) -> u64 {
    let (high, low) = ((sum.value() >> 64) as u64, sum.value() as u64);
    let high = high ^ high >> 60 ^ high >> 61;
    low ^ high ^ high << 1 ^ high << 3 ^ high << 4
}
