use std::{num::NonZeroUsize, thread};

use flexmesh_scheduler::{Eligibility, Job, Policy, Rank};
use flexmesh_types::Picos;

use crate::{
    Runtime, SetupError,
    engine::{self, Engine, Settings},
};

/// What runs the requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backend {
    /// Software ciphers on worker threads.
    #[default]
    Cpu,
}

/// A kind of core. Lists of cores go in this order, smallest first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantNames,
)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum CoreKind {
    /// One worker thread.
    Cpu,
    /// One worker thread that the policies give the larger requests, so that small ones on `Cpu`
    /// cores do not wait behind them.
    CpuBulk,
}

/// The settings of a [`Runtime`].
#[must_use]
pub struct Builder {
    backend: Backend,
    cores: Vec<CoreKind>,
    policy: Option<Policy>,
    rank: Option<Rank>,
    eligibility: Option<Eligibility>,
    pub(crate) settings: Settings,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            backend: Backend::default(),
            cores: Self::default_cores(),
            policy: None,
            rank: None,
            eligibility: None,
            settings: Settings {
                depth: Self::DEFAULT_DEPTH,
                capacity: 4096,
                inline_limit: Picos(10_000_000),
                execute: engine::run_ciphers,
            },
        }
    }
}

impl Builder {
    /// The most cores in one runtime.
    pub const MAX_CORES: usize = 1024;
    /// See [`Self::depth`].
    pub const DEFAULT_DEPTH: usize = 128;

    /// One worker for each CPU but one, which is left to the submitter; at least 1 and at most 4.
    pub fn default_cores() -> Vec<CoreKind> {
        let spare_cpus = thread::available_parallelism().map_or(1, NonZeroUsize::get) - 1;
        vec![CoreKind::Cpu; spare_cpus.clamp(1, 4)]
    }

    /// Sets the back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Sets the cores, in place of [`Self::default_cores`].
    pub fn cores(self, cores: impl IntoIterator<Item = CoreKind>) -> Self {
        Self { cores: cores.into_iter().collect(), ..self }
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
    /// Less gives the policy more say; more fills the SIMD lanes better.
    pub fn depth(mut self, depth: usize) -> Self {
        self.settings.depth = depth;
        self
    }

    /// Sets how many requests the scheduler and the cores hold together; 4096 by default. Further
    /// ones wait with their callers, who take turns.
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
    /// 0 sends everything to the cores.
    pub fn inline_limit(mut self, limit: Picos) -> Self {
        self.settings.inline_limit = limit;
        self
    }

    /// Starts the runtime. It needs no tokio runtime around it.
    pub fn build(self) -> Result<Runtime, SetupError> {
        let has_functions = self.rank.is_some() || self.eligibility.is_some();
        let default =
            || if has_functions { Policy::priority(Vec::new()) } else { Policy::default() };
        let mut policy = self.policy.unwrap_or_else(default);
        if let Policy::Priority { rank, eligibility, .. } = &mut policy {
            *rank = self.rank.unwrap_or_else(|| rank.clone());
            *eligibility = self.eligibility.unwrap_or_else(|| eligibility.clone());
        } else if has_functions {
            return Err(SetupError::NotPriority);
        }
        let runtime = Runtime::around(match self.backend {
            Backend::Cpu => Engine::new(self.settings),
        });
        runtime.reconfigure(policy, &self.cores)?;
        Ok(runtime)
    }
}
