//! The stages that turn records into a workload, in the order of the fields of [`Shaping`].

mod arrivals;
mod filter;
mod gaps;
mod groups;
mod join;
mod limit;
mod looping;
mod options;
mod packed;
mod phases;
mod rate;
mod spool;
mod tournament;
mod users;

use std::ops::AddAssign;

use flexmesh_types::{Nanos, Request};
pub use groups::{Group, Groups};
pub use limit::Limit;
pub use options::{Filter, Joining, Phase, Shaping};
pub use phases::{Phases, Reel};
pub use rate::{Rate, TimeScale};
pub use spool::Spool;
pub use users::Overlay;

use crate::{
    Anomalies, Error, Source,
    ahead::{Ahead, Supply},
    decoder::Decoder,
};

/// Consecutive requests.
#[derive(Default)]
pub struct Requests {
    pub list: Vec<Request>,
    /// The group of each.
    pub groups: Vec<Group>,
    pub notes: Notes,
}

impl Requests {
    #[inline]
    fn push(&mut self, request: Request, group: Group) {
        self.list.push(request);
        self.groups.push(group);
    }

    pub fn iter(&self) -> impl Iterator<Item = (Request, Group)> {
        self.list.iter().copied().zip(self.groups.iter().copied())
    }

    fn clear(&mut self) {
        self.list.clear();
        self.groups.clear();
        self.notes = Notes::default();
    }
}

/// What requests no longer show of the records behind them.
#[derive(Clone, Copy, Default)]
pub struct Notes {
    pub anomalies: Anomalies,
    pub period: Option<Period>,
}

/// The earliest and the latest time as the trace has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub earliest: Nanos,
    pub latest: Nanos,
}

impl Period {
    /// The shortest period that covers both.
    pub fn cover(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).reduce(|a, b| Self {
            earliest: a.earliest.min(b.earliest),
            latest: a.latest.max(b.latest),
        })
    }
}

impl AddAssign for Notes {
    fn add_assign(&mut self, other: Self) {
        self.anomalies += other.anomalies;
        self.period = Period::cover(self.period, other.period);
    }
}

/// Gives requests in order of arrival, the first at time 0. Most stages wrap an earlier one.
pub trait Stage: Send {
    /// Fills `requests`, which is empty. On an error, it holds those before the fault.
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error>;
}

pub type Pipeline = Box<dyn Stage>;

/// The stages that make one user's requests: all before `users`.
pub fn single_user(
    source: &Source,
    decoder: Decoder,
    shaping: &Shaping,
    groups: Option<&Groups>,
) -> Pipeline {
    let mut pipeline: Pipeline =
        Box::new(arrivals::Arrivals::new(decoder, &shaping.filter, groups));
    if let Some(longest) = shaping.max_gap {
        pipeline = Box::new(gaps::CapGaps::new(pipeline, longest));
    }
    if let Some(joining) = shaping.join {
        pipeline = Box::new(join::Join::new(pipeline, joining));
    }
    if let Some(laps) = shaping.loops {
        pipeline = Box::new(looping::Loop::new(source, pipeline, laps));
    }
    pipeline
}

/// Runs a pipeline on another thread.
pub fn run_ahead(mut pipeline: Pipeline) -> Ahead<Requests, Error> {
    Ahead::spawn(move |requests: &mut Requests| {
        requests.clear();
        pipeline.fill(requests)
    })
}
