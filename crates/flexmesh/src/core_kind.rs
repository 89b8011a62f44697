use flexmesh_device::{CoreIdentity, CoreSize};

use crate::{Cipher, SetupError, core_cipher};

/// A kind of core. Lists of cores go in this order, smallest first.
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
    strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum CoreKind {
    /// One worker thread.
    Cpu,
    /// One worker thread that the policies give the larger requests, so that small ones on `Cpu`
    /// cores do not wait behind them.
    CpuBulk,
    /// A card's small core.
    #[strum(to_string = "S")]
    Small,
    /// A card's medium core.
    #[strum(to_string = "M")]
    Medium,
    /// A card's large core.
    #[strum(to_string = "L")]
    Large,
}

impl CoreKind {
    /// How many requests may be committed to it at once, unless [`Builder::depth`](crate::Builder::depth)
    /// says otherwise. On a card, that many hide the round trip.
    pub fn default_depth(self) -> usize {
        if self.on_card().is_some() { 32 } else { crate::Builder::DEFAULT_DEPTH }
    }

    /// The cores of an emulated card for this list: those of a card in it, or else the two largest.
    pub fn emulated(cipher: Cipher, kinds: &[Self]) -> Result<Vec<CoreIdentity>, SetupError> {
        let cipher = core_cipher(cipher).ok_or(SetupError::NoCoreCipher(cipher))?;
        let listed: Vec<_> = kinds.iter().filter_map(|kind| kind.on_card()).collect();
        let all = cipher.sizes();
        if let Some(&size) = listed.iter().find(|size| !all.contains(size)) {
            return Err(SetupError::NoSuchSize(CoreIdentity { cipher, size }));
        }
        let sizes = if listed.is_empty() { all[all.len() - 2..].into() } else { listed };
        Ok(sizes.into_iter().map(|size| CoreIdentity { cipher, size }).collect())
    }

    /// Its size, if it is a core of a card.
    pub fn on_card(self) -> Option<CoreSize> {
        match self {
            Self::Cpu | Self::CpuBulk => None,
            Self::Small => Some(CoreSize::S),
            Self::Medium => Some(CoreSize::M),
            Self::Large => Some(CoreSize::L),
        }
    }
}

impl From<CoreSize> for CoreKind {
    fn from(size: CoreSize) -> Self {
        match size {
            CoreSize::S => Self::Small,
            CoreSize::M => Self::Medium,
            CoreSize::L => Self::Large,
        }
    }
}
