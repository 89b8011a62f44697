//! A workload in memory, for commands that replay it many times.

use std::num::NonZeroUsize;

use flexmesh_histogram::{SizeCounter, Sizes};
use flexmesh_types::{BitRate, Nanos, Request};

use crate::{Error, ShapingFault, Survey, Workload, shape::TimeScale};

/// A sample has between half this many stretches and all of them.
const STRETCHES: usize = 128;

/// All the requests of a [`Workload`], or a sample if there are too many.
///
/// A sample is evenly spaced stretches of consecutive requests, with the time between them taken
/// out. It keeps the sizes, the flows, the rate and every burst shorter than a stretch.
#[derive(Clone, Debug, Default)]
pub struct Held {
    /// In order of arrival, from time 0.
    pub requests: Vec<Request>,
    /// Their sizes.
    pub sizes: Sizes,
    /// How many requests the workload has.
    pub total: u64,
    /// How many requests each stretch has, if this is a sample.
    pub stretch: Option<usize>,
}

impl Held {
    /// Reads `workload` to its end, and keeps at most `most` requests, at 24 bytes each.
    pub fn read(workload: &mut Workload, most: NonZeroUsize) -> Result<Self, Error> {
        let mut sampler = Sampler::new(most.get());
        while let Some(batch) = workload.next_batch()? {
            batch.iter().for_each(|&request| sampler.add(request));
        }
        let Sampler { mut gaps, length, stride, total, .. } = sampler;
        let (mut sizes, mut time) = (SizeCounter::default(), Nanos(0));
        for request in &mut gaps {
            time += request.arrival;
            request.arrival = time;
            sizes.add(request.size);
        }
        let stretch = (stride > 1).then_some(length);
        Ok(Self { requests: gaps, sizes: sizes.sizes(), total, stretch })
    }

    /// The requests with time scaled to `rate`, exactly as [`Shaping::rate`](crate::Shaping) does.
    pub fn at_rate(&self, rate: BitRate) -> Result<Vec<Request>, ShapingFault> {
        let span = self.requests.last().map_or(Nanos(0), |last| last.arrival);
        let scale = TimeScale::to_reach(rate, &Survey { sizes: self.sizes.clone(), span })?;
        let scaled =
            |request: &Request| Request { arrival: scale.apply(request.arrival), ..*request };
        Ok(self.requests.iter().map(scaled).collect())
    }
}

/// Keeps every `stride`th stretch, and doubles the stride whenever it is full.
struct Sampler {
    /// Each arrival counts from the one before it in the workload.
    gaps: Vec<Request>,
    most: usize,
    length: usize,
    stride: u64,
    total: u64,
    before: Nanos,
}

impl Sampler {
    fn new(most: usize) -> Self {
        let length = (most / STRETCHES).max(1);
        Self { gaps: Vec::new(), most, length, stride: 1, total: 0, before: Nanos(0) }
    }

    #[inline]
    fn add(&mut self, request: Request) {
        let gap = request.arrival - std::mem::replace(&mut self.before, request.arrival);
        while self.gaps.len() == self.most && self.keeps_next() {
            self.halve();
        }
        if self.keeps_next() {
            self.gaps.push(Request { arrival: gap, ..request });
        }
        self.total += 1;
    }

    #[inline]
    fn keeps_next(&self) -> bool {
        self.stride == 1 || (self.total / self.length as u64).is_multiple_of(self.stride)
    }

    #[cold]
    fn halve(&mut self) {
        let mut places = 0..;
        self.gaps
            .retain(|_| places.next().is_some_and(|place| (place / self.length).is_multiple_of(2)));
        self.stride *= 2;
    }
}
