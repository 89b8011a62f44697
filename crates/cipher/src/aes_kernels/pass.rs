//! Counter mode, ECB and CBC decryption, whose blocks do not wait for each other.

use super::{IN_FLIGHT, RoundKeys};
use crate::simd::{Block, Kernel, Wide};

/// What goes into the cipher for a vector of text, and what is added to the result. `carry` is the
/// mode's own, from one vector to the next.
pub trait Mode {
    const DECRYPTS: bool;

    #[inline(always)]
    fn first_carry<V: Wide>(&self) -> V {
        V::zero()
    }

    #[inline(always)]
    fn input<V: Wide>(_carry: &mut V, text: V) -> V {
        text
    }

    #[inline(always)]
    fn addend<V: Wide>(_carry: &mut V, _text: V) -> V {
        V::zero()
    }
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
        V::splat(u128::from(self.prefix).to_le_bytes()) | V::load(count)
    }

    #[inline(always)]
    fn input<V: Wide>(counters: &mut V, _: V) -> V {
        let next = counters.add_64(V::splat(count(V::LANES)));
        std::mem::replace(counters, next).swap_bytes_64()
    }

    #[inline(always)]
    fn addend<V: Wide>(_: &mut V, text: V) -> V {
        text
    }
}

#[inline(always)]
fn count(blocks: usize) -> Block {
    ((blocks as u128) << 64).to_le_bytes()
}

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
        let (keys, mut carry) = (self.keys.blocks(), self.mode.first_carry::<V>());
        let mut rest = self.message;
        while let Some(stride) = rest.split_off_mut(..IN_FLIGHT * V::BYTES) {
            let mut states = [carry; IN_FLIGHT];
            for (index, state) in states.iter_mut().enumerate() {
                *state = M::input(&mut carry, V::read(&stride[index * V::BYTES..]));
            }
            Self::all_but_last_round(keys, &mut states);
            let key = V::splat(keys[N - 1]);
            for (index, state) in states.into_iter().enumerate() {
                let text = &mut stride[index * V::BYTES..];
                Self::last_round(state, key ^ M::addend(&mut carry, V::read(text))).write(text);
            }
        }
        while let Some(text) = rest.split_off_mut(..V::BYTES) {
            Self::one(keys, &mut carry, V::read(text)).write(text);
        }
        if !rest.is_empty() {
            Self::one(keys, &mut carry, V::read_short(rest)).write_short(rest);
        }
    }
}

impl<M: Mode, const N: usize> Pass<'_, M, N> {
    #[inline(always)]
    fn one<V: Wide>(keys: &[Block; N], carry: &mut V, text: V) -> V {
        let mut states = [M::input(carry, text)];
        Self::all_but_last_round(keys, &mut states);
        Self::last_round(states[0], V::splat(keys[N - 1]) ^ M::addend(carry, text))
    }

    #[inline(always)]
    fn all_but_last_round<V: Wide, const STATES: usize>(
        keys: &[Block; N],
        states: &mut [V; STATES],
    ) {
        let first = V::splat(keys[0]);
        for state in states.iter_mut() {
            *state = *state ^ first;
        }
        for &key in &keys[1..N - 1] {
            let key = V::splat(key);
            for state in states.iter_mut() {
                *state =
                    if M::DECRYPTS { state.aes_inverse_round(key) } else { state.aes_round(key) };
            }
        }
    }

    #[inline(always)]
    fn last_round<V: Wide>(state: V, key: V) -> V {
        if M::DECRYPTS { state.aes_inverse_last_round(key) } else { state.aes_last_round(key) }
    }
}
