use std::num::NonZeroUsize;

use flexmesh_scheduler::ConfigError;
use flexmesh_types::Picos;

use crate::{CoreSet, TooManyMixes};

const SHORTEST_INTERVAL: Picos = Picos(10_000_000);

/// How an [`Orchestrator`](super::Orchestrator) follows the load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adaptation {
    /// How often it reads the counts.
    pub interval: Picos,
    /// It adds capacity once an interval's load takes more than this share of what there is.
    pub utilisation: f64,
    /// For how many intervals cheaper cores must have been enough before it changes to them.
    pub patience: NonZeroUsize,
    /// What the card can do.
    pub card: Card,
}

/// What a card can do with its slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Card {
    /// Any slot can be emptied, or loaded with any kind of core.
    Reconfigurable {
        /// How many slots there are.
        slots: usize,
        /// How long a load takes.
        switch_time: Picos,
    },
    /// Its cores can only be parked and resumed, which takes no time.
    Fixed,
}

/// Why an [`Adaptation`] cannot run on some cores.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AdaptationError {
    /// The interval is too short to count anything.
    #[error("the interval must be at least {SHORTEST_INTERVAL}")]
    Interval,
    /// The utilisation is not a share.
    #[error("the utilisation must be above 0 and at most 1")]
    Utilisation,
    /// The first cores do not fit.
    #[error("{cores} cores do not fit in {slots} slots")]
    Slots {
        /// How many cores there are at the start.
        cores: usize,
        /// How many slots there are.
        slots: usize,
    },
    /// There are too many ways to fill the slots.
    #[error(transparent)]
    Mixes(#[from] TooManyMixes),
    /// The policy does not suit the first cores.
    #[error(transparent)]
    Policy(#[from] ConfigError),
}

impl Card {
    /// The usual number of slots.
    pub const SLOTS: usize = 16;
    /// The paper's time for a switch, 100 ms.
    pub const SWITCH_TIME: Picos = Picos(100_000_000_000);
}

impl Default for Adaptation {
    /// The paper's interval of 1 s, a utilisation of 70%, a patience of 3, and the usual [`Card`].
    fn default() -> Self {
        Self {
            interval: Picos(1_000_000_000_000),
            utilisation: 0.7,
            patience: NonZeroUsize::new(3).expect("it is not zero"),
            card: Card::Reconfigurable { slots: Card::SLOTS, switch_time: Card::SWITCH_TIME },
        }
    }
}

impl Adaptation {
    /// How many slots there are with `cores` at the start, if the settings are sound.
    pub fn check(&self, cores: &CoreSet) -> Result<usize, AdaptationError> {
        let cores = cores.places().len();
        match self.card {
            _ if self.interval < SHORTEST_INTERVAL => Err(AdaptationError::Interval),
            _ if !(self.utilisation > 0.0 && self.utilisation <= 1.0) => {
                Err(AdaptationError::Utilisation)
            }
            Card::Reconfigurable { slots, .. } if slots < cores => {
                Err(AdaptationError::Slots { cores, slots })
            }
            Card::Reconfigurable { slots, .. } if slots > CoreSet::MOST => Err(TooManyMixes.into()),
            Card::Reconfigurable { slots, .. } => Ok(slots),
            Card::Fixed => Ok(cores),
        }
    }

    pub(super) fn switch_time(&self) -> Picos {
        match self.card {
            Card::Reconfigurable { switch_time, .. } => switch_time,
            Card::Fixed => Picos(0),
        }
    }
}
