//! Estimates how long a request takes on this CPU, to tell whether handing it over can pay.

use std::{sync::OnceLock, time::Instant};

use flexmesh_cipher::{Direction, Key, MAX_KEY_LEN, MAX_NONCE_LEN, MAX_TAG_LEN, Operation};
use flexmesh_types::Picos;
use strum::VariantArray;

use crate::Cipher;

/// The fixed cost of a request, as the bytes that take as long.
const OVERHEAD: usize = 256;
/// About what it costs the submitter to pass a request to another CPU's cache and get it back.
const HAND_OVER: Picos = Picos(400_000);
const HAND_OVER_PER_BYTE: Picos = Picos(100);
const PROBE: usize = 8192;

/// A cipher's time for each byte. Ciphers differ sixtyfold, and CPUs without AES by more.
#[derive(Clone, Copy)]
pub(crate) struct Cost(Picos);

impl Cost {
    /// Measured once in each process, in microseconds.
    pub fn of(cipher: Cipher) -> Self {
        static KNOWN: [OnceLock<Cost>; Cipher::VARIANTS.len()] = [const { OnceLock::new() }; _];
        *KNOWN[cipher as usize].get_or_init(|| Self::measure(cipher))
    }

    /// That of running both ciphers.
    pub fn and(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }

    #[inline]
    pub fn for_bytes(self, bytes: usize) -> Picos {
        Picos(self.0.0.saturating_mul((bytes + OVERHEAD) as u64))
    }

    /// The most work that is still quicker to do than to hand over.
    pub fn break_even(self) -> Picos {
        match self.0.0.saturating_sub(HAND_OVER_PER_BYTE.0) {
            0 => Picos::MAX,
            saved_per_byte => Picos(HAND_OVER.0 / saved_per_byte * self.0.0),
        }
    }

    fn measure(cipher: Cipher) -> Self {
        let key =
            Key::new(cipher, &[0; MAX_KEY_LEN][..cipher.key_len()]).expect("the length is right");
        let mut message = vec![0; PROBE];
        let seal = |_| {
            let start = Instant::now();
            Operation {
                key: &key,
                direction: Direction::Seal,
                nonce: &[0; MAX_NONCE_LEN][..cipher.nonce_len()],
                associated: &[],
                message: &mut message,
                tag: &mut [0; MAX_TAG_LEN][..cipher.tag_len()],
                authentic: &mut false,
            }
            .run();
            start.elapsed().as_nanos() as u64
        };
        let best = (0..8).map(seal).min().unwrap_or(0);
        Self(Picos((best * 1000 / (PROBE + OVERHEAD) as u64).max(1)))
    }
}
