use flexmesh_device::CoreSize;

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
