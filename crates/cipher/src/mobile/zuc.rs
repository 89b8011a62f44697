//! NEA3 and NIA3, on the keystream of the `zuc` crate.

use zeroize::Zeroizing;
use zuc::zuc128::{Zuc128Keystream, Zuc128Mac, zuc128_xor_inplace};

use super::{
    PacketNonce,
    carryless::{self, Computation, Sum},
    job::{Algorithm, Key, Mac, leading_bits},
};

pub struct Nea3(Zeroizing<Key>);

impl Algorithm for Nea3 {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key))
    }

    fn run(&self, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        zuc128_xor_inplace(&self.0, &nonce.ciphering_iv(), message, message.len() * 8);
        None
    }
}

/// The crate's own MAC goes bit by bit, and serves as the reference.
pub struct Nia3<const REFERENCE: bool>(Zeroizing<Key>);

impl<const REFERENCE: bool> Algorithm for Nia3<REFERENCE> {
    fn new(key: &Key) -> Self {
        Self(Zeroizing::new(*key))
    }

    fn run(&self, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let (iv, bits) = (nonce.integrity_iv(), nonce.bits(message.len()));
        let mac = if REFERENCE {
            Zuc128Mac::compute(&self.0, &iv, message, bits as usize)
        } else {
            carryless::fastest(Windows { zuc: Zuc128Keystream::new(&self.0, &iv), message, bits })
        };
        Some(mac.to_be_bytes())
    }
}

/// Each set bit of the message selects the 32 keystream bits that start there. For a word of the
/// message, their sum is the middle of one product.
struct Windows<'a> {
    zuc: Zuc128Keystream,
    message: &'a [u8],
    bits: u64,
}

impl Computation for Windows<'_> {
    #[inline(always)]
    fn run<S: Sum>(self) -> u32 {
        let Self { mut zuc, message, bits } = self;
        let (whole, partial) = message.split_at((bits / 32 * 4) as usize);
        let partial_bits = (bits % 32) as u32;
        // The window at LENGTH counts too, as if a set bit followed the message.
        let last = (leading_bits(partial, partial_bits) >> 96) as u32 | 1 << (31 - partial_bits);
        let (mut window, mut sum) = (u64::from(zuc.generate()), S::product(0, 0));
        for &word in whole.as_chunks().0 {
            window = window << 32 | u64::from(zuc.generate());
            sum = sum.add(S::product(window, u32::from_be_bytes(word).reverse_bits().into()));
        }
        window = window << 32 | u64::from(zuc.generate());
        sum = sum.add(S::product(window, last.reverse_bits().into()));
        let mask = if partial_bits == 0 { window as u32 } else { zuc.generate() };
        (sum.value() >> 32) as u32 ^ mask
    }
}
