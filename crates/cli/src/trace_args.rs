//! The options that read and shape a trace.

use std::{
    num::{NonZeroU32, NonZeroU64},
    path::PathBuf,
};

use flexmesh_trace::{Columns, Filter, Joining, Phase, ReadOptions, Shaping, SizeLayer, Source};
use flexmesh_types::{BitRate, Bytes, Nanos};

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

    /// Keep only these applications
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Shaping")]
    app: Vec<String>,
    /// Keep only these protocols, such as tcp,udp
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Shaping")]
    protocol: Vec<String>,
    /// Keep only the direction from these hosts
    #[arg(long, value_name = "ADDRESS,...", value_delimiter = ',', help_heading = "Shaping")]
    source: Vec<String>,
    /// Keep only the direction to these hosts
    #[arg(long, value_name = "ADDRESS,...", value_delimiter = ',', help_heading = "Shaping")]
    destination: Vec<String>,
    /// Keep only what comes this long after the trace's start, or later
    #[arg(long, value_name = "TIME", help_heading = "Shaping")]
    start: Option<Nanos>,
    /// Keep only what comes less than this long after the trace's start
    #[arg(long, value_name = "TIME", help_heading = "Shaping")]
    end: Option<Nanos>,
    /// Shorten every longer pause to this
    #[arg(long, value_name = "TIME", help_heading = "Shaping")]
    max_gap: Option<Nanos>,
    /// Join each flow's packets into messages of up to this size, such as 16KiB
    #[arg(long, value_name = "BYTES", help_heading = "Shaping")]
    join: Option<Bytes>,
    /// How long a message waits for more packets
    #[arg(long, value_name = "TIME", default_value = "1ms", requires = "join")]
    #[arg(help_heading = "Shaping")]
    join_wait: Nanos,
    /// Play the trace N times
    #[arg(long = "loop", value_name = "N", help_heading = "Shaping")]
    loops: Option<NonZeroU32>,
    /// Overlay N copies, each from its own seeded offset and with its own flows
    #[arg(long, value_name = "N", help_heading = "Shaping")]
    users: Option<NonZeroU32>,
    /// Play the trace, or another, for a time at a mean rate, such as 2s,5G; repeat it for more phases
    #[arg(long, value_name = "TIME,RATE[,TRACE]", value_parser = phase, help_heading = "Shaping")]
    phase: Vec<Phase>,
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

fn phase(text: &str) -> Result<Phase, String> {
    let mut parts = text.splitn(3, ',');
    let (Some(duration), Some(rate)) = (parts.next(), parts.next()) else {
        return Err("expected a time and a rate, such as 2s,5G or 2s,5G,other.pcap".into());
    };
    let duration = duration.parse().map_err(|error| format!("{error}"))?;
    let rate = rate.parse().map_err(|error| format!("{error}"))?;
    if duration == Nanos(0) {
        return Err("a phase must last some time".into());
    }
    Ok(Phase { duration, rate, trace: parts.next().map(PathBuf::from) })
}

impl TraceArgs {
    /// Every file that is read with these `traces`.
    pub fn sources(&self, traces: impl IntoIterator<Item = PathBuf>) -> Vec<Source> {
        let phases = self.phase.iter().filter_map(|phase| phase.trace.clone().map(Source::Path));
        traces.into_iter().map(Source::from).chain(phases).collect()
    }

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
            filter: Filter {
                apps: self.app.clone(),
                protocols: self.protocol.clone(),
                sources: self.source.clone(),
                destinations: self.destination.clone(),
                start: self.start,
                end: self.end,
            },
            max_gap: self.max_gap,
            join: self.join.map(|size| Joining { size, wait: self.join_wait }),
            loops: self.loops,
            users: self.users,
            phases: self.phase.clone(),
            limit: self.limit.map(NonZeroU64::get),
            rate: self.rate,
            seed: self.seed,
        }
    }
}

/// The shaping in words, if there is any.
pub fn describe(shaping: &Shaping) -> Option<String> {
    let Shaping { filter, max_gap, join, loops, users, phases, limit, rate, seed } = shaping;
    let list = |name, values: &[String]| {
        (!values.is_empty()).then(|| format!("{name} {}", values.join(",")))
    };
    let parts = [
        list("app", &filter.apps),
        list("protocol", &filter.protocols),
        list("source", &filter.sources),
        list("destination", &filter.destinations),
        filter.start.map(|start| format!("from {start}")),
        filter.end.map(|end| format!("until {end}")),
        max_gap.map(|gap| format!("gaps of at most {gap}")),
        join.map(|Joining { size, wait }| format!("joined up to {size} within {wait}")),
        loops.map(|loops| format!("{loops} loops")),
        users.map(|users| format!("{users} users with seed {seed}")),
        (!phases.is_empty()).then(|| {
            let length =
                Nanos(phases.iter().map(|phase| phase.duration.0).fold(0, u64::saturating_add));
            format!("{} phase(s) over {length}", phases.len())
        }),
        limit.map(|limit| format!("the first {limit} requests")),
        rate.map(|rate| format!("scaled to {rate}")),
    ];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}"))
}
