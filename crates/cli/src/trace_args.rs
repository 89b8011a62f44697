use std::num::{NonZeroU32, NonZeroU64};

use flexmesh_trace::{Columns, ReadOptions, Shaping, SizeLayer};
use flexmesh_types::BitRate;

use crate::usage::one_of;

/// The options of every command that reads a trace.
#[derive(clap::Args)]
pub struct TraceArgs {
    /// Which part of each packet is the request
    #[arg(long, value_name = "LAYER", default_value_t, help_heading = "Reading")]
    #[arg(value_parser = one_of::<SizeLayer>(), ignore_case = true)]
    size: SizeLayer,
    /// The table's column of times, if it has an unusual name
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    time_column: Option<String>,
    /// The table's column of sizes in bytes
    #[arg(long, value_name = "NAME", help_heading = "Reading")]
    size_column: Option<String>,
    /// The table's columns that together name a flow
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Reading")]
    flow_column: Vec<String>,

    /// Overlay N copies, each from its own seeded offset and with its own flows
    #[arg(long, value_name = "N", help_heading = "Shaping")]
    users: Option<NonZeroU32>,
    /// Keep only the first N requests
    #[arg(long, value_name = "N", help_heading = "Shaping")]
    limit: Option<NonZeroU64>,
    /// Scale time to this mean bit rate, such as 12.07G
    #[arg(long, help_heading = "Shaping")]
    rate: Option<BitRate>,
    /// Seed for everything random
    #[arg(long, value_name = "N", default_value_t = Shaping::default().seed)]
    #[arg(help_heading = "Shaping")]
    seed: u64,
}

impl TraceArgs {
    pub fn read_options(&self) -> ReadOptions {
        let columns = Columns {
            time: self.time_column.clone(),
            size: self.size_column.clone(),
            flow: self.flow_column.clone(),
        };
        ReadOptions { size: self.size, columns }
    }

    pub fn shaping(&self) -> Shaping {
        Shaping {
            users: self.users,
            limit: self.limit.map(NonZeroU64::get),
            rate: self.rate,
            seed: self.seed,
        }
    }
}
