//! Scales time to a mean bit rate.

use flexmesh_types::{BitRate, Nanos};

use super::{Pipeline, Requests, Stage};
use crate::{Error, ShapingFault, Survey, ahead::Supply};

#[derive(Clone, Copy)]
pub struct TimeScale(f64);

impl TimeScale {
    /// The scale that gives the surveyed requests the rate `target`.
    pub fn to_reach(target: BitRate, survey: &Survey) -> Result<Self, ShapingFault> {
        let present = survey.rate().filter(|rate| rate.0 > 0.0).ok_or(ShapingFault::NoRate)?;
        let factor = present.0 / target.0;
        let fits = (0.0..u64::MAX as f64).contains(&(survey.span.0 as f64 * factor));
        fits.then_some(Self(factor)).ok_or(ShapingFault::RateTooLow)
    }

    /// Scales a time since the start, never a gap, so that rounding does not add up.
    #[inline]
    pub fn apply(self, time: Nanos) -> Nanos {
        Nanos((time.0 as f64 * self.0 + 0.5) as u64)
    }
}

pub struct Rate {
    pub earlier: Pipeline,
    pub scale: TimeScale,
}

impl Stage for Rate {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = self.earlier.fill(requests);
        for request in &mut requests.list {
            request.arrival = self.scale.apply(request.arrival);
        }
        supply
    }
}
