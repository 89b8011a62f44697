use std::{
    num::{NonZeroU32, NonZeroUsize},
    sync::Arc,
    thread,
};

use flexmesh_device::{Bus, Driver};
use flexmesh_model::{Adaptation, Card, Profile};
use flexmesh_scheduler::{Eligibility, Job, Policy, Rank};
use flexmesh_types::{Bytes, Picos};
use itertools::Itertools;

use crate::{
    Backend, Cipher, Core, CoreKind, Runtime, Scheduling, SetupError, Stepper, backend,
    card::{self, Bell, CardEnd, Desk, Pump, Slots},
    core_list,
    engine::{self, Engine, Settings},
};

const INLINE_LIMIT: Picos = Picos(10_000_000);
/// For the boundaries between the largest kinds. They are the paper's for Rocca-S.
const THRESHOLDS: [Bytes; 4] = [Bytes(0), Bytes(0), Bytes(128), Bytes(1024)];

/// The settings of a [`Runtime`].
#[must_use]
pub struct Builder {
    backend: Option<Backend>,
    device: Option<String>,
    bus: Option<Box<dyn Bus>>,
    card_ciphers: Vec<Cipher>,
    cores: Option<Vec<Core>>,
    inline_limit: Option<Picos>,
    adaptation: Option<Adaptation>,
    policy: Option<Policy>,
    rank: Option<Rank>,
    eligibility: Option<Eligibility>,
    pub(crate) settings: Settings,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            backend: None,
            device: None,
            bus: None,
            card_ciphers: Vec::new(),
            cores: None,
            inline_limit: None,
            adaptation: None,
            policy: None,
            rank: None,
            eligibility: None,
            settings: Settings {
                depth: None,
                scheduling: None,
                capacity: 4096,
                inline_limit: INLINE_LIMIT,
                crossover: Bytes(0),
                cpu_fallback: false,
                execute: engine::run_ciphers,
            },
        }
    }
}

impl Builder {
    /// The most cores in one runtime.
    pub const MAX_CORES: usize = 1024;
    /// The default [`Self::depth`] of a CPU core.
    pub const DEFAULT_DEPTH: usize = 128;

    /// One worker for each CPU but one, which is left to the submitter; at least 1 and at most 4.
    pub fn default_cores() -> Vec<CoreKind> {
        let spare_cpus = thread::available_parallelism().map_or(1, NonZeroUsize::get) - 1;
        vec![CoreKind::Cpu; spare_cpus.clamp(1, 4)]
    }

    /// Sets the back end. The default is the one that the environment variable `FLEXMESH_BACKEND`
    /// names, or else `cpu`.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    /// Sets the device of the `vfio` back end, in place of the environment variable
    /// `FLEXMESH_DEVICE`: a PCI address, or the path of a vfio-user socket.
    pub fn device(self, device: impl Into<String>) -> Self {
        Self { device: Some(device.into()), ..self }
    }

    /// Drives the card on `bus`, whatever the back end. That may be an emulated card with another
    /// link, or with faults.
    pub fn bus(self, bus: Box<dyn Bus>) -> Self {
        Self { bus: Some(bus), ..self }
    }

    /// Uses the card's cores for these ciphers. The default is all that the card has, and Rocca-S on
    /// `rtl`. One of them that has no core gets a thread. One more thread serves all other ciphers,
    /// and requests over 256 KiB.
    pub fn card_ciphers(self, ciphers: impl IntoIterator<Item = Cipher>) -> Self {
        Self { card_ciphers: ciphers.into_iter().collect(), ..self }
    }

    /// Sets the cores, as [`CoreKind`]s or [`Core`]s. The default is [`Self::default_cores`] on `cpu`,
    /// the two largest sizes on `rtl`, and all that the card has on `vfio`. CPU cores may stand
    /// beside a card's.
    pub fn cores(self, cores: impl IntoIterator<Item: Into<Core>>) -> Self {
        Self { cores: Some(cores.into_iter().map(Into::into).collect()), ..self }
    }

    /// Serves requests below this size at once on the caller's thread, under any policy. With a
    /// card, `flexmesh profile` measures from which size submitting costs less than ciphering.
    pub fn crossover(mut self, size: Bytes) -> Self {
        self.settings.crossover = size;
        self
    }

    /// Carries on with the CPU once the card is lost, rather than fail all later requests. Those
    /// that the card had fail all the same.
    pub fn cpu_fallback(mut self, carries_on: bool) -> Self {
        self.settings.cpu_fallback = carries_on;
        self
    }

    /// Sets where the policy runs. The default is the card, if it has a scheduler and all the cores,
    /// they are of one cipher, the policy has no function of the caller's, and no [`Self::depth`] is set.
    pub fn scheduling(mut self, scheduling: Scheduling) -> Self {
        self.settings.scheduling = Some(scheduling);
        self
    }

    /// Lets the orchestrator follow the load, as [`Runtime::adapt`] does with the runtime's own
    /// [profile](Runtime::profile) for each of the [card's ciphers](Self::card_ciphers).
    pub fn adaptive(self, adaptation: Adaptation) -> Self {
        Self { adaptation: Some(adaptation), ..self }
    }

    /// Sets the policy. The default is `match`, or `priority` if a function is given for it.
    pub fn policy(self, policy: Policy) -> Self {
        Self { policy: Some(policy), ..self }
    }

    /// Orders waiting requests by this function, least first.
    ///
    /// It runs under the runtime's lock, so it must be quick and must not call the runtime. If it
    /// panics, that request ranks last.
    pub fn rank(self, rank: impl Fn(&Job) -> u32 + Send + Sync + 'static) -> Self {
        Self { rank: Some(Rank::custom(rank)), ..self }
    }

    /// Lets a waiting request compete by rank only when this function of it and the time says so.
    ///
    /// Only differences between times have a meaning. The rules of [`Self::rank`] apply.
    pub fn eligibility(
        self,
        eligible: impl Fn(&Job, Picos) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { eligibility: Some(Eligibility::custom(eligible)), ..self }
    }

    /// Sets how many requests may be committed to a core at once, which is a worker's largest batch.
    /// Less gives the policy more say; more fills the SIMD lanes better, and hides a card's round trip.
    pub fn depth(mut self, depth: usize) -> Self {
        self.settings.depth = Some(depth);
        self
    }

    /// Sets how many requests the scheduler and the cores hold together, for each of a card's
    /// ciphers; 4096 by default. Further ones wait with their callers, who take turns.
    pub fn capacity(mut self, capacity: NonZeroUsize) -> Self {
        self.settings.capacity = capacity.get();
        self
    }

    /// Work that is quicker to do than to hand over runs at once on the caller's thread:
    ///
    /// - while the runtime is idle, a burst of up to this estimated time, 10 us by default, which is
    ///   about what waking a worker costs;
    /// - under the `match` policy, any request of up to this time whose cipher is quicker than
    ///   passing it to another CPU's cache and back, taken as 400 ns and 0.1 ns a byte.
    ///
    /// 0 sends everything to the cores, and is the default where all of them are on a card.
    pub fn inline_limit(self, limit: Picos) -> Self {
        Self { inline_limit: Some(limit), ..self }
    }

    /// Starts the runtime. It needs no tokio runtime around it.
    pub fn build(self) -> Result<Runtime, SetupError> {
        let (runtime, pump) = self.assemble()?;
        pump.map(card::spawn).transpose().map_err(SetupError::Thread)?;
        Ok(runtime)
    }

    /// As [`Self::build`], with a simulated card that runs only when it is stepped.
    pub fn build_stepped(self) -> Result<(Runtime, Stepper), SetupError> {
        let (runtime, pump) = self.assemble()?;
        let pump = pump.filter(|pump| pump.driver.bus().simulated_time().is_some());
        Ok((runtime, Stepper::new(pump.ok_or(SetupError::NotSimulated)?)))
    }

    fn assemble(mut self) -> Result<(Runtime, Option<Pump>), SetupError> {
        let open = |bus| Driver::open(bus).map_err(|error| SetupError::Card(error.into()));
        let driver = self.open_bus()?.map(open).transpose()?;
        let slots = driver.as_ref().map(Slots::new);
        let (ciphers, cores) = self.ciphers_and_cores(slots.as_ref())?;
        let has_cpu = cores.iter().any(|core| core.kind.on_card().is_none());
        self.settings.inline_limit =
            self.inline_limit.unwrap_or(if has_cpu { INLINE_LIMIT } else { Picos(0) });

        let simulated = driver.as_ref().and_then(|driver| driver.bus().simulated_time());
        let engine = Arc::new(Engine::new(self.settings, &ciphers, simulated));
        let pump = driver.zip(slots).map(|(driver, slots)| {
            let bell = Bell::new(driver.bus().waker());
            engine.lock().cores.card = Some(CardEnd::new(slots, bell.clone()));
            Pump::new(Desk::new(engine.clone(), bell), driver)
        });
        let runtime = Runtime::around(engine);
        let adaptation = self.adaptation;
        runtime.reconfigure(self.into_policy(&core_list::place(&ciphers, &cores)?)?, &cores)?;
        if let Some(settings) = adaptation {
            let ciphers = ciphers.into_iter().pad_using(1, |_| Cipher::default());
            let parts = ciphers.map(|cipher| (runtime.profile(cipher), NonZeroU32::MIN));
            runtime.adapt(settings, &Profile::mix(parts.collect()).expect("the ciphers differ"))?;
        }
        Ok((runtime, pump))
    }

    /// Without a card there are no ciphers, as every core serves all.
    fn ciphers_and_cores(
        &mut self,
        slots: Option<&Slots>,
    ) -> Result<(Vec<Cipher>, Vec<Core>), SetupError> {
        let listed = self.cores.take();
        let Some(slots) = slots else {
            let threads = || Self::default_cores().into_iter().map(Core::from).collect();
            return Ok((Vec::new(), listed.unwrap_or_else(threads)));
        };
        let held = || core_list::ciphers_in(slots.held());
        let ciphers =
            core_list::ciphers_of(&self.card_ciphers, listed.as_deref().unwrap_or_default(), held);
        let all = slots.cores_for(&ciphers)?;
        Ok((ciphers, listed.unwrap_or(all)))
    }

    fn open_bus(&mut self) -> Result<Option<Box<dyn Bus>>, SetupError> {
        if self.bus.is_some() {
            return Ok(self.bus.take());
        }
        match self.backend.map_or_else(Backend::from_environment, Ok)? {
            Backend::Cpu => Ok(None),
            Backend::Vfio => backend::vfio(self.device.take()).map(Some),
            Backend::Rtl => {
                let room = match self.adaptation.map(|settings| settings.card) {
                    Some(Card::Reconfigurable { slots, .. }) => slots,
                    _ => 0,
                };
                let listed = self.cores.as_deref().unwrap_or_default();
                backend::rtl(&Core::emulated(&self.card_ciphers, listed)?, room).map(Some)
            }
        }
    }

    fn into_policy(self, cores: &[(usize, CoreKind)]) -> Result<Policy, SetupError> {
        let has_functions = self.rank.is_some() || self.eligibility.is_some();
        let thresholds_of = |class: &[(usize, CoreKind)]| {
            let boundaries = class.iter().dedup().count().min(THRESHOLDS.len() + 1) - 1;
            &THRESHOLDS[THRESHOLDS.len() - boundaries..]
        };
        let classes = cores.chunk_by(|a, b| a.0 == b.0);
        let thresholds = classes.flat_map(thresholds_of).copied().collect();
        let default = if has_functions { Policy::priority(thresholds) } else { Policy::default() };
        let mut policy = self.policy.unwrap_or(default);
        if let Policy::Priority { rank, eligibility, .. } = &mut policy {
            *rank = self.rank.unwrap_or_else(|| rank.clone());
            *eligibility = self.eligibility.unwrap_or_else(|| eligibility.clone());
        } else if has_functions {
            return Err(SetupError::NotPriority);
        }
        Ok(policy)
    }
}
