//! From a device's name to a bus.

use std::io;

use crate::{Bus, doctor::Finding, pci};

/// Opens the card at a PCI address, with or without its domain, through kernel VFIO. Any other
/// `device` is the path of a vfio-user socket.
///
/// Nothing is written to a function that lacks the card's PCI IDs, and the card reaches no memory
/// before the first [`Bus::reset`].
pub fn open(device: &str) -> Result<Box<dyn Bus>, OpenError> {
    connect(device).map_err(|cause| OpenError { device: device.into(), cause })
}

#[cfg(target_os = "linux")]
fn connect(device: &str) -> Result<Box<dyn Bus>, Cause> {
    Ok(match device.parse() {
        Ok(address) => Box::new(crate::vfio::KernelBus::open(address)?),
        Err(_) => Box::new(crate::vfio_user::SocketBus::open(device)?),
    })
}

#[cfg(not(target_os = "linux"))]
fn connect(_device: &str) -> Result<Box<dyn Bus>, Cause> {
    Err(Cause::Host(Finding::NotLinux))
}

/// Why a device could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("{device}: {cause}")]
pub struct OpenError {
    /// The device, as it was named.
    pub device: String,
    /// What went wrong.
    pub cause: Cause,
}

/// What went wrong on the way to a card.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The host is not set up, as the [doctor](crate::doctor) would say.
    #[error("{0}{advice}", advice = .0.remedy().map(|remedy| format!("; run: {remedy}")).unwrap_or_default())]
    Host(Finding),
    /// The function is something else.
    #[error("it is {0}, not a FlexMesh card ({card})", card = pci::CARD)]
    NotOurs(pci::Ids),
    /// The function lacks something that the driver needs.
    #[error("it has no {0}")]
    Lacks(&'static str),
    /// The function has left the bus, or must be let go.
    #[error("the card has failed or is being removed")]
    Gone,
    /// Nothing listens on the socket.
    #[error("nothing serves this socket ({0}); `flexmesh emulate --socket PATH` serves a card")]
    NoServer(io::Error),
    /// The server has hung up.
    #[error("the card's server has closed the socket")]
    Closed,
    /// The server has missed its time to answer.
    #[error("the card's server does not answer; it may be serving another client")]
    Silent,
    /// The server has sent something that is not the answer.
    #[error("the server does not keep to the vfio-user protocol")]
    Garbled,
    /// The kernel or the server has refused a step.
    #[error("cannot {step}: {error}")]
    Refused {
        /// What was being done.
        step: &'static str,
        /// The reason given.
        error: io::Error,
    },
}

#[cfg(target_os = "linux")]
impl Cause {
    /// For `map_err`.
    pub(crate) fn during<E: Into<io::Error>>(step: &'static str) -> impl Fn(E) -> Self {
        move |error| Self::Refused { step, error: error.into() }
    }

    /// The failure of a bus that is already open.
    pub(crate) fn on(self, device: impl std::fmt::Display) -> crate::BusError {
        format!("{device}: {self}").into()
    }
}
