//! NIA3. Each set bit of the message selects the 32 bits of ZUC's keystream that start there.
//!
//! With the message's bits reversed, the sum of those windows is a word of a carry-less product.

use std::marker::PhantomData;

use ::zuc::zuc128::{Zuc128Keystream, Zuc128Mac};

use super::{
    PacketNonce,
    stream::{Consumer, Generate, Lane, Stream, Tail},
};
use crate::{
    CpuPath,
    keystream::{Generator, MAX_WORDS, Steps, fill},
    simd::{Block, Kernel, Wide},
    zuc::Zuc,
};

pub struct Nia3;

impl Stream for Nia3 {
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]) {
        match path.simd() {
            Some(simd) if lanes.len() >= Zuc::FEWEST => {
                simd.run(Generate::<Zuc, Self>(lanes, PhantomData));
            }
            Some(simd) => lanes.iter_mut().for_each(|lane| simd.run(Lone(lane))),
            None => lanes.iter_mut().for_each(|lane| {
                let mac =
                    Zuc128Mac::compute(lane.key, &Self::IV(lane.nonce), lane.message, lane.bits());
                lane.mac = Some(mac.to_be_bytes());
            }),
        }
    }
}

/// A message on the crate's keystream.
struct Lone<'a, 'b>(&'b mut Lane<'a>);

impl Kernel for Lone<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let zuc = Zuc128Keystream::new(self.0.key, &Nia3::IV(self.0.nonce));
        Nia3::consume::<V, 1>(&mut [zuc], std::slice::from_mut(self.0));
    }
}

impl Consumer for Nia3 {
    const IV: fn(PacketNonce) -> Block = PacketNonce::integrity_iv;

    #[inline(always)]
    fn consume<V: Wide, const STATES: usize>(
        states: &mut [impl Steps<V>; STATES],
        lanes: &mut [Lane<'_>],
    ) {
        let (mut texts, mut tails) =
            ([[&[][..]; MAX_WORDS]; STATES], [[[0; _]; MAX_WORDS]; STATES]);
        let (texts, tails, mut words) = (texts.as_flattened_mut(), tails.as_flattened_mut(), 0);
        for (index, lane) in lanes.iter().enumerate() {
            texts[index] = split::<V>(lane, &mut tails[index]);
            words = words.max(lane.bits().div_ceil(32) + 2);
        }
        let mut keystreams = [[V::zero(); MAX_WORDS]; STATES];
        let mut sums = [[Sum { products: V::zero(), previous: V::zero() }; MAX_WORDS]; STATES];
        let sums = &mut sums.as_flattened_mut()[..lanes.len()];
        for at in (0..4 * words).step_by(V::BYTES) {
            fill(states, &mut keystreams, words - at / 4);
            for (index, sum) in sums.iter_mut().enumerate() {
                let text = match at.checked_sub(texts[index].len()) {
                    None => &texts[index][at..],
                    Some(past) if past <= V::BYTES => &tails[index][past..],
                    Some(_) => continue,
                };
                sum.add(V::read(text), keystreams.as_flattened()[index]);
            }
        }
        for (lane, sum) in lanes.iter_mut().zip(sums) {
            let sum = sum.products.sum_of_lanes();
            lane.mac = Some(sum.window::<4>(sum).first_word().to_be_bytes());
        }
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
        let beside = text.dot(keystream);
        let after =
            text.product::<0x10>(keystream) ^ text.after(self.previous).product::<0x01>(keystream);
        *self =
            Self { products: self.products ^ beside ^ after.window::<8>(after), previous: text };
    }
}
