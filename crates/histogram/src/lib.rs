//! The two histograms behind every FlexMesh report: exact [`Sizes`], gathered by a
//! [`SizeCounter`], and [`Times`] within 0.05%. Quantiles are nearest-rank.
//!
//! ```
//! use flexmesh_histogram::{Quantile, Sizes};
//! use flexmesh_types::Bytes;
//!
//! let sizes = Sizes::from_iter([(Bytes(1500), 1), (Bytes(64), 3)]);
//! assert_eq!(sizes.quantile(Quantile::MEDIAN), Some(Bytes(64)));
//! assert_eq!(sizes.bytes(), Bytes(1692));
//! ```

mod quantile;
mod sizes;
mod times;

pub use quantile::Quantile;
pub use sizes::{SizeCounter, Sizes};
pub use times::Times;
