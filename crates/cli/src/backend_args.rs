//! The options that choose real ciphers, cores and cards.

use std::str::FromStr;

use flexmesh::{Backend, Builder, Cipher, CoreKind, Nanos, Picos, Runtime, SetupError};
use flexmesh_device::Link;
use strum::VariantNames;

use crate::{session::Session, usage::wrong_usage};

/// The back ends that run real ciphers.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RealBackend {
    /// Real ciphers on worker threads
    Cpu,
    /// The card's own Verilog under Verilator, through the driver
    Rtl,
    /// A card on PCIe, or one that `flexmesh emulate` serves
    Vfio,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Card")]
pub struct CardArgs {
    /// For vfio: a PCI address such as 0000:01:00.0, or the socket of `flexmesh emulate`
    #[arg(long, value_name = "ADDRESS|SOCKET")]
    device: Option<String>,
    #[command(flatten)]
    link: LinkArgs,
}

#[derive(clap::Args, Default, PartialEq)]
pub struct LinkArgs {
    /// The emulated card's clock [default: 240]
    #[arg(long, value_name = "MHZ")]
    clock_mhz: Option<u32>,
    /// How long a DMA read takes on the emulated link [default: 900ns]
    #[arg(long, value_name = "TIME")]
    read_delay: Option<Nanos>,
    /// How long a posted write takes on the emulated link [default: 300ns]
    #[arg(long, value_name = "TIME")]
    write_delay: Option<Nanos>,
    /// How many bits the emulated link carries each way in a cycle [default: 256]
    #[arg(long, value_name = "N")]
    link_bits: Option<u32>,
}

/// Where requests are to run.
#[derive(Clone)]
pub struct Target {
    pub backend: RealBackend,
    pub cipher: Cipher,
    /// Empty for the back end's default.
    pub cores: Vec<CoreKind>,
    pub device: Option<String>,
    /// Present on `rtl`.
    pub link: Option<Link>,
    /// How many slots an emulated card has at least.
    pub slots: usize,
}

impl LinkArgs {
    pub fn link(&self) -> Link {
        let default = Link::default();
        Link {
            clock_mhz: self.clock_mhz.unwrap_or(default.clock_mhz),
            read_delay: self.read_delay.unwrap_or(default.read_delay),
            write_delay: self.write_delay.unwrap_or(default.write_delay),
            bits_per_cycle: self.link_bits.unwrap_or(default.bits_per_cycle),
        }
    }
}

impl CardArgs {
    /// Refuses an option that would have no effect on `backend`, or on the model.
    pub fn refuse_unused(&self, backend: Option<RealBackend>) -> anyhow::Result<()> {
        if self.device.is_some() && backend != Some(RealBackend::Vfio) {
            return Err(wrong_usage("--device needs --backend vfio"));
        }
        if self.link != LinkArgs::default() && backend != Some(RealBackend::Rtl) {
            return Err(wrong_usage("the options of the emulated link need --backend rtl"));
        }
        Ok(())
    }

    pub fn target(
        &self,
        backend: RealBackend,
        cipher: Option<&str>,
        cores: &[String],
    ) -> anyhow::Result<Target> {
        self.refuse_unused(Some(backend))?;
        Ok(Target {
            backend,
            cipher: cipher.map_or(Ok(Cipher::default()), |name| parse("cipher", name))?,
            cores: cores.iter().map(|name| parse("core", name)).collect::<Result<_, _>>()?,
            device: self.device.clone(),
            link: (backend == RealBackend::Rtl).then(|| self.link.link()),
            slots: 0,
        })
    }
}

impl Target {
    pub fn cpu(cipher: Cipher) -> Self {
        Self {
            backend: RealBackend::Cpu,
            cipher,
            cores: Vec::new(),
            device: None,
            link: None,
            slots: 0,
        }
    }

    pub fn with_cores(&self, cores: impl Into<Vec<CoreKind>>) -> Self {
        Self { cores: cores.into(), ..self.clone() }
    }

    /// One core of each size that the cipher has.
    pub fn every_size(&self) -> Vec<CoreKind> {
        let sizes = flexmesh::core_cipher(self.cipher).map_or(&[][..], |cipher| cipher.sizes());
        sizes.iter().map(|&size| size.into()).collect()
    }

    /// A runtime whose cores get every request, since they are what the commands are about.
    pub fn start(&self) -> anyhow::Result<Session> {
        self.start_with(Runtime::builder().inline_limit(Picos(0)))
    }

    pub fn start_with(&self, mut builder: Builder) -> anyhow::Result<Session> {
        if !self.cores.is_empty() {
            builder = builder.cores(self.cores.iter().copied());
        }
        if let Some(device) = &self.device {
            builder = builder.device(device);
        }
        let session = match self.backend {
            RealBackend::Cpu => builder.backend(Backend::Cpu).build().map(Session::from),
            RealBackend::Vfio => {
                builder.backend(Backend::Vfio).card_cipher(self.cipher).build().map(Session::from)
            }
            RealBackend::Rtl => self.emulating(builder)?.build_stepped().map(Session::from),
        };
        session.map_err(|error| match error {
            SetupError::Card(_) | SetupError::NoSuchCore { .. } | SetupError::Thread(_) => {
                error.into()
            }
            SetupError::NoDevice => wrong_usage(format!("{error}; give it with --device")),
            _ => wrong_usage(error),
        })
    }

    #[cfg(feature = "rtl")]
    fn emulating(&self, builder: Builder) -> anyhow::Result<Builder> {
        let bus = flexmesh_emulator::CardBus::new(self.emulated_card()?);
        Ok(builder.bus(Box::new(bus)))
    }

    #[cfg(not(feature = "rtl"))]
    fn emulating(&self, _: Builder) -> anyhow::Result<Builder> {
        Err(SetupError::NoEmulator.into())
    }

    #[cfg(feature = "rtl")]
    pub fn emulated_card(&self) -> anyhow::Result<flexmesh_emulator::Card> {
        let cores = CoreKind::emulated(self.cipher, &self.cores).map_err(wrong_usage)?;
        flexmesh_emulator::Card::with_room(&cores, self.slots, self.link.unwrap_or_default())
            .map_err(wrong_usage)
    }
}

fn parse<T: FromStr + VariantNames>(what: &str, name: &str) -> anyhow::Result<T> {
    let known = || T::VARIANTS.join(", ");
    name.trim()
        .parse()
        .map_err(|_| wrong_usage(format!("unknown {what} `{name}`: there are {}", known())))
}
