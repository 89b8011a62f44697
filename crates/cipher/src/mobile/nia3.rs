//! NIA3. Each set bit of the message selects the 32 bits of ZUC's keystream that start there.
//!
//! With the message's bits reversed, the sum of those windows is a word of a carry-less product.

use ::zuc::zuc128::{Zuc128Keystream, Zuc128Mac};

use super::{
    PacketNonce,
    stream::{Lane, Stream, Tail, seeds},
};
use crate::{
    CpuPath,
    keystream::{Generator, Keystreams, MAX_STREAMS},
    simd::{Kernel, Wide},
    zuc::Zuc,
};

pub struct Nia3;

impl Stream for Nia3 {
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]) {
        if let Some(simd) = path.simd() {
            return simd.run(Windows(lanes));
        }
        for lane in lanes {
            let iv = lane.nonce.integrity_iv();
            let mac = Zuc128Mac::compute(lane.key, &iv, lane.message, lane.bits());
            lane.mac = Some(mac.to_be_bytes());
        }
    }
}

struct Windows<'a, 'b>(&'b mut [Lane<'a>]);

impl Kernel for Windows<'_, '_> {
    const MOSTLY_INTEGER: bool = true;

    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        if self.0.len() < Zuc::FEWEST {
            authenticate::<V, Zuc128Keystream, { Zuc::FEWEST - 1 }>(self.0);
        } else {
            authenticate::<V, <Zuc as Generator>::Many<V>, MAX_STREAMS>(self.0);
        }
    }
}

#[inline(always)]
fn authenticate<V: Wide, K: Keystreams<V>, const MOST: usize>(lanes: &mut [Lane<'_>]) {
    let (mut texts, mut tails, mut words) = ([&[][..]; MOST], [[0; _]; MOST], 0);
    for ((lane, text), tail) in lanes.iter().zip(&mut texts).zip(&mut tails) {
        *text = split::<V>(lane, tail);
        words = words.max(lane.bits().div_ceil(32) + 2);
    }
    let mut source = K::new(&seeds(lanes, PacketNonce::integrity_iv));
    let mut keystreams = [V::zero(); MAX_STREAMS];
    let mut sums = [Sum { products: V::zero(), previous: V::zero() }; MOST];
    for at in (0..4 * words).step_by(V::BYTES) {
        source.fill(&mut keystreams, words - at / 4);
        for index in 0..lanes.len().min(MOST) {
            let text = match at.checked_sub(texts[index].len()) {
                None => &texts[index][at..],
                Some(past) if past <= V::BYTES => &tails[index][past..],
                Some(_) => continue,
            };
            sums[index].add(V::read(text), keystreams[index]);
        }
    }
    for (lane, sum) in lanes.iter_mut().zip(&sums) {
        let sum = sum.products.sum_of_lanes();
        lane.mac = Some(sum.window::<4>(sum).first_word().to_be_bytes());
    }
}

/// Gives the message's whole vectors, and makes two more of the rest. They have a set bit for each
/// of the windows that always count: that at LENGTH, and the keystream's last word.
#[inline(always)]
fn split<'a, V: Wide>(lane: &'a Lane<'_>, tail: &mut Tail) -> &'a [u8] {
    let whole = &lane.message[..lane.bits() / 8 / V::BYTES * V::BYTES];
    let bits = lane.bits() - 8 * whole.len();
    lane.copy_tail(whole.len(), tail);
    for bit in [bits, bits.next_multiple_of(32) + 32] {
        tail[bit / 8] |= 0x80 >> (bit % 8);
    }
    whole
}

#[derive(Clone, Copy)]
struct Sum<V> {
    /// The lanes' second words add up to the MAC.
    products: V,
    /// The last text, reversed, whose windows reach into the next keystream.
    previous: V,
}

impl<V: Wide> Sum<V> {
    /// Each 64 bits of text meet the 64 of the keystream beside them, and the 64 after those.
    #[inline(always)]
    fn add(&mut self, text: V, keystream: V) {
        let text = text.reverse_bits();
        let keystream = keystream.shuffle([4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11]);
        let beside = text.product::<0x00>(keystream) ^ text.product::<0x11>(keystream);
        let after =
            text.product::<0x10>(keystream) ^ text.after(self.previous).product::<0x01>(keystream);
        *self =
            Self { products: self.products ^ beside ^ after.window::<8>(after), previous: text };
    }
}
