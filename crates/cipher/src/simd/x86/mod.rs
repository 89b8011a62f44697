//! The paths of x86-64.
//!
//! The vectors are private to this module, and a kernel gets one only from an entry point below.
//! That enables the vector's instructions, and is called only once they have been detected. Every
//! intrinsic in the vectors' safe methods rests on this.

#![allow(unsafe_code, reason = "SIMD intrinsics")]

/// Methods that are each one instruction on two vectors.
macro_rules! binary {
    ($($method:ident: $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            // SAFETY: the entry point has the instruction.
            Self(unsafe { $intrinsic(self.0, other.0) })
        }
    )*};
}

/// Shifts by a number, which is a constant once they are inlined.
macro_rules! shifts {
    ($($method:ident: $intrinsic:ident,)*) => {$(
        #[inline(always)]
        fn $method(self, bits: u32) -> Self {
            // SAFETY: the entry point has the instruction.
            Self(unsafe { $intrinsic(self.0, _mm_cvtsi32_si128(bits as i32)) })
        }
    )*};
}

macro_rules! operators {
    ($vector:ident $(<$flag:ident>)?: $and:ident, $or:ident, $xor:ident) => {
        operators!($vector $(<$flag>)?, BitAnd, bitand: $and);
        operators!($vector $(<$flag>)?, BitOr, bitor: $or);
        operators!($vector $(<$flag>)?, BitXor, bitxor: $xor);
    };
    ($vector:ident $(<$flag:ident>)?, $operator:ident, $method:ident: $intrinsic:ident) => {
        impl$(<const $flag: bool>)? std::ops::$operator for $vector$(<$flag>)? {
            type Output = Self;

            binary! { $method: $intrinsic, }
        }
    };
}

/// [`Vector::read`](super::Vector::read) and `write`, each as one instruction.
macro_rules! whole_access {
    () => {
        #[inline(always)]
        fn read(bytes: &[u8]) -> Self {
            // SAFETY: the slice is as long as the vector, in which any bits are valid.
            Self(unsafe { std::ptr::read_unaligned(bytes[..Self::BYTES].as_ptr().cast()) })
        }

        #[inline(always)]
        fn write(self, bytes: &mut [u8]) {
            // SAFETY: the slice is as long as the vector.
            unsafe { std::ptr::write_unaligned(bytes[..Self::BYTES].as_mut_ptr().cast(), self.0) }
        }
    };
}

mod xmm;
mod ymm;
mod zmm;

use super::Kernel;

/// Proof that this CPU has one set of instructions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Simd(Level);

/// Each has all the instructions of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    AesNi,
    Avx2,
    Vaes,
    Avx512,
}

macro_rules! detected {
    ($($feature:tt),*) => { $(is_x86_feature_detected!($feature))&&* };
}

impl Simd {
    /// Fastest first.
    pub(super) fn available() -> impl Iterator<Item = Self> {
        let aes_ni = detected!("aes", "pclmulqdq", "sse4.1");
        let avx2 = aes_ni && detected!("avx2");
        let vaes = avx2 && detected!("vaes", "vpclmulqdq");
        let avx512 = vaes
            && detected!("avx512f", "avx512bw", "avx512vl", "avx512vbmi", "avx512vbmi2", "gfni");
        [(avx512, Level::Avx512), (vaes, Level::Vaes), (avx2, Level::Avx2), (aes_ni, Level::AesNi)]
            .into_iter()
            .filter_map(|(detected, level)| detected.then_some(Self(level)))
    }

    pub(super) fn name(self) -> &'static str {
        match self.0 {
            Level::AesNi => "aes-ni",
            Level::Avx2 => "avx2",
            Level::Vaes => "vaes",
            Level::Avx512 => "avx512",
        }
    }

    /// The blocks that one AES instruction takes.
    #[inline]
    pub fn block_lanes(self) -> usize {
        match self.0 {
            Level::AesNi | Level::Avx2 => 1,
            Level::Vaes => 2,
            Level::Avx512 => 4,
        }
    }

    /// The words in the vector of a [mostly integer](Kernel::MOSTLY_INTEGER) kernel.
    #[inline]
    pub fn word_lanes(self) -> usize {
        match self.0 {
            Level::AesNi => 4,
            Level::Avx2 | Level::Vaes => 8,
            Level::Avx512 => 16,
        }
    }

    /// For work that would leave wider vectors half empty.
    #[inline]
    pub fn at_most_256_bits(self) -> Self {
        Self(self.0.min(Level::Vaes))
    }

    #[inline]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        // SAFETY: `self` is the proof of its level's instructions.
        unsafe {
            match self.0 {
                Level::AesNi => on_aes_ni(kernel),
                Level::Avx2 => on_avx2(kernel),
                Level::Vaes => on_vaes(kernel),
                Level::Avx512 => on_avx512(kernel),
            }
        }
    }
}

#[target_feature(enable = "aes,pclmulqdq,sse4.1")]
fn on_aes_ni<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<xmm::Xmm>()
}

#[target_feature(enable = "aes,pclmulqdq,avx2")]
fn on_avx2<K: Kernel>(kernel: K) -> K::Output {
    if K::MOSTLY_INTEGER { kernel.run::<ymm::Ymm<false>>() } else { kernel.run::<xmm::Xmm>() }
}

#[target_feature(enable = "avx2,vaes,vpclmulqdq")]
fn on_vaes<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<ymm::Ymm<true>>()
}

#[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,gfni,vaes,vpclmulqdq")]
fn on_avx512<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<zmm::Zmm>()
}
