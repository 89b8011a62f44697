//! What sits in a slot.

use std::fmt;

use crate::interface::CoreCipher;

/// The size of a core. It parses from its letter, in either case.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::FromRepr,
    strum::VariantArray,
)]
#[strum(ascii_case_insensitive)]
#[repr(u8)]
pub enum CoreSize {
    /// Small.
    S,
    /// Medium.
    M,
    /// Large.
    L,
}

/// A core's cipher and size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CoreIdentity {
    /// Its cipher.
    pub cipher: CoreCipher,
    /// Its size.
    pub size: CoreSize,
}

impl CoreCipher {
    /// The sizes that its cores come in, smallest first.
    pub fn sizes(self) -> &'static [CoreSize] {
        match self {
            Self::RoccaS | Self::AesGcm | Self::AesBlock | Self::Sm4 => {
                &[CoreSize::S, CoreSize::M, CoreSize::L]
            }
            Self::Snow3g | Self::Aes3gpp | Self::Zuc => &[CoreSize::S, CoreSize::L],
        }
    }
}

impl CoreIdentity {
    /// What its slot's `SLOT_IDENTITY` register reads.
    pub fn to_register(self) -> u16 {
        u16::from_le_bytes([self.size as u8, self.cipher as u8])
    }

    /// `None` for an empty slot, or a core that this release does not know.
    pub fn from_register(value: u32) -> Option<Self> {
        let [size, cipher, 0, 0] = value.to_le_bytes() else { return None };
        Some(Self { cipher: CoreCipher::from_repr(cipher)?, size: CoreSize::from_repr(size)? })
    }

    /// How many requests it runs at once: four in each unit of a block core, and otherwise one.
    pub fn tasks(self) -> usize {
        match self.cipher {
            CoreCipher::AesBlock | CoreCipher::Sm4 => 4 << self.size as usize,
            _ => 1,
        }
    }

    /// The name of its Verilog module, such as `rocca_s_large`.
    pub fn module(self) -> String {
        let size = ["small", "medium", "large"][self.size as usize];
        format!("{}_{size}", self.cipher.to_string().replace('-', "_"))
    }
}

impl fmt::Display for CoreIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.cipher, self.size)
    }
}
