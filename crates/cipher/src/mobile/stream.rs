//! What the algorithms on SNOW 3G and ZUC share: a keystream for each message, many at once.

use std::marker::PhantomData;

use arrayvec::ArrayVec;
use zeroize::Zeroizing;

use super::{
    PacketNonce,
    job::{Algorithm, Job, Key, Mac, longest_first},
};
use crate::{
    CpuPath,
    keystream::{Generator, MAX_STREAMS, MAX_WORDS, Seeds, Steps, streams_on, warm_up},
    simd::{Block, Kernel, MAX_BYTES, Wide},
};

pub trait Stream: 'static {
    /// Runs no more lanes than the path has, of which the first is the longest.
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]);
}

pub struct Lane<'a> {
    pub(super) key: &'a Key,
    pub(super) nonce: PacketNonce,
    pub(super) message: &'a mut [u8],
    /// What [`Algorithm::run`] is to give.
    pub(super) mac: Option<Mac>,
}

impl Lane<'_> {
    #[inline]
    pub(super) fn bits(&self) -> usize {
        self.nonce.bits(self.message.len()) as usize
    }

    /// Copies the message from `start` on, less its unused bits, over zeros.
    #[inline]
    pub(super) fn copy_tail(&self, start: usize, tail: &mut Tail) {
        let rest = &self.message[start..];
        tail[..rest.len()].copy_from_slice(rest);
        if let Some(last) = rest.last() {
            tail[rest.len() - 1] = last & self.nonce.last_byte_mask();
        }
    }
}

pub(super) type Tail = [u8; 2 * MAX_BYTES];

/// Work on a keystream for each lane.
pub(super) trait Consumer {
    const IV: fn(PacketNonce) -> Block;

    /// Each state but the last serves [`MAX_WORDS`] lanes.
    fn consume<V: Wide, const STATES: usize>(
        states: &mut [impl Steps<V>; STATES],
        lanes: &mut [Lane<'_>],
    );
}

/// Starts the keystreams of `G` for the lanes, and hands them to `C`.
pub(super) struct Generate<'a, 'b, G, C>(pub &'b mut [Lane<'a>], pub PhantomData<(G, C)>);

impl<G: Generator, C: Consumer> Kernel for Generate<'_, '_, G, C> {
    const MOSTLY_INTEGER: bool = true;

    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let lanes = self.0;
        let first = G::State::<V>::from(&seeds(lanes, C::IV));
        if const { V::WORDS == MAX_WORDS } && lanes.len() > MAX_WORDS {
            let mut states = [first, From::from(&seeds(&lanes[MAX_WORDS..], C::IV))];
            warm_up(&mut states);
            C::consume(&mut states, lanes);
        } else {
            let mut states = [first];
            warm_up(&mut states);
            C::consume(&mut states, lanes);
        }
    }
}

#[inline]
fn seeds(lanes: &[Lane<'_>], iv: impl Fn(PacketNonce) -> Block) -> Seeds {
    let mut seeds = Seeds::default();
    for (index, lane) in (0..MAX_WORDS).zip(lanes) {
        (seeds.keys[index], seeds.ivs[index]) = (*lane.key, iv(lane.nonce));
    }
    seeds
}

/// These ciphers have no key schedule.
pub struct Keyed<S>(Zeroizing<Key>, PhantomData<fn() -> S>);

impl<S: Stream> Algorithm for Keyed<S> {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key), PhantomData)
    }

    fn run(&self, path: CpuPath, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let mut lanes = [Lane { key: &self.0, nonce, message, mac: None }];
        S::run(path, &mut lanes);
        lanes[0].mac
    }
}

pub fn run_all<S: Stream>(path: CpuPath, jobs: &mut [Job<'_>]) {
    for jobs in longest_first(jobs).chunks_mut(path.simd().map_or(1, streams_on)) {
        let mut lanes = ArrayVec::<_, MAX_STREAMS>::new();
        for Job { key, nonce, message, .. } in jobs.iter_mut() {
            lanes.push(Lane { key: key.bytes(), nonce: *nonce, message, mac: None });
        }
        S::run(path, &mut lanes);
        let macs: ArrayVec<_, MAX_STREAMS> = lanes.iter().map(|lane| lane.mac).collect();
        drop(lanes);
        jobs.iter_mut().zip(macs).for_each(|(job, mac)| job.finish(mac));
    }
}
