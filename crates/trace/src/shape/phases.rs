//! Joins stretches of traces, each with its own length and rate.

use std::sync::Arc;

use flexmesh_types::{FlowId, Nanos, Request};

use super::{
    Group, Notes, Phase, Pipeline, Requests, Stage,
    packed::{self, Packed, unpack},
};
use crate::{Error, ShapingFault, Source, ahead::Supply, batch::BATCH_LENGTH, flow};

/// A trace in memory that plays round and round.
pub struct Reel {
    trace: Vec<Packed>,
    /// The span plus one mean gap, in nanoseconds.
    period: f64,
    bytes: u64,
    /// Makes the flows this trace's own.
    flow_mask: u64,
}

impl Reel {
    /// Reads all of `earlier`, the trace of this `number`.
    pub fn load(
        source: &Source,
        earlier: Pipeline,
        number: usize,
        notes: &mut Notes,
    ) -> Result<Self, Error> {
        let trace = packed::load(source, earlier, notes)?;
        let span = trace.last().map_or(0, |last| unpack(last).0.arrival.0) as f64;
        let bytes = trace.iter().map(|request| unpack(request).0.size.0).sum();
        if span == 0.0 || bytes == 0 {
            return Err(ShapingFault::NoPhase.of(source));
        }
        let period = span + span / (trace.len() - 1) as f64;
        let flow_mask = if number == 0 { 0 } else { flow::hashed(&number.to_le_bytes(), 1).0 };
        Ok(Self { trace, period, bytes, flow_mask })
    }

    /// The request at `position`, which counts on through the laps, and its time in nanoseconds.
    #[inline]
    fn at(&self, position: u64) -> (Request, Group, f64) {
        let length = self.trace.len() as u64;
        let (request, group) = unpack(&self.trace[(position % length) as usize]);
        let time = (position / length) as f64 * self.period + request.arrival.0 as f64;
        (Request { flow: FlowId(request.flow.0 ^ self.flow_mask), ..request }, group, time)
    }

    /// The position after the fewest requests from `start` that have `bytes`; at least one.
    fn end_of(&self, start: u64, bytes: f64) -> Option<u64> {
        let laps = (bytes / self.bytes as f64).floor();
        let mut end = (laps as u64).checked_mul(self.trace.len() as u64)?.checked_add(start)?;
        let mut left = bytes - laps * self.bytes as f64;
        while left > 0.0 || end == start {
            left -= self.at(end).0.size.0 as f64;
            end = end.checked_add(1)?;
        }
        Some(end)
    }
}

/// The phases that are still to come, the next one last.
#[derive(Clone)]
pub struct Phases(Vec<Stretch>);

#[derive(Clone)]
struct Stretch {
    reel: Arc<Reel>,
    position: u64,
    end: u64,
    /// The reel's time at `start`.
    origin: f64,
    scale: f64,
    start: Nanos,
    duration: Nanos,
}

impl Phases {
    /// Each phase has a place in `reels`, and goes on from where the last one on that reel ended.
    pub fn new<'a>(
        phases: impl IntoIterator<Item = (&'a Phase, usize)>,
        reels: Vec<Reel>,
    ) -> Result<Self, ShapingFault> {
        let mut reels: Vec<_> = reels.into_iter().map(|reel| (Arc::new(reel), 0)).collect();
        let (mut stretches, mut start) = (Vec::new(), Nanos(0));
        for (&Phase { duration, rate, .. }, place) in phases {
            let (reel, position) = &mut reels[place];
            let bytes = rate.0 * duration.seconds() / 8.0;
            let end = reel.end_of(*position, bytes).ok_or(ShapingFault::PhasesTooLong)?;
            let origin = reel.at(*position).2;
            let scale = duration.0 as f64 / (reel.at(end).2 - origin).max(1.0);
            let (reel, position) = (reel.clone(), std::mem::replace(position, end));
            stretches.push(Stretch { reel, position, end, origin, scale, start, duration });
            start = Nanos(start.0.checked_add(duration.0).ok_or(ShapingFault::PhasesTooLong)?);
        }
        stretches.reverse();
        Ok(Self(stretches))
    }
}

impl Stage for Phases {
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error> {
        while requests.list.len() < BATCH_LENGTH {
            let Some(stretch) = self.0.last_mut() else { return Ok(Supply::Ended) };
            let (request, group, time) = stretch.reel.at(stretch.position);
            let since =
                Nanos(((time - stretch.origin) * stretch.scale) as u64).min(stretch.duration);
            requests.push(Request { arrival: stretch.start + since, ..request }, group);
            stretch.position += 1;
            self.0.pop_if(|stretch| stretch.position == stretch.end);
        }
        Ok(Supply::More)
    }
}
