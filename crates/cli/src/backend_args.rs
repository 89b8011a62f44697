//! The options that choose real ciphers, cores and cards.

use flexmesh::{Backend, Builder, Cipher, Core, CoreKind, Nanos, Picos, Runtime, SetupError};
use flexmesh_device::Link;
use itertools::Itertools;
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
    /// The further ciphers of a mix.
    pub others: Vec<Cipher>,
    /// Empty for the back end's default.
    pub cores: Vec<Core>,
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

    pub fn target<'a>(
        &self,
        backend: RealBackend,
        ciphers: impl IntoIterator<Item = &'a str>,
        cores: &[String],
    ) -> anyhow::Result<Target> {
        self.refuse_unused(Some(backend))?;
        let cores: Vec<Core> =
            cores.iter().map(|it| it.parse()).try_collect().map_err(wrong_usage)?;
        let named = cores.iter().filter_map(|core| core.cipher).collect_vec();
        let mut ciphers: Vec<_> = ciphers.into_iter().map(parse_cipher).try_collect()?;
        if ciphers.is_empty() {
            ciphers.push(named.first().copied().unwrap_or_default());
        }
        if let Some(other) = named.iter().find(|cipher| !ciphers.contains(cipher)) {
            return Err(wrong_usage(format!("--cores has {other}, which --cipher does not")));
        } else if backend == RealBackend::Cpu && !named.is_empty() {
            return Err(wrong_usage("on the cpu back end, every core serves every cipher"));
        } else if !ciphers.iter().all_unique() {
            return Err(wrong_usage("name each cipher of a mix once"));
        }
        Ok(Target {
            backend,
            cipher: ciphers.remove(0),
            others: ciphers,
            cores,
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
            others: Vec::new(),
            cores: Vec::new(),
            device: None,
            link: None,
            slots: 0,
        }
    }

    pub fn with_cores(&self, cores: impl AsRef<[CoreKind]>) -> Self {
        Self { cores: cores.as_ref().iter().map(|&kind| kind.into()).collect(), ..self.clone() }
    }

    pub fn ciphers(&self) -> Vec<Cipher> {
        [&[self.cipher], &self.others[..]].concat()
    }

    /// Whether a CPU core is listed beside a card.
    pub fn has_cpu_core(&self) -> bool {
        self.backend != RealBackend::Cpu && self.cores.iter().any(|it| it.kind.on_card().is_none())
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
        builder = builder.card_ciphers(self.ciphers());
        if !self.cores.is_empty() {
            builder = builder.cores(self.cores.iter().copied());
        }
        if let Some(device) = &self.device {
            builder = builder.device(device);
        }
        let session = match self.backend {
            RealBackend::Cpu => builder.backend(Backend::Cpu).build().map(Session::from),
            RealBackend::Vfio => builder.backend(Backend::Vfio).build().map(Session::from),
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
    pub fn emulated_cores(&self) -> anyhow::Result<Vec<flexmesh_device::CoreIdentity>> {
        Core::emulated(&self.ciphers(), &self.cores).map_err(wrong_usage)
    }

    #[cfg(feature = "rtl")]
    pub fn emulated_card(&self) -> anyhow::Result<flexmesh_emulator::Card> {
        let cores = self.emulated_cores()?;
        flexmesh_emulator::Card::with_room(&cores, self.slots, self.link.unwrap_or_default())
            .map_err(wrong_usage)
    }
}

fn parse_cipher(name: &str) -> anyhow::Result<Cipher> {
    let (what, known) = ("cipher", Cipher::VARIANTS);
    let unknown = |_| wrong_usage(SetupError::UnknownName { what, name: name.into(), known });
    name.trim().parse().map_err(unknown)
}
