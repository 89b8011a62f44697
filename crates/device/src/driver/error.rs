use flexmesh_types::Nanos;

use crate::{BusError, interface::limit};

/// Why a card cannot be used, or must be reset.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The path to the card failed.
    #[error("{0}")]
    Bus(BusError),
    /// Its first register reads this.
    #[error("the device is no FlexMesh card: its identity register reads {0:#010x}")]
    Identity(u32),
    /// Its interface has this version.
    #[error("the card has interface version {0}, and this release drives {ours}", ours = limit::VERSION)]
    Version(u32),
    /// It claims this many slots.
    #[error("the card claims {0} slots, and there can be {most}", most = limit::SLOTS)]
    Slots(u32),
    /// It did not come out of reset.
    #[error("the card did not become ready after its reset")]
    NotReady,
    /// It holds other cores after a reset than before.
    #[error("the card came back from its reset with other cores")]
    Changed,
    /// The oldest request has had no completion for this long.
    #[error("the card has not completed a request within {0}")]
    Stuck(Nanos),
    /// A completion fails its check, or has a status that means nothing.
    #[error("the card wrote a corrupt completion")]
    Corrupt,
    /// A completion names this request, which the card never had or has completed already.
    #[error("the card completed request {0}, which is not outstanding")]
    NotOutstanding(u32),
}

impl From<BusError> for Error {
    fn from(error: BusError) -> Self {
        Self::Bus(error)
    }
}
