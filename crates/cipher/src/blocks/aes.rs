//! AES with key schedules that our kernels can use.

use super::{chains::Rounds, library, whole_blocks};
use crate::{
    aes_kernels::{
        IN_FLIGHT, LaneKeys, RoundKeys,
        pass::{CbcDecryption, Ecb, Pass},
    },
    engine::{Engine, Input, Outcome, fitted},
    simd::{Simd, Wide},
};

/// CBC if `CHAINED`, and otherwise ECB. `N` is the number of round keys.
pub struct Aes<const N: usize, const CHAINED: bool> {
    library: Box<dyn Engine>,
    encrypting: RoundKeys<N>,
    decrypting: RoundKeys<N>,
}

impl<const N: usize, const CHAINED: bool> Aes<N, CHAINED> {
    pub fn new(simd: Simd, key: &[u8]) -> Self {
        let encrypting = RoundKeys::new(simd, key);
        let decrypting = encrypting.inverse(simd);
        Self { library: library::aes::<CHAINED>(key), encrypting, decrypting }
    }
}

impl<const N: usize, const CHAINED: bool> Engine for Aes<N, CHAINED> {
    fn seal(&self, input: Input<'_>, message: &mut [u8], tag: &mut [u8]) -> Outcome {
        let (Some(simd), false) = (input.path.simd(), CHAINED) else {
            return self.library.seal(input, message, tag);
        };
        whole_blocks(input.associated, message)?;
        simd.run(Pass { mode: Ecb::<false>, keys: &self.encrypting, message });
        Ok(())
    }

    fn open(&self, input: Input<'_>, message: &mut [u8], tag: &[u8]) -> Outcome {
        let Some(simd) = input.path.simd() else { return self.library.open(input, message, tag) };
        whole_blocks(input.associated, message)?;
        let keys = &self.decrypting;
        if CHAINED {
            simd.run(Pass { mode: CbcDecryption { iv: fitted(input.nonce) }, keys, message });
        } else {
            simd.run(Pass { mode: Ecb::<true>, keys, message });
        }
        Ok(())
    }
}

impl<const N: usize> Rounds for Aes<N, true> {
    const FEWEST: usize = 3;
    const MOSTLY_INTEGER: bool = false;
    const NO_KEYS: LaneKeys<N> = LaneKeys::NONE;

    type Keys = LaneKeys<N>;

    #[inline(always)]
    fn copy_to_lane<V: Wide>(&self, keys: &mut LaneKeys<N>, lane: usize) {
        keys.set(lane, &self.encrypting);
    }

    #[inline(always)]
    fn encrypt<V: Wide>(
        keys: &LaneKeys<N>,
        states: &mut [V; IN_FLIGHT],
        input: impl Fn(usize) -> V,
    ) {
        keys.encrypt(states, input);
    }
}
