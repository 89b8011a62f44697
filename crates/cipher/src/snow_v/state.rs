//! The steps of SNOW-V, on every lane of a vector at once.

use crate::simd::{Block, Vector};

/// Transposes a block as a matrix of 4 by 4 bytes.
pub const SIGMA: Block = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// Blocks that are also eight 16-bit cells or four 32-bit words each, little-endian.
pub trait Cells: Vector {
    /// Word by word.
    fn add(self, other: Self) -> Self;

    fn sigma(self) -> Self;

    /// Multiplies each cell by x.
    fn up(self, reduction: u16) -> Self;

    /// Divides each cell by x.
    fn down(self, reduction: u16) -> Self;

    /// The block that starts `BYTES` into this one and runs on into `high`.
    fn tap<const BYTES: i32>(self, high: Self) -> Self;
}

pub struct State<V> {
    /// Each shift register as its low and its high half.
    a: [V; 2],
    b: [V; 2],
    fsm: [V; 3],
}

impl<V: Cells> State<V> {
    #[inline(always)]
    pub fn for_gcm([k0, k1]: [V; 2], iv: V) -> Self {
        let mut state =
            Self { a: [iv, k0], b: [V::splat(*b"AlexEkd JingThom"), k1], fsm: [V::zero(); 3] };
        for _ in 0..14 {
            state.mix();
        }
        for half in [k0, k1] {
            state.mix();
            state.fsm[0] = state.fsm[0] ^ half;
        }
        state
    }

    #[inline(always)]
    fn mix(&mut self) {
        let output = self.next();
        self.a[1] = self.a[1] ^ output;
    }

    /// The next block of the keystream.
    #[inline(always)]
    pub fn next(&mut self) -> V {
        let Self { a: [a_low, a_high], b: [b_low, b_high], fsm: [r1, r2, r3] } = *self;
        let a = b_low ^ a_low.up(0x990f) ^ a_low.tap::<2>(a_high) ^ a_high.down(0xcc87);
        let b = a_low ^ b_low.up(0xc963) ^ b_low.tap::<6>(b_high) ^ b_high.down(0xe4b1);
        let fsm = [r2.add(r3 ^ a_low).sigma(), r1.aes_round(V::zero()), r2.aes_round(V::zero())];
        *self = Self { a: [a_high, a], b: [b_high, b], fsm };
        r1.add(b_high) ^ r2
    }
}
