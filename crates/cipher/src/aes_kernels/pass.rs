//! Counter mode, ECB and CBC decryption, whose blocks do not wait for each other.

use super::{IN_FLIGHT, MAX_BLOCKS_IN_FLIGHT, RoundKeys};
use crate::simd::{Block, Kernel, Wide};

/// What goes into the cipher for a vector of text, and what is added to the result. `carry` is the
/// mode's own, and `index` numbers the vectors of a stride.
pub trait Mode {
    const DECRYPTS: bool;

    #[inline(always)]
    fn first_carry<V: Wide>(&self) -> V {
        V::zero()
    }

    #[inline(always)]
    fn input<V: Wide>(_carry: V, _index: usize, text: V) -> V {
        text
    }

    #[inline(always)]
    fn addend<V: Wide>(_carry: &mut V, _text: V) -> V {
        V::zero()
    }

    #[inline(always)]
    fn next_stride<V: Wide>(_carry: &mut V) {}
}

pub struct Ecb<const DECRYPTS: bool>;

impl<const DECRYPTS: bool> Mode for Ecb<DECRYPTS> {
    const DECRYPTS: bool = DECRYPTS;
}

pub struct CbcDecryption<'a> {
    pub iv: &'a Block,
}

impl Mode for CbcDecryption<'_> {
    const DECRYPTS: bool = true;

    #[inline(always)]
    fn first_carry<V: Wide>(&self) -> V {
        V::splat(*self.iv)
    }

    #[inline(always)]
    fn addend<V: Wide>(previous: &mut V, text: V) -> V {
        text.after(std::mem::replace(previous, text))
    }
}

/// Its blocks are `prefix` and a count from 0, both big-endian.
pub struct Counter {
    pub prefix: u64,
}

impl Mode for Counter {
    const DECRYPTS: bool = false;

    #[inline(always)]
    fn first_carry<V: Wide>(&self) -> V {
        V::splat(u128::from(self.prefix).to_le_bytes())
    }

    /// A stride's first count has zeros where the others differ.
    #[inline(always)]
    fn input<V: Wide>(first: V, index: usize, _: V) -> V {
        first.swap_bytes_64() ^ V::nth(&COUNTS, index)
    }

    #[inline(always)]
    fn addend<V: Wide>(_: &mut V, text: V) -> V {
        text
    }

    #[inline(always)]
    fn next_stride<V: Wide>(first: &mut V) {
        *first = first.add_64(V::splat((((IN_FLIGHT * V::LANES) as u128) << 64).to_le_bytes()));
    }
}

const COUNTS: [Block; MAX_BLOCKS_IN_FLIGHT] = {
    let (mut counts, mut count) = ([[0; _]; _], 0);
    while count < MAX_BLOCKS_IN_FLIGHT {
        counts[count] = (count as u128).to_be_bytes();
        count += 1;
    }
    counts
};

/// One message through a mode. A mode that decrypts takes the [inverse](RoundKeys::inverse) keys.
pub struct Pass<'a, M, const N: usize> {
    pub mode: M,
    pub keys: &'a RoundKeys<N>,
    pub message: &'a mut [u8],
}

impl<M: Mode, const N: usize> Kernel for Pass<'_, M, N> {
    type Output = ();

    #[inline(always)]
    fn run<V: Wide>(self) {
        let (keys, mut carry) = (self.keys, self.mode.first_carry::<V>());
        let mut rest = self.message;
        while let Some(stride) = rest.split_off_mut(..IN_FLIGHT * V::BYTES) {
            whole_vectors::<V, M, N, IN_FLIGHT>(keys, &mut carry, 0, stride);
            M::next_stride(&mut carry);
        }
        let mut index = 0;
        if let Some(half) = rest.split_off_mut(..IN_FLIGHT / 2 * V::BYTES) {
            whole_vectors::<V, M, N, { IN_FLIGHT / 2 }>(keys, &mut carry, index, half);
            index += IN_FLIGHT / 2;
        }
        while let Some(one) = rest.split_off_mut(..V::BYTES) {
            whole_vectors::<V, M, N, 1>(keys, &mut carry, index, one);
            index += 1;
        }
        if !rest.is_empty() {
            let text = V::read_short(rest);
            let mut states = [M::input(carry, index, text)];
            keys.all_but_last_round(M::DECRYPTS, &mut states);
            keys.last_round(M::DECRYPTS, states[0], M::addend(&mut carry, text)).write_short(rest);
        }
    }
}

/// Takes `VECTORS` of a stride, from its `first` on.
#[inline(always)]
fn whole_vectors<V: Wide, M: Mode, const N: usize, const VECTORS: usize>(
    keys: &RoundKeys<N>,
    carry: &mut V,
    first: usize,
    texts: &mut [u8],
) {
    let mut states = [*carry; VECTORS];
    for (index, state) in states.iter_mut().enumerate() {
        *state = M::input(*carry, first + index, V::read(&texts[index * V::BYTES..]));
    }
    keys.all_but_last_round(M::DECRYPTS, &mut states);
    for (index, state) in states.iter_mut().enumerate() {
        let addend = M::addend(carry, V::read(&texts[index * V::BYTES..]));
        *state = keys.last_round(M::DECRYPTS, *state, addend);
    }
    for (index, state) in states.into_iter().enumerate() {
        state.write(&mut texts[index * V::BYTES..]);
    }
}
