//! Plays a trace several times.

use std::num::NonZeroU32;

use flexmesh_types::Nanos;

use super::{Pipeline, Requests, Spool, Stage};
use crate::{Error, ShapingFault, Source, ahead::Supply};

pub struct Loop {
    source: Source,
    earlier: Pipeline,
    /// The first lap, for the later ones.
    spool: Spool,
    span: Nanos,
    lap: u32,
    laps: u32,
}

impl Loop {
    pub fn new(source: &Source, earlier: Pipeline, laps: NonZeroU32) -> Self {
        let (source, spool) = (source.clone(), Spool::new(source));
        Self { source, earlier, spool, span: Nanos(0), lap: 0, laps: laps.get() }
    }

    /// Each lap starts from the exact period, fraction included, so that rounding cannot add up.
    fn start_of(&self, lap: u32) -> Option<Nanos> {
        let spans = u128::from(lap) * u128::from(self.span.0);
        let start = spans + spans / u128::from(self.spool.requests().max(2) - 1);
        u64::try_from(start + u128::from(self.span.0)).ok().map(|_| Nanos(start as u64))
    }
}

impl Stage for Loop {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        let supply = if self.lap == 0 {
            let supply = self.earlier.fill(requests)?;
            self.spool.write(requests)?;
            self.span = requests.list.last().map_or(self.span, |last| last.arrival);
            supply
        } else {
            let start =
                self.start_of(self.lap).ok_or(ShapingFault::TooManyLoops.of(&self.source))?;
            let supply = self.spool.fill(requests)?;
            requests.list.iter_mut().for_each(|request| request.arrival += start);
            supply
        };
        if supply == Supply::Ended {
            self.lap += 1;
            if self.lap == self.laps || self.spool.requests() == 0 {
                return Ok(Supply::Ended);
            }
            self.spool.rewind()?;
        }
        Ok(Supply::More)
    }
}
