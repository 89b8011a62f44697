//! Authenticated encryption for host applications, scheduled over cores by request size.
//!
//! ```
#![doc = include_str!("../examples/hello.rs")]
//! ```
//!
//! | To | Use |
//! | --- | --- |
//! | Choose the CPU or a card, the cores and the policy | [`Builder`], [`Backend`], [`Runtime`] |
//! | Protect messages with nonces that cannot repeat | [`Channel`], and [`Opener`] at the peer |
//! | Follow a protocol that dictates key and nonce | [`ExplicitKey`] |
//! | Use the NEA and NIA algorithms of 5G, or protect PDCP packets | [`mobile`] |
//! | Use AES or SM4 in CBC or ECB, which give no integrity | [`unauthenticated`] |
//! | Submit bursts that mix channels, with or without `async` | [`Request`], [`Queue`] |
//! | Share the cores fairly among tenants | [`Runtime::tenant`], [`Quota`] |
//! | Hold a message, with room for headers | [`Buffer`] |
//! | See what the runtime does | [`Stats`], and `tracing` events |
//!
//! Every accepted request completes exactly once, with a result or an error. Any future of this
//! crate may be dropped or forgotten at any time: the runtime owns a buffer while it is in use.

mod backend;
mod buffer;
mod builder;
mod card;
mod channel;
mod core_kind;
mod core_list;
mod cost;
mod engine;
mod error;
mod estimate;
mod explicit;
mod header;
pub mod mobile;
mod pool;
mod queue;
mod request;
mod runtime;
mod shared_key;
mod stats;
mod stream;
mod sync;
mod tenant;
pub mod unauthenticated;

pub use backend::{Backend, Scheduling};
pub use buffer::Buffer;
pub use builder::Builder;
pub use card::{Stepper, core_cipher};
pub use channel::{Channel, Opener};
pub use core_kind::CoreKind;
pub use core_list::Core;
pub use error::{Error, SetupError};
pub use explicit::ExplicitKey;
pub use flexmesh_cipher::{Cipher, Purpose};
pub use flexmesh_histogram::{Quantile, Times};
pub use flexmesh_model::{Adaptation, Card, Profile, Slot, Stage};
pub use flexmesh_scheduler::{ConfigError, Eligibility, Job, Policy, Rank};
pub use flexmesh_types::{Bytes, FlowId, Nanos, Picos};
pub use header::Header;
pub use queue::{Order, Queue};
pub use request::{Completion, Request, Service};
pub use runtime::Runtime;
pub use stats::{CardStats, CoreStats, Stats};
pub use tenant::Quota;
