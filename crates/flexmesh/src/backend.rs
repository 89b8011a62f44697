use std::env;

use flexmesh_device::{Bus, CoreIdentity};

use crate::SetupError;

/// What runs the requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Backend {
    /// Software ciphers on worker threads.
    #[default]
    Cpu,
    /// The card's own Verilog, simulated in this process. It needs the cargo feature `rtl`.
    Rtl,
    /// A card on PCIe through VFIO, or an emulated one on a vfio-user socket; see
    /// [`Builder::device`](crate::Builder::device).
    Vfio,
}

/// Where the policy runs.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Scheduling {
    /// On the host, which must commit requests to a card's cores a round trip early.
    #[default]
    Host,
    /// On the card, which chooses for a core as it runs out of work.
    Card,
}

impl Backend {
    /// The one that `FLEXMESH_BACKEND` names, or the default.
    pub(crate) fn from_environment() -> Result<Self, SetupError> {
        let Some(name) = variable("FLEXMESH_BACKEND") else { return Ok(Self::default()) };
        name.parse().map_err(|_| SetupError::UnknownBackend(name))
    }
}

pub(crate) fn vfio(device: Option<String>) -> Result<Box<dyn Bus>, SetupError> {
    let device = device.or_else(|| variable("FLEXMESH_DEVICE")).ok_or(SetupError::NoDevice)?;
    flexmesh_device::open(&device).map_err(|error| SetupError::Card(error.into()))
}

#[cfg(feature = "rtl")]
pub(crate) fn rtl(cores: &[CoreIdentity], slots: usize) -> Result<Box<dyn Bus>, SetupError> {
    use flexmesh_emulator::{Card, CardBus, Link};
    let card = Card::with_room(cores, slots, Link::default())
        .map_err(|error| SetupError::Card(error.into()))?;
    Ok(Box::new(CardBus::new(card)))
}

#[cfg(not(feature = "rtl"))]
pub(crate) fn rtl(_: &[CoreIdentity], _: usize) -> Result<Box<dyn Bus>, SetupError> {
    Err(SetupError::NoEmulator)
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name)
        .map(|value| value.to_string_lossy().into())
        .filter(|value: &String| !value.is_empty())
}
