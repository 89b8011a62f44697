//! What a user can ask of the shaping.

use std::{num::NonZeroU32, path::PathBuf};

use flexmesh_types::{BitRate, Bytes, Nanos};
use serde::{Deserialize, Serialize};

use crate::{ShapingFault, limits};

/// How to make a workload of a trace. The fields apply in their order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shaping {
    /// Keeps only some records.
    pub filter: Filter,
    /// Shortens every longer pause to this.
    #[serde(rename = "max_gap_ns")]
    pub max_gap: Option<Nanos>,
    /// Joins the packets of each flow into messages.
    pub join: Option<Joining>,
    /// Plays the trace this many times, with a period of its span plus one mean gap.
    pub loops: Option<NonZeroU32>,
    /// Overlays this many copies, each from its own offset, wrapping round, with its own flows.
    pub users: Option<NonZeroU32>,
    /// Plays these one after another, in place of the trace as it is.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<Phase>,
    /// Keeps only this many first requests.
    pub limit: Option<u64>,
    /// Scales time so that the requests have this mean bit rate.
    pub rate: Option<BitRate>,
    /// Chooses the users' offsets, and the requests drawn from a saved distribution.
    pub seed: u64,
}

/// Which records to keep. A record must pass each field that is set, by any one of its values.
/// Letter case does not matter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Filter {
    /// Names of applications.
    pub apps: Vec<String>,
    /// Names of protocols.
    pub protocols: Vec<String>,
    /// Addresses of senders.
    pub sources: Vec<String>,
    /// Addresses of receivers.
    pub destinations: Vec<String>,
    /// The first time to keep, counted from the trace's first record.
    #[serde(rename = "start_ns")]
    pub start: Option<Nanos>,
    /// The first time past those to keep.
    #[serde(rename = "end_ns")]
    pub end: Option<Nanos>,
}

/// When a message of joined packets is complete.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Joining {
    /// When it has this size, or the next packet would take it past.
    pub size: Bytes,
    /// When its first packet has waited this long.
    #[serde(rename = "wait_ns")]
    pub wait: Nanos,
}

/// A stretch of time that a trace fills at a mean rate. The trace plays on from where its last phase
/// ended, round and round, with time scaled to fit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phase {
    /// How long it lasts.
    #[serde(rename = "duration_ns")]
    pub duration: Nanos,
    /// Its mean rate.
    pub rate: BitRate,
    /// Another trace than the workload's own, which is read and shaped in the same way.
    pub trace: Option<PathBuf>,
}

impl Filter {
    pub(crate) fn needs_labels(&self) -> bool {
        *self != Self { start: self.start, end: self.end, ..Self::default() }
    }
}

impl Default for Shaping {
    fn default() -> Self {
        Self {
            filter: Filter::default(),
            max_gap: None,
            join: None,
            loops: None,
            users: None,
            phases: Vec::new(),
            limit: None,
            rate: None,
            seed: 1,
        }
    }
}

impl Shaping {
    /// Whether it leaves a trace as it is.
    pub fn is_plain(&self) -> bool {
        *self == Self { seed: self.seed, ..Self::default() }
    }

    /// Whether the nth request comes of the nth record.
    pub(crate) fn keeps_count(&self) -> bool {
        Self { max_gap: None, limit: None, rate: None, ..self.clone() }.is_plain()
    }

    /// Whether the requests are just the records that pass the filter, at their own times.
    pub(crate) fn keeps_times(&self) -> bool {
        let limit = self.limit.filter(|_| !self.keeps_count());
        Self { filter: Filter::default(), limit, ..self.clone() }.is_plain()
    }

    pub(crate) fn check(&self) -> Result<(), ShapingFault> {
        if self.users.is_some_and(|users| users.get() > limits::USERS) {
            Err(ShapingFault::TooManyUsers)
        } else if self.join.is_some_and(|join| join.size > limits::REQUEST_BYTES) {
            Err(ShapingFault::MessageTooLarge)
        } else {
            Ok(())
        }
    }
}
