//! What a workload is like, in a form that can be saved, merged and drawn from.

mod draw;
mod flow_counter;
mod group_sizes;
mod measure;
mod saved;

use std::mem;

use flexmesh_histogram::{Sizes, Times};
use flexmesh_types::{BitRate, Bytes, Nanos};
use serde::{Deserialize, Serialize};

use crate::{Anomalies, Label, MergeError, Shaping, SizeLayer, shape::Period};

/// The sizes, rates and flows of one or more shaped traces.
///
/// It serializes as a saved distribution, which is itself a trace.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Distribution {
    /// The traces that it covers.
    pub origins: Vec<Origin>,
    /// Whether one of them was cut short.
    pub is_partial: bool,
    /// The part of each packet that was counted.
    pub layer: SizeLayer,
    /// The sizes of all requests.
    pub sizes: Sizes,
    /// Nanoseconds between neighbouring arrivals.
    pub gaps: Times,
    /// The flows of each trace, summed.
    pub flows: u64,
    /// Whether a trace had more than [`limits::EXACT_FLOWS`](crate::limits::EXACT_FLOWS).
    pub flows_are_estimated: bool,
    /// The durations of the traces, summed.
    pub recorded: Nanos,
    /// What was odd in the traces.
    pub anomalies: Anomalies,
    /// The label that [`Self::groups`] go by.
    pub by: Option<Label>,
    /// The sizes for each value of that label, most bytes first.
    pub groups: Vec<(String, Sizes)>,
    period: Option<Period>,
    /// The most bytes in one of each of [`Self::PEAK_WINDOWS`].
    peaks: [Bytes; 2],
}

/// A trace, and how it was shaped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// Its path as given.
    pub trace: String,
    /// Its shaping.
    pub shaping: Shaping,
}

impl Distribution {
    /// The lengths of time over which peak rates are taken, back to back from the first arrival.
    pub const PEAK_WINDOWS: [Nanos; 2] = [Nanos(1_000_000), Nanos(1_000_000_000)];

    /// The latest time less the earliest, if any request has a time.
    pub fn duration(&self) -> Option<Nanos> {
        self.period.map(|period| period.latest - period.earliest)
    }

    /// The mean rate while the traces ran.
    pub fn mean_rate(&self) -> Option<BitRate> {
        BitRate::of(self.sizes.bytes(), self.recorded.seconds())
    }

    /// The highest rate over each of [`Self::PEAK_WINDOWS`] that the traces outlast.
    pub fn peak_rates(&self) -> [Option<BitRate>; 2] {
        std::array::from_fn(|index| {
            let window = Self::PEAK_WINDOWS[index];
            BitRate::of(self.peaks[index], window.seconds()).filter(|_| self.recorded >= window)
        })
    }

    /// Adds the requests of `other`, as if both had been measured together.
    pub fn merge(mut self, other: Self) -> Result<Self, MergeError> {
        self.append(other)?;
        self.rank_groups();
        Ok(self)
    }

    /// Merges all but the groups, which are only listed one after another.
    fn append(&mut self, other: Self) -> Result<(), MergeError> {
        let name =
            |of: &Self| of.origins.first().map(|first| first.trace.clone()).unwrap_or_default();
        if self.layer != other.layer {
            return Err(MergeError::Layers([&*self, &other].map(|one| (name(one), one.layer))));
        }
        self.sizes.extend(other.sizes.iter().copied());
        if !self.is_countable() {
            return Err(MergeError::TooLarge(name(&other)));
        }
        self.origins.extend(other.origins);
        self.is_partial |= other.is_partial;
        self.gaps.merge(&other.gaps);
        self.flows = self.flows.saturating_add(other.flows);
        self.flows_are_estimated |= other.flows_are_estimated;
        self.recorded = Nanos(self.recorded.0.saturating_add(other.recorded.0));
        self.anomalies += other.anomalies;
        self.period = Period::cover(self.period, other.period);
        self.peaks = [0, 1].map(|index| self.peaks[index].max(other.peaks[index]));
        self.by = self.by.filter(|_| self.by == other.by);
        self.groups.extend(other.groups);
        if self.by.is_none() {
            self.groups.clear();
        }
        Ok(())
    }

    fn rank_groups(&mut self) {
        self.groups = group_sizes::ranked(mem::take(&mut self.groups));
    }

    fn is_countable(&self) -> bool {
        self.sizes.requests() < u64::MAX && self.sizes.bytes().0 < u64::MAX
    }
}
