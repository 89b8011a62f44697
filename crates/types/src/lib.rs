//! Units and the request record that every FlexMesh crate shares.
//!
//! Units parse from what people type and print the way people read them:
//!
//! ```
//! use flexmesh_types::{BitRate, Picos};
//!
//! let rate: BitRate = "12.07G".parse()?;
//! assert_eq!(rate.to_string(), "12.07 Gbit/s");
//! assert_eq!("1.5us".parse::<Picos>()?, Picos(1_500_000));
//! # Ok::<(), flexmesh_types::ParseUnitError>(())
//! ```

mod notation;
mod request;
mod units;

pub use notation::{ParseUnitError, four_digits};
pub use request::{FlowId, Request};
pub use units::{BitRate, Bytes, Nanos, Picos};
