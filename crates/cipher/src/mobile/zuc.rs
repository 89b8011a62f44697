//! NIA3. Each set bit of the message selects the 32 bits of ZUC's keystream that start there.

use std::array;

use ::zuc::zuc128::Zuc128Mac;
use zeroize::Zeroizing;

use super::{
    PacketNonce,
    carryless::{self, Computation, Sum},
    job::{Algorithm, Job, Key, Mac},
    stream::seeds,
};
use crate::{
    lanes::{CHUNK, Chunk, Generator, LANES, Seed},
    zuc::Zuc,
};

/// The MAC of the `zuc` crate goes bit by bit, and serves as the reference.
pub struct Nia3<const REFERENCE: bool>(Zeroizing<Key>);

impl<const REFERENCE: bool> Algorithm for Nia3<REFERENCE> {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key))
    }

    fn run(&self, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let (iv, mut lanes) = (nonce.integrity_iv(), [Lane::new(nonce, message)]);
        if REFERENCE {
            return Some(Zuc128Mac::compute(&self.0, &iv, message, lanes[0].bits).to_be_bytes());
        }
        authenticate(&[Seed { key: *self.0, iv }], &mut lanes);
        Some(lanes[0].mac.to_be_bytes())
    }
}

pub(super) fn authenticate_all(jobs: &mut [Job<'_>]) {
    for jobs in jobs.chunks_mut(LANES) {
        let mut lanes: [_; LANES] = array::from_fn(|index| {
            jobs.get(index).map(|job| Lane::new(job.nonce, job.message)).unwrap_or_default()
        });
        authenticate(
            &seeds(jobs, PacketNonce::integrity_iv)[..jobs.len()],
            &mut lanes[..jobs.len()],
        );
        let macs = lanes.map(|lane| lane.mac.to_be_bytes());
        jobs.iter_mut().zip(macs).for_each(|(job, mac)| job.finish(Some(mac)));
    }
}

/// The message runs a chunk behind the keystream, since its windows reach into the next.
fn authenticate(seeds: &[Seed], lanes: &mut [Lane<'_>]) {
    let last_chunk = lanes.iter().map(|lane| lane.bits / 8 / CHUNK).max().unwrap_or(0);
    let mut keystreams = [[[0; CHUNK]; 2]; LANES];
    Zuc::generate(seeds, (last_chunk + 2) * CHUNK, |at: usize, chunks: &[Chunk; LANES]| {
        for (keystream, chunk) in keystreams.iter_mut().zip(chunks) {
            *keystream = [keystream[1], *chunk];
        }
        if let Some(at) = at.checked_sub(CHUNK) {
            carryless::fastest(Windows { lanes, at, keystreams: &keystreams });
        }
    });
}

#[derive(Default)]
struct Lane<'a> {
    message: &'a [u8],
    bits: usize,
    mac: u32,
}

impl<'a> Lane<'a> {
    fn new(nonce: PacketNonce, message: &'a [u8]) -> Self {
        Self { message, bits: nonce.bits(message.len()) as usize, mac: 0 }
    }
}

/// What one chunk of each message adds to its MAC.
struct Windows<'a, 'b> {
    lanes: &'a mut [Lane<'b>],
    at: usize,
    keystreams: &'a [[Chunk; 2]; LANES],
}

impl Computation for Windows<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Sum>(self) {
        for (lane, keystream) in self.lanes.iter_mut().zip(self.keystreams) {
            let Some(bits) = lane.bits.checked_sub(8 * self.at) else { continue };
            let (rest, keystream) = (&lane.message[self.at..], keystream.as_flattened());
            let mut chunk = [0; CHUNK];
            if bits >= 8 * CHUNK {
                chunk.copy_from_slice(&rest[..CHUNK]);
            } else {
                // The window at LENGTH counts too, as if a set bit followed the message.
                chunk[..rest.len()].copy_from_slice(rest);
                chunk[bits / 8] = chunk[bits / 8] & !(0xff >> (bits % 8)) | 0x80 >> (bits % 8);
                lane.mac ^= u32::from_be_bytes(keystream.as_chunks().0[bits.div_ceil(32) + 1]);
            }
            lane.mac ^= sum_of_windows::<S>(chunk, keystream);
        }
    }
}

/// For a word of the message, with its bits reversed, the sum is the middle of one product.
#[inline(always)]
fn sum_of_windows<S: Sum>(mut chunk: Chunk, keystream: &[u8]) -> u32 {
    for byte in &mut chunk {
        *byte = byte.reverse_bits();
    }
    // Behind the barrier, the compiler reverses the whole chunk in one register.
    let reversed = std::hint::black_box(&chunk);
    let mut sum = S::product(0, 0);
    for (index, &word) in reversed.as_chunks().0.iter().enumerate() {
        let window = u64::from_be_bytes(keystream[4 * index..].as_chunks().0[0]);
        sum = sum.add(S::product(window, u32::from_le_bytes(word).into()));
    }
    (sum.value() >> 32) as u32
}
