//! NEA2 and NIA2: AES-128 in counter mode and in CMAC, from our kernels or else from RustCrypto.

use ::cmac::{Cmac, Mac as _};
use aes::{
    Aes128Enc,
    cipher::{BlockCipherEncrypt, InnerIvInit, KeyInit, StreamCipherCore},
};
use ctr::{CtrCore, flavors::Ctr64BE};
use zeroize::Zeroizing;

use super::{
    PacketNonce,
    cmac::{Cmacs, LoneCmac},
    job::{Algorithm, Job, Key, Mac, Mobile, longest_first},
    nonce::join,
};
use crate::{
    CpuPath,
    aes_kernels::{
        RoundKeys,
        pass::{Counter, Pass},
        sized_for,
    },
    simd::{Block, Vector},
};

/// They exist if any path can use them.
fn round_keys(key: &Key) -> Option<RoundKeys> {
    CpuPath::fastest().simd().map(|simd| RoundKeys::new(simd, key))
}

pub struct Nea2 {
    aes: Aes128Enc,
    round_keys: Option<RoundKeys>,
}

impl Algorithm for Nea2 {
    fn new(key: &Key) -> Self {
        Self { aes: Aes128Enc::new(key.into()), round_keys: round_keys(key) }
    }

    #[inline]
    fn run(&self, path: CpuPath, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        if let (Some(simd), Some(keys)) = (path.simd(), &self.round_keys) {
            simd.run(Pass { mode: Counter { prefix: nonce.prefix() }, keys, message });
            return None;
        }
        CtrCore::<_, Ctr64BE>::inner_iv_init(&self.aes, &join(nonce.prefix(), 0).into())
            .apply_keystream_partial(message.into());
        None
    }
}

pub struct Nia2 {
    cmac: Cmac<Aes128Enc>,
    /// What CMAC adds to a last block that is whole, and to one that is padded.
    subkeys: Zeroizing<[u128; 2]>,
    round_keys: Option<RoundKeys>,
}

/// CMAC's input in blocks. The last has its padding and its subkey.
pub(super) struct Blocks<'a> {
    /// Absent if the last block is the only one.
    pub first: Option<Block>,
    pub middle: &'a [Block],
    pub last: u128,
}

impl Nia2 {
    #[inline(always)]
    pub(super) fn blocks<'a>(&self, nonce: PacketNonce, message: &'a [u8]) -> Blocks<'a> {
        let (prefix, bits) = (u128::from(nonce.prefix()) << 64, nonce.bits(message.len()));
        let last_bits = ((bits + 63) % 128 + 1) as u32;
        let (first, middle, last) = match message.split_first_chunk() {
            Some((&head, rest @ [_, ..])) => {
                let (middle, last) = rest.split_at((rest.len() - 1) / 16 * 16);
                let first = join(nonce.prefix(), u64::from_be_bytes(head));
                // One load, where the message allows, and no copy of a few bytes.
                let last = match message.last_chunk() {
                    Some(&end) => {
                        u128::from_be_bytes(end) << (128 - 8 * last.len())
                            & u128::MAX << (128 - last_bits)
                    }
                    None => leading_bits(last, last_bits),
                };
                (Some(first), middle.as_chunks().0, last)
            }
            _ => (None, &[][..], prefix | leading_bits(message, bits as u32) >> 64),
        };
        let padding = (1_u128 << 127).unbounded_shr(last_bits);
        Blocks {
            first,
            middle,
            last: (last | padding) ^ self.subkeys[usize::from(last_bits < 128)],
        }
    }

    #[inline]
    pub(super) fn round_keys(&self) -> &RoundKeys {
        self.round_keys.as_ref().expect("the CPU has SIMD")
    }

    #[inline]
    pub(super) fn of<'a>(job: &Job<'a>) -> &'a Self {
        &job.key.engine_as::<Mobile<Self>>().expect("the key is one of NIA2").0
    }
}

impl Algorithm for Nia2 {
    fn new(key: &Key) -> Self {
        let double = |block: u128| block << 1 ^ ((block >> 127) * 0x87);
        let mut zero = Default::default();
        Aes128Enc::new(key.into()).encrypt_block(&mut zero);
        let whole = double(u128::from_be_bytes(zero.into()));
        Self {
            cmac: Cmac::new(key.into()),
            subkeys: Zeroizing::new([whole, double(whole)]),
            round_keys: round_keys(key),
        }
    }

    fn run(&self, path: CpuPath, nonce: PacketNonce, message: &mut [u8]) -> Option<Mac> {
        let blocks = self.blocks(nonce, message);
        if let Some(simd) = path.simd() {
            return simd.run(LoneCmac(self.round_keys(), blocks)).first_chunk().copied();
        }
        let Blocks { first, middle, last } = blocks;
        let mut cmac = self.cmac.clone();
        cmac.update(first.as_slice().as_flattened());
        cmac.update(middle.as_flattened());
        // The crate cannot pad within a byte. So it gets a whole block, less the subkey that it adds.
        cmac.update(&(last ^ self.subkeys[0]).to_be_bytes());
        cmac.finalize().into_bytes().first_chunk().copied()
    }
}

/// The first `bits` bits of at most a block, at the top of a number.
#[inline]
fn leading_bits(bytes: &[u8], bits: u32) -> u128 {
    u128::read_padded(bytes).swap_bytes() & !u128::MAX.unbounded_shr(bits)
}

/// NIA2 on a batch.
pub fn authenticate_all(path: CpuPath, jobs: &mut [Job<'_>]) {
    if let Some(simd) = path.simd().filter(|_| jobs.len() > 1) {
        return sized_for(simd, jobs.len()).run(Cmacs(longest_first(jobs)));
    }
    for job in jobs {
        let mac = Nia2::of(job).run(path, job.nonce, job.message);
        job.finish(mac);
    }
}
