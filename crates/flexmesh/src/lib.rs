//! Authenticated encryption for host applications, scheduled over cores by request size.
//!
//! ```
#![doc = include_str!("../examples/hello.rs")]
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Choose the cores and the policy, and change them later | [`Builder`], [`Runtime`] |
//! | Protect messages with nonces that cannot repeat | [`Channel`], and [`Opener`] at the peer |
//! | Follow a protocol that dictates key and nonce | [`ExplicitKey`] |
//! | Submit bursts that mix channels, with or without `async` | [`Request`], [`Queue`] |
//! | Hold a message, with room for headers | [`Buffer`] |
//! | See what the runtime does | [`Stats`], and `tracing` events |
//!
//! Every accepted request completes exactly once, with a result or an error. Any future of this
//! crate may be dropped or forgotten at any time: the runtime owns a buffer while it is in use.

mod buffer;
mod builder;
mod channel;
mod cost;
mod engine;
mod error;
mod explicit;
mod header;
mod pool;
mod queue;
mod request;
mod runtime;
mod stats;
mod stream;

pub use buffer::Buffer;
pub use builder::{Backend, Builder, CoreKind};
pub use channel::{Channel, Opener};
pub use error::{Error, SetupError};
pub use explicit::ExplicitKey;
pub use flexmesh_cipher::Cipher;
pub use flexmesh_histogram::{Quantile, Times};
pub use flexmesh_scheduler::{ConfigError, Eligibility, Job, Policy, Rank};
pub use flexmesh_types::{Bytes, FlowId, Nanos, Picos};
pub use header::Header;
pub use queue::{Order, Queue};
pub use request::{Completion, Request, Service};
pub use runtime::Runtime;
pub use stats::{CoreStats, Stats};
