//! NEA1 and NEA3, which differ only in their keystream.

use std::marker::PhantomData;

use super::{
    PacketNonce,
    stream::{Consumer, Generate, Lane, Stream},
};
use crate::{
    CpuPath,
    keystream::{Generator, MAX_WORDS, Steps, fill},
    simd::{Block, Wide},
};

pub struct Nea<G>(PhantomData<G>);

impl<G: Generator> Stream for Nea<G> {
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]) {
        if let Some(simd) = path.simd().filter(|_| lanes.len() >= G::FEWEST) {
            return simd.run(Generate::<G, Self>(lanes, PhantomData));
        }
        for lane in lanes {
            let mut next = G::one(lane.key, lane.nonce.ciphering_iv());
            let (words, rest) = lane.message.as_chunks_mut();
            for word in words {
                *word = (u32::from_be_bytes(*word) ^ next()).to_be_bytes();
            }
            rest.iter_mut().zip(next().to_be_bytes()).for_each(|(byte, key)| *byte ^= key);
        }
    }
}

impl<G> Consumer for Nea<G> {
    const IV: fn(PacketNonce) -> Block = PacketNonce::ciphering_iv;

    #[inline(always)]
    fn consume<V: Wide, const STATES: usize>(
        states: &mut [impl Steps<V>; STATES],
        lanes: &mut [Lane<'_>],
    ) {
        let (longest, mut keystreams) = (lanes[0].message.len(), [[V::zero(); MAX_WORDS]; STATES]);
        for at in (0..longest).step_by(V::BYTES) {
            fill(states, &mut keystreams, (longest - at).div_ceil(4));
            for (lane, keystream) in lanes.iter_mut().zip(keystreams.as_flattened()) {
                keystream.swap_bytes_32().xor_into(lane.message, at);
            }
        }
    }
}
