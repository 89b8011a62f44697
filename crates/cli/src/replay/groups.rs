//! `--tenants`, and what a report says of each tenant and each cipher.

use std::{iter, num::NonZeroU32};

use flexmesh_model::{Group, Latency, Tenants};
use flexmesh_types::Bytes;
use serde::Serialize;

use super::InNanos;
use crate::{
    html::{
        COLOURS, Chart,
        plots::{self, Bar},
    },
    print::{columns, percent, thousands},
    usage::wrong_usage,
};

const ROWS_SHOWN: usize = 16;

#[derive(clap::Args)]
#[command(next_help_heading = "Tenants")]
pub struct TenantArgs {
    /// Spread the flows over N tenants, who have a key each and share the cores fairly
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    tenants: Option<u16>,
    /// The weights of the first tenants in the cores' time; the others have 1
    #[arg(long, value_name = "N,...", value_delimiter = ',', requires = "tenants")]
    weights: Vec<NonZeroU32>,
}

impl TenantArgs {
    pub fn tenants(&self) -> anyhow::Result<Tenants> {
        let count = self.tenants.unwrap_or(0).into();
        if self.weights.len() > count {
            return Err(wrong_usage("there are more --weights than --tenants"));
        }
        let weights = self.weights.iter().copied().chain(iter::repeat(NonZeroU32::MIN));
        Ok(Tenants(weights.take(count).collect()))
    }
}

/// The latencies are absent if it had no request.
#[derive(Serialize)]
pub struct GroupReport {
    pub name: String,
    pub requests: u64,
    bytes: Bytes,
    /// Of the cores' time.
    share: f64,
    latency_ns: Option<InNanos<Latency>>,
    in_order_latency_ns: Option<InNanos<Latency>>,
}

impl GroupReport {
    pub fn all(names: impl Iterator<Item: ToString>, groups: &[Group]) -> Vec<Self> {
        let work: f64 = groups.iter().map(|group| group.work).sum();
        let report = |(name, group): (String, &Group)| Self {
            name,
            requests: group.requests,
            bytes: group.bytes,
            share: group.work / work.max(f64::MIN_POSITIVE),
            latency_ns: (group.requests > 0).then_some(InNanos(group.latency)),
            in_order_latency_ns: (group.requests > 0).then_some(InNanos(group.in_order_latency)),
        };
        names.map(|name| name.to_string()).zip(groups).map(report).collect()
    }
}

/// The in-order p99 of the first groups, if there are any.
pub fn chart(groups: &[GroupReport]) -> Option<Chart> {
    let bar = |group: &GroupReport| {
        let p99 = group.in_order_latency_ns.as_ref()?.0.p99;
        let note = p99.to_string();
        Some(Bar { name: group.name.clone(), value: p99.0 as f64, colour: COLOURS[0], note })
    };
    let bars: Vec<_> = groups.iter().filter_map(bar).take(ROWS_SHOWN).collect();
    (!bars.is_empty()).then(|| plots::bars("In-order p99", bars, plots::time_label))
}

pub fn table(title: &str, groups: &[GroupReport]) -> Option<String> {
    let row = |group: &GroupReport| {
        let [p50, p99] = match &group.in_order_latency_ns {
            Some(InNanos(latency)) => [latency.p50, latency.p99].map(|time| time.to_string()),
            None => ["-", "-"].map(String::from),
        };
        let (requests, bytes) = (thousands(group.requests), group.bytes.to_string());
        [group.name.clone(), requests, bytes, percent(group.share), p50, p99]
    };
    let header = [title, "requests", "bytes", "core time", "in-order median", "p99"];
    let rows = groups.iter().take(ROWS_SHOWN).map(row);
    let table = columns([header.map(String::from)].into_iter().chain(rows));
    match groups.len() {
        0 => None,
        1..=ROWS_SHOWN => Some(table),
        all => Some(format!(
            "{table}\nand {} more, which --json lists",
            thousands((all - ROWS_SHOWN) as u64)
        )),
    }
}
