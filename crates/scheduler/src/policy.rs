use std::{fmt, sync::Arc};

use flexmesh_types::{Bytes, Picos};

use crate::{Job, window::MAX_WINDOW};

/// How waiting requests are queued, and which one an idle core takes.
///
/// There is one threshold, ascending, for each boundary between kinds of core. A size at or below
/// a threshold goes to the smaller kind.
#[derive(Clone, Debug, strum::EnumDiscriminants)]
#[strum_discriminants(
    name(PolicyName),
    doc = "A [`Policy`] without its settings.",
    derive(strum::Display, strum::EnumString, strum::VariantNames),
    strum(serialize_all = "kebab-case", ascii_case_insensitive)
)]
pub enum Policy {
    /// One queue per core; request i joins core i mod n.
    RoundRobin,
    /// One queue, served in order.
    Fifo,
    /// One queue per kind of core, each served in order by its own cores only.
    SizeSplit {
        /// The largest size of each kind but the last.
        thresholds: Vec<Bytes>,
    },
    /// As `SizeSplit`, but a core whose queue is empty takes the oldest head of the others.
    Steal {
        /// The largest size of each kind but the last.
        thresholds: Vec<Bytes>,
    },
    /// As `Steal`, but a core takes the eligible request of least rank from its own queue, ties to
    /// the oldest, or the head if none is eligible.
    Priority {
        /// The largest size of each kind but the last.
        thresholds: Vec<Bytes>,
        /// How many requests at the front of the queue compete.
        window: usize,
        /// Orders the eligible requests.
        rank: Rank,
        /// Says which requests may compete.
        eligibility: Eligibility,
    },
    /// One queue. The largest kind of core takes the largest request in the window and the others
    /// take the smallest, ties to the oldest. With one kind of core it is `Fifo`.
    Match {
        /// Only requests numbered below the oldest waiting one plus this compete, so that none
        /// starves and reordering is bounded.
        window: usize,
    },
}

impl Policy {
    /// The usual window of [`Policy::Priority`].
    pub const PRIORITY_WINDOW: usize = 256;
    /// The usual window of [`Policy::Match`].
    pub const MATCH_WINDOW: usize = 32;

    /// [`Policy::Priority`] with the paper's window, rank and age.
    pub fn priority(thresholds: Vec<Bytes>) -> Self {
        let (rank, eligibility) = Default::default();
        Self::Priority { thresholds, window: Self::PRIORITY_WINDOW, rank, eligibility }
    }

    /// The policy's name.
    pub fn name(&self) -> PolicyName {
        self.into()
    }

    /// The thresholds, if the policy splits by size.
    pub fn thresholds(&self) -> Option<&[Bytes]> {
        match self {
            Self::SizeSplit { thresholds }
            | Self::Steal { thresholds }
            | Self::Priority { thresholds, .. } => Some(thresholds),
            Self::RoundRobin | Self::Fifo | Self::Match { .. } => None,
        }
    }

    /// The same policy with other thresholds, if it splits by size.
    pub fn with_thresholds(mut self, sizes: Vec<Bytes>) -> Self {
        if let Self::SizeSplit { thresholds }
        | Self::Steal { thresholds }
        | Self::Priority { thresholds, .. } = &mut self
        {
            *thresholds = sizes;
        }
        self
    }

    /// The window, if the policy has one.
    pub fn window(&self) -> Option<usize> {
        match self {
            Self::Priority { window, .. } | Self::Match { window } => Some(*window),
            _ => None,
        }
    }

    pub(crate) fn check(&self, kinds: usize) -> Result<(), ConfigError> {
        match (self.thresholds(), self.window()) {
            (Some(given), _) if given.len() != kinds - 1 => {
                Err(ConfigError::ThresholdCount { given: given.len(), wanted: kinds - 1 })
            }
            (Some(given), _) if !given.is_sorted() => Err(ConfigError::ThresholdOrder),
            (_, Some(window)) if !(1..=MAX_WINDOW).contains(&window) => Err(ConfigError::Window),
            _ => Ok(()),
        }
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self::Match { window: Self::MATCH_WINDOW }
    }
}

/// Orders requests under [`Policy::Priority`]; the least goes first.
#[derive(Clone, Default)]
pub enum Rank {
    /// The paper's [`Bytes::rank_bin`], so that the largest requests go first.
    #[default]
    SizeBin,
    /// The caller's own. It is asked once for each request that has to compete.
    Custom(Arc<dyn Fn(&Job) -> u32 + Send + Sync>),
}

impl Rank {
    /// Wraps a rank function.
    pub fn custom(rank: impl Fn(&Job) -> u32 + Send + Sync + 'static) -> Self {
        Self::Custom(Arc::new(rank))
    }

    #[inline]
    pub(crate) fn of(&self, job: &Job) -> u32 {
        match self {
            Self::SizeBin => job.size.rank_bin() as u32,
            Self::Custom(rank) => rank(job),
        }
    }
}

type Predicate = dyn Fn(&Job, Picos) -> bool + Send + Sync;

/// Says when a request may compete under [`Policy::Priority`].
#[derive(Clone)]
pub enum Eligibility {
    /// Once it has waited this long.
    Age(Picos),
    /// Whenever the caller's function of the request and the time says so. Each choice then asks
    /// about every request in the window.
    Custom(Arc<Predicate>),
}

impl Eligibility {
    /// Wraps an eligibility predicate.
    pub fn custom(eligible: impl Fn(&Job, Picos) -> bool + Send + Sync + 'static) -> Self {
        Self::Custom(Arc::new(eligible))
    }
}

impl Default for Eligibility {
    /// An age of 1 us.
    fn default() -> Self {
        Self::Age(Picos(1_000_000))
    }
}

impl fmt::Debug for Rank {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SizeBin => "SizeBin",
            Self::Custom(_) => "Custom",
        })
    }
}

impl fmt::Debug for Eligibility {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Age(age) => write!(f, "Age({age})"),
            Self::Custom(_) => f.write_str("Custom"),
        }
    }
}

/// Why a policy cannot run on some cores.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ConfigError {
    /// The list of cores is empty.
    #[error("there must be at least one core")]
    NoCores,
    /// The kinds do not ascend.
    #[error("cores must be listed smallest kind first")]
    CoreOrder,
    /// A core could never take a request.
    #[error("the depth must be at least 1")]
    Depth,
    /// The thresholds do not match the boundaries between kinds.
    #[error(
        "these cores take {wanted} threshold(s), one for each boundary between their kinds, not {given}"
    )]
    ThresholdCount {
        /// How many thresholds there are.
        given: usize,
        /// How many boundaries there are.
        wanted: usize,
    },
    /// The thresholds do not ascend.
    #[error("thresholds must ascend")]
    ThresholdOrder,
    /// The window is out of range.
    #[error("the window must be between 1 and {MAX_WINDOW}")]
    Window,
}
