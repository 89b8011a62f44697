//! Size-aware scheduling of requests over unequal cores.
//!
//! The [`Scheduler`] has no clock, thread or I/O. It is told what arrived and which core finished,
//! and answers which request to start where, so the same code runs in virtual and in real time.
//! A [`ReorderBuffer`] puts finished requests back in the order of their flow. A [`Gate`]
//! shares the cores among tenants, and an [`Arrangement`] divides them among ciphers.
//!
//! ```
//! use flexmesh_scheduler::{Core, Policy, Scheduler};
//! use flexmesh_types::{Bytes, FlowId, Picos};
//!
//! let cores = [Core::of_kind(0), Core::of_kind(1)];
//! let mut scheduler = Scheduler::new(Policy::default(), &cores)?;
//! scheduler.arrive(Picos(0), Bytes(64), FlowId(1), "small");
//! scheduler.arrive(Picos(0), Bytes(1500), FlowId(1), "large");
//!
//! let mut started = Vec::new();
//! scheduler.dispatch(Picos(0), |start| started.push((start.core, start.payload)));
//! assert_eq!(started, [(1, "large"), (0, "small")]);
//! # Ok::<(), flexmesh_scheduler::ConfigError>(())
//! ```

mod backlog;
mod classes;
mod core_mask;
mod fifo;
mod gate;
mod job;
mod policy;
mod queue;
mod reorder;
mod scheduler;
mod tournament;
mod window;

pub use classes::{Arrangement, by_class};
pub use gate::{Allowance, Claim, Gate};
pub use job::Job;
pub use policy::{ConfigError, Eligibility, Policy, PolicyName, Rank};
pub use reorder::ReorderBuffer;
pub use scheduler::{Core, Dispatch, Scheduler};
