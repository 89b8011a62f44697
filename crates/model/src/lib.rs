//! The `model` back end: replays requests over cores that a [`Profile`] describes, in virtual time.
//!
//! ```
//! use flexmesh_model::{CoreSet, Profile, Simulator};
//! use flexmesh_scheduler::Policy;
//! use flexmesh_types::{Bytes, FlowId, Nanos, Request};
//!
//! let profile = Profile::built_in("paper", "rocca-s")?;
//! let cores = CoreSet::new(&profile, &["M", "L"])?;
//! let mut simulator = Simulator::new(&cores, Policy::default(), 1)?;
//! simulator.feed(&[Request { arrival: Nanos(0), size: Bytes(1000), flow: FlowId(7) }])?;
//! assert_eq!(simulator.finish()?.latency.max.nanos(), 2220.6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Planner`] finds the cheapest cores for a trace. An [`Orchestrator`] changes the cores as the
//! load changes; the [`AdaptiveSimulator`] drives it in virtual time. A [`Profile::mix`] has the
//! cores of several ciphers, and [`Tenants`] share the cores by weight.

mod adaptive;
mod balance;
mod cores;
mod curve;
mod deal;
mod design;
mod events;
mod groups;
mod history;
mod latency;
mod link;
mod metrics;
mod mixes;
mod offload;
mod orchestrator;
mod plan;
mod profile;
mod profile_file;
mod profile_mix;
mod recorder;
mod service;
mod shared;
mod simulator;
mod tariff;

pub use adaptive::{AdaptiveSimulator, Stage};
pub use cores::{Bottleneck, CoreSet, CoreSetError};
pub use curve::Curve;
pub use deal::{Deal, Tenants};
pub use design::{Design, Trial};
pub use events::{Events, Served, Sink, SinkThread};
pub use groups::Group;
pub use history::{History, Step};
pub use latency::Latency;
pub use link::Link;
pub use metrics::{CoreUse, Load, Metrics};
pub use mixes::TooManyMixes;
pub use offload::Offload;
pub use orchestrator::{
    Adaptation, AdaptationError, Card, Command, Observation, Orchestrator, Slot,
};
pub use plan::{
    Front, Goal, MixError, MixPlan, Obstacle, PaperChoice, PaperError, Planner, Search, Tolerances,
};
pub use profile::{CoreKind, Profile, ProfileError};
pub use recorder::{Observer, Recorder};
pub use simulator::{MAX_BACKLOG, SimulationError, Simulator};
pub use tariff::Tariff;
