//! NIA1: SNOW 3G in the integrity mode of 3GPP TS 35.215.
//!
//! The message is a polynomial over GF(2^64), which is evaluated at a secret point.

use std::{array, marker::PhantomData};

use super::{
    PacketNonce,
    stream::{Consumer, Generate, Lane, Stream},
};
use crate::{
    CpuPath,
    keystream::{Generator, MAX_WORDS, Steps},
    simd::{Block, MAX_BYTES, MAX_LANES, Vector, Wide},
    snow_3g::Snow3g,
};

/// x^4 + x^3 + x + 1, which equals x^64.
const MODULUS: u64 = 0x1b;
const TERM_LEN: usize = 8;
/// The words of the keystream that a MAC takes.
const SECRETS: usize = 5;

pub struct Nia1;

impl Stream for Nia1 {
    fn run(path: CpuPath, lanes: &mut [Lane<'_>]) {
        if let Some(simd) = path.simd() {
            return simd.run(Generate::<Snow3g, Self>(lanes, PhantomData));
        }
        for lane in lanes {
            let mut next = Snow3g::one(lane.key, Self::IV(lane.nonce));
            let mac = Polynomial::new(lane, array::from_fn(|_| next())).bit_by_bit();
            lane.mac = Some(mac.to_be_bytes());
        }
    }
}

impl Consumer for Nia1 {
    const IV: fn(PacketNonce) -> Block = PacketNonce::integrity_iv;

    #[inline(always)]
    fn consume<V: Wide, const STATES: usize>(
        states: &mut [impl Steps<V>; STATES],
        lanes: &mut [Lane<'_>],
    ) {
        for (state, lanes) in states.iter_mut().zip(lanes.chunks_mut(MAX_WORDS)) {
            let mut rows = [[0; MAX_BYTES]; SECRETS];
            for row in &mut rows {
                state.step::<false>().write(row);
            }
            for (index, lane) in lanes.iter_mut().enumerate() {
                let words = rows.each_ref().map(|row| u32::from_le_bytes(row.as_chunks().0[index]));
                lane.mac = Some(Polynomial::new(lane, words).by_products::<V>().to_be_bytes());
            }
        }
    }
}

struct Polynomial<'a, 'b> {
    lane: &'b Lane<'a>,
    p: u64,
    q: u64,
    mask: u32,
}

impl<'a, 'b> Polynomial<'a, 'b> {
    #[inline]
    fn new(lane: &'b Lane<'a>, [p1, p0, q1, q0, mask]: [u32; SECRETS]) -> Self {
        let join = |high, low| u64::from(high) << 32 | u64::from(low);
        Self { lane, p: join(p1, p0), q: join(q1, q0), mask }
    }

    /// In constant time.
    fn bit_by_bit(self) -> u32 {
        let multiply = |a: u64, b: u64| {
            (0..64).rev().fold(0_u64, |sum, bit| {
                sum << 1 ^ (sum >> 63).wrapping_neg() & MODULUS ^ (b >> bit & 1).wrapping_neg() & a
            })
        };
        let (bits, mut tail) = (self.lane.bits(), [0; _]);
        let whole = &self.lane.message.as_chunks().0[..bits / 64];
        self.lane.copy_tail(whole.len() * TERM_LEN, &mut tail);
        let terms = whole.iter().chain(tail.first_chunk()).take(bits.div_ceil(64));
        let sum = terms.fold(0, |sum, &term| multiply(sum ^ u64::from_be_bytes(term), self.p));
        (multiply(sum ^ bits as u64, self.q) >> 32) as u32 ^ self.mask
    }

    /// A lane holds two terms, one unreduced product, or one element in its low half.
    #[inline(always)]
    fn by_products<V: Wide>(self) -> u32 {
        let (bits, mut tail) = (self.lane.bits(), [0; _]);
        let (whole, rest) = self.lane.message.split_at(bits / 8 / V::BYTES * V::BYTES);
        self.lane.copy_tail(whole.len(), &mut tail);
        let (powers, mut padded_powers) = (falling_powers::<V>(self.p), [0; 2 * MAX_BYTES]);
        powers.write(&mut padded_powers);

        let mut sum = V::Single::zero();
        if !whole.is_empty() {
            let (p, step) = (element::<V>(self.p), V::splat(powers.block(0)));
            let (mut sums, steps) = (V::zero(), both_halves(step));
            let (odd, pairs) = whole.split_at(whole.len() % (2 * V::BYTES));
            if !odd.is_empty() {
                sums = join_terms(odd, p);
            }
            if !pairs.is_empty() {
                // Only one product in a turn waits for the turn before.
                let double_steps = both_halves(reduce(step.product::<0x00>(step)));
                for pair in pairs.chunks_exact(2 * V::BYTES) {
                    let fresh =
                        V::dot(join_terms(pair, p), steps) ^ join_terms(&pair[V::BYTES..], p);
                    sums = fresh ^ V::dot(sums, double_steps);
                }
            }
            sum = reduce(reduce(sums).product::<0x10>(powers).sum_of_lanes());
        }
        if !rest.is_empty() {
            let powers =
                V::read(&padded_powers[V::BYTES - rest.len().next_multiple_of(TERM_LEN)..]);
            let terms = V::read(&tail).swap_bytes_64() ^ V::widen(sum.zip_low_64(Vector::zero()));
            sum = reduce(V::dot(terms, powers).sum_of_lanes());
        }
        let value = reduce((sum ^ element(bits as u64)).product::<0x00>(element(self.q)));
        value.window::<4>(value).first_word() ^ self.mask
    }
}

/// A power of `p` for each term of a vector, down to the first.
#[inline(always)]
fn falling_powers<V: Wide>(p: u64) -> V {
    let mut rising = [element::<V::Single>(p); 2 * MAX_LANES];
    for index in 1..2 * V::LANES {
        rising[index] = reduce(rising[index / 2].product::<0x00>(rising[(index - 1) / 2]));
    }
    let mut pairs = [Block::default(); MAX_LANES];
    for lane in 0..V::LANES {
        pairs[V::LANES - 1 - lane] = rising[2 * lane + 1].zip_low_64(rising[2 * lane]).block(0);
    }
    V::load(|lane| pairs[lane])
}

/// Each lane's first term times `p`, plus its second.
#[inline(always)]
fn join_terms<V: Wide>(terms: &[u8], p: V) -> V {
    let terms = V::read(terms).swap_bytes_64();
    terms.product::<0x00>(p) ^ terms.window::<8>(V::zero())
}

/// What [`Wide::dot`] needs to multiply an unreduced product by `factor`.
#[inline(always)]
fn both_halves<V: Wide>(factor: V) -> V {
    factor.zip_low_64(reduce(factor.product::<0x00>(element(MODULUS))))
}

#[inline(always)]
fn element<V: Wide>(number: u64) -> V {
    V::splat(u128::from(number).to_le_bytes())
}

/// Leaves rubbish in the high halves.
#[inline(always)]
fn reduce<V: Wide>(product: V) -> V {
    let folded = product.product::<0x01>(element(MODULUS));
    product ^ folded ^ folded.product::<0x01>(element(MODULUS))
}
