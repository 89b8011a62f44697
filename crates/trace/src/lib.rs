//! Reads packet captures and tables as streams of requests, and shapes them into workloads.
//!
//! ```
//! use flexmesh_trace::{Progress, ReadOptions, Shaping, Source, Workload};
//! use flexmesh_types::{Bytes, Nanos};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("trace.csv");
//! std::fs::write(&path, "Time,Length,Flow ID\n10.0,1000,1\n10.5,250,2\n")?;
//!
//! let shaping = Shaping { rate: Some("1G".parse()?), ..Shaping::default() };
//! let options = ReadOptions::default();
//! let mut workload = Workload::open(&Source::from(path), &options, &shaping, &Progress::new())?;
//! assert_eq!(workload.survey()?.sizes.bytes(), Bytes(1250));
//!
//! let mut arrivals = Vec::new();
//! while let Some(requests) = workload.next_batch()? {
//!     arrivals.extend(requests.iter().map(|request| request.arrival));
//! }
//! assert_eq!(arrivals, [Nanos(0), Nanos(10_000)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Workload`] gives shaped requests for replay. A [`Reader`] gives the [`Record`]s as the file
//! has them. Both decode ahead on another thread, within the [`limits`].
//! A [`Distribution`] sums up a workload, and can be saved, merged and read as a trace. [`Held`]
//! keeps a workload, or a sample of it, in memory.
//!
//! | Module | Turns | Into |
//! | --- | --- | --- |
//! | `input` | A file or a pipe, compressed or not | Bytes |
//! | `capture` | pcap and pcapng bytes | Packets, then records |
//! | `packet` | A packet's headers | Its size and flow |
//! | `table` | Delimited text | Records |
//! | `shape` | Records | Requests, one stage for each shaping option |
//! | `distribution` | Requests | Sizes, rates and flows, and those back into records |

mod ahead;
mod anomalies;
mod batch;
mod capture;
mod decoder;
mod distribution;
mod error;
mod flow;
mod held;
mod input;
mod label;
pub mod limits;
mod options;
mod packet;
mod progress;
mod reader;
mod shape;
mod source;
mod survey;
mod table;
mod workload;

pub use anomalies::{Anomalies, Anomaly};
use batch::Batch;
pub use batch::Record;
pub use distribution::{Distribution, Origin};
pub use error::{
    CaptureFault, CellFault, Error, FileFault, MergeError, ShapingFault, StreamFault, TableFault,
};
pub use held::Held;
pub use label::Label;
pub use options::{Columns, ReadOptions, SizeLayer};
pub use progress::{Pass, Progress};
pub use reader::Reader;
pub use shape::{Filter, Joining, Phase, Shaping};
pub use source::Source;
pub use survey::Survey;
pub use workload::Workload;
