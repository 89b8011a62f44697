//! Oddities that are counted instead of refused.

use std::{collections::BTreeMap, ops::AddAssign};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::{EnumCount, VariantArray};

/// Something odd about a packet or a row. Displays as its name in reports.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    EnumCount,
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Anomaly {
    /// Its time is earlier than one before it.
    BackwardsTimestamp,
    /// It has no time, like a pcapng simple packet block.
    MissingTimestamp,
    /// It lacks the chosen [`SizeLayer`](crate::SizeLayer), and so gives no request.
    MissingLayer,
    /// Its link type is none that this crate decodes.
    UnknownLinkType,
    /// Its headers are cut, malformed or chained too deeply before they name its flow.
    UnreadableHeaders,
    /// Its IP length is 0, as segmentation offload leaves it.
    ZeroIpLength,
    /// The length that it states for the chosen layer is more than its wire length.
    LongerThanWire,
}

impl Anomaly {
    /// Words for a warning, to follow the count.
    pub fn description(self) -> &'static str {
        match self {
            Self::BackwardsTimestamp => "with a time that steps backwards",
            Self::MissingTimestamp => "without a time",
            Self::MissingLayer => "left out for lack of the chosen layer",
            Self::UnknownLinkType => "of an unknown link type, taken as one flow",
            Self::UnreadableHeaders => "with headers too short or malformed to name the whole flow",
            Self::ZeroIpLength => "with an IP length of 0, sized by the wire length",
            Self::LongerThanWire => "with a stated length above the wire length",
        }
    }
}

/// Counts of each [`Anomaly`]. Serializes as a map from name to count, without the zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Anomalies([u64; Anomaly::COUNT]);

impl Anomalies {
    /// How often `anomaly` was seen.
    pub fn count(&self, anomaly: Anomaly) -> u64 {
        self.0[anomaly as usize]
    }

    /// The anomalies that were seen, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (Anomaly, u64)> + use<> {
        let counts = Anomaly::VARIANTS.iter().copied().zip(self.0);
        counts.filter(|&(_, count)| count > 0)
    }

    #[inline]
    pub(crate) fn note(&mut self, anomaly: Anomaly) {
        self.0[anomaly as usize] += 1;
    }
}

impl AddAssign for Anomalies {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count = count.saturating_add(more);
        }
    }
}

impl Serialize for Anomalies {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Anomalies {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let counts = BTreeMap::<Anomaly, u64>::deserialize(deserializer)?;
        Ok(Self(std::array::from_fn(|index| *counts.get(&Anomaly::VARIANTS[index]).unwrap_or(&0))))
    }
}
