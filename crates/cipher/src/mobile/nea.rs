//! NEA1 and NEA3, which differ only in their keystream.

use std::marker::PhantomData;

use super::{
    PacketNonce,
    stream::{Lane, Stream, seeds},
};
use crate::{
    CpuPath,
    keystream::{Generator, Keystreams, MAX_STREAMS},
    simd::{Kernel, Wide},
};

pub struct Nea<G>(PhantomData<G>);

impl<G: Generator> Stream for Nea<G> {
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]) {
        if let Some(simd) = path.simd().filter(|_| lanes.len() >= G::FEWEST) {
            return simd.run(Ciphering::<G>(lanes, PhantomData));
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

struct Ciphering<'a, 'b, G>(&'b mut [Lane<'a>], PhantomData<G>);

impl<G: Generator> Kernel for Ciphering<'_, '_, G> {
    const MOSTLY_INTEGER: bool = true;

    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let (longest, lanes) = (self.0[0].message.len(), self.0);
        let mut source = G::Many::<V>::new(&seeds(lanes, PacketNonce::ciphering_iv));
        let mut keystreams = [V::zero(); MAX_STREAMS];
        for at in (0..longest).step_by(V::BYTES) {
            source.fill(&mut keystreams, (longest - at).div_ceil(4));
            for (lane, keystream) in lanes.iter_mut().zip(&keystreams) {
                keystream.swap_bytes_32().xor_into(lane.message, at);
            }
        }
    }
}
