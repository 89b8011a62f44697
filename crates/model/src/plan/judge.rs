//! Says by replay whether a design meets a goal, and at how much more load it still would.

use std::borrow::Cow;

use flexmesh_types::{BitRate, Nanos, Request};

use super::Goal;
use crate::{Design, SimulationError, Trial};

/// A replay looks at its count of late requests this often.
pub(super) const STRIDE: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub requests: &'a [Request],
    pub goal: Goal,
}

impl Judge<'_> {
    /// The replay of `design` with time running `pace` times as fast, if it meets the goal. It stops
    /// as soon as too many requests have been late.
    pub fn confirm<'p>(
        &self,
        design: Design<'p>,
        pace: f64,
    ) -> Result<Option<Trial<'p>>, SimulationError> {
        let origin = self.requests.first().map_or(Nanos(0), |first| first.arrival);
        let hasten = |request: &Request| Request {
            arrival: Nanos(((request.arrival - origin).0 as f64 / pace).round() as u64),
            ..*request
        };
        let strides = self.requests.chunks(STRIDE).map(|stride| match pace {
            1.0 => Cow::Borrowed(stride),
            _ => stride.iter().map(hasten).collect(),
        });
        let allowed = may_be_late(self.requests.len() as u64);
        let metrics = design.replay_unless_late(strides, self.goal.late_after(), allowed)?;
        Ok(metrics.map(|metrics| Trial { design, metrics }).filter(|it| self.goal.is_met_by(it)))
    }

    /// The highest rate, to 2%, to which the trace can be scaled with `best` still meeting the goal.
    /// `None` if the trace has no rate.
    pub fn headroom(&self, best: &Trial) -> Result<Option<BitRate>, SimulationError> {
        let Some((offered, capacity)) = best.metrics.offered().zip(best.capacity()) else {
            return Ok(None);
        };
        let (mut met, mut missed) = (1.0, capacity.0 / offered.0);
        while missed > 1.02 * met {
            let pace = f64::sqrt(met * missed);
            let trial = self.confirm(best.design.clone(), pace)?;
            *(if trial.is_some() { &mut met } else { &mut missed }) = pace;
        }
        Ok(Some(BitRate(offered.0 * met)))
    }
}

/// How many of `requests` lie above the nearest-rank 99th percentile.
pub(super) fn may_be_late(requests: u64) -> u64 {
    requests / 100
}
