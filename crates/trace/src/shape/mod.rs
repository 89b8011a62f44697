//! The stages that turn records into a workload: arrivals, users, limit and rate, in that order.

mod arrivals;
mod limit;
mod packed;
mod rate;
mod spool;
mod tournament;
mod users;

use std::num::NonZeroU32;

pub use arrivals::Arrivals;
use flexmesh_types::{BitRate, Request};
pub use limit::Limit;
pub use rate::{Rate, TimeScale};
use serde::Serialize;
pub use spool::Spool;
pub use users::Overlay;

use crate::{
    Anomalies, Error,
    ahead::{Ahead, Supply},
};

/// How to make a workload of a trace. The fields apply in their order.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Shaping {
    /// Overlays this many copies, each from its own offset, wrapping round, with its own flows.
    pub users: Option<NonZeroU32>,
    /// Keeps only this many first requests.
    pub limit: Option<u64>,
    /// Scales time so that the requests have this mean bit rate.
    pub rate: Option<BitRate>,
    /// Chooses the users' offsets.
    pub seed: u64,
}

impl Default for Shaping {
    fn default() -> Self {
        Self { users: None, limit: None, rate: None, seed: 1 }
    }
}

/// Consecutive requests, and what was odd about the records behind them.
#[derive(Default)]
pub struct Requests {
    pub list: Vec<Request>,
    pub anomalies: Anomalies,
}

/// Gives requests in order of arrival, the first at time 0. Most stages wrap an earlier one.
pub trait Stage: Send {
    /// Fills `requests`, which is empty. On an error, it holds those before the fault.
    fn fill(&mut self, requests: &mut Requests) -> Result<Supply, Error>;
}

pub type Pipeline = Box<dyn Stage>;

/// Runs a pipeline on another thread.
pub fn run_ahead(mut pipeline: Pipeline) -> Ahead<Requests, Error> {
    Ahead::spawn(move |requests: &mut Requests| {
        requests.list.clear();
        requests.anomalies = Anomalies::default();
        pipeline.fill(requests)
    })
}
