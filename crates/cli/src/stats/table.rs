//! The distribution as a person reads it.

use std::fmt;

use flexmesh_histogram::{Quantile, Sizes};
use flexmesh_trace::{Anomaly, Distribution};
use flexmesh_types::{Bytes, Nanos};
use itertools::Itertools;

use super::Report;
use crate::{
    print::{columns, fields, percent, thousands},
    trace_args::describe,
};

const GROUPS_SHOWN: usize = 20;
const BAR_WIDTH: f64 = 40.0;
const QUANTILES: [Quantile; 3] = [Quantile::MEDIAN, Quantile::P90, Quantile::P99];

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = &self.distribution;
        let mut blocks = vec![totals(all)];
        if !all.sizes.is_empty() {
            blocks.extend([spread(all), histogram(&all.sizes), rank_bins(&all.sizes)]);
            blocks.extend(groups(all));
        }
        f.write_str(&blocks.join("\n\n"))
    }
}

pub fn traces(all: &Distribution) -> String {
    match &all.origins[..] {
        [only] => only.trace.clone(),
        several => format!("{} traces", thousands(several.len() as u64)),
    }
}

fn totals(all: &Distribution) -> String {
    let shapings = all.origins.iter().filter_map(|origin| describe(&origin.shaping));
    let estimate = if all.flows_are_estimated { " (an estimate: too many to count)" } else { "" };
    let peaks = (all.peak_rates().into_iter().zip(Distribution::PEAK_WINDOWS))
        .filter_map(|(rate, window)| Some(format!("{} over {window}", rate?)));
    let lacking = all.anomalies.count(Anomaly::MissingLayer);
    let is_one_span = all.duration() == Some(all.recorded);
    let recorded =
        if is_one_span { String::new() } else { format!(", with {} recorded", all.recorded) };
    fields([
        (
            "Trace",
            Some(traces(all) + if all.is_partial { " (PARTIAL: only up to the cut)" } else { "" }),
        ),
        ("Shaping", Some(shapings.unique().join("; "))),
        ("Requests", Some(thousands(all.sizes.requests()))),
        ("Bytes", Some(format!("{} ({} sizes)", thousands(all.sizes.bytes().0), all.layer))),
        (
            "Left out",
            (lacking > 0).then(|| format!("{} packets without that layer", thousands(lacking))),
        ),
        ("Flows", Some(thousands(all.flows) + estimate)),
        ("Duration", all.duration().map(|duration| format!("{duration}{recorded}"))),
        ("Mean rate", all.mean_rate().map(|rate| rate.to_string())),
        ("Peak rate", Some(peaks.format(", ").to_string())),
    ])
}

fn spread(all: &Distribution) -> String {
    let header = ["", "min", "median", "p90", "p99", "max", "mean"].map(String::from).to_vec();
    let sizes = ["Size".into()].into_iter().chain(size_cells(&all.sizes)).collect();
    let gaps = ([all.gaps.min()].into_iter())
        .chain(QUANTILES.map(|quantile| all.gaps.quantile(quantile)))
        .chain([all.gaps.max(), all.gaps.mean()])
        .map(|gap| gap.map(|gap| Nanos(gap).to_string()));
    let gaps = [Some("Inter-arrival".into())].into_iter().chain(gaps).collect::<Option<Vec<_>>>();
    columns([header, sizes].into_iter().chain(gaps.filter(|_| all.duration().is_some())))
}

/// The least size, the quantiles, the largest and the mean.
fn size_cells(sizes: &Sizes) -> impl Iterator<Item = String> {
    ([sizes.min()].into_iter().chain(QUANTILES.map(|quantile| sizes.quantile(quantile))))
        .chain([sizes.max()])
        .map(|size| size.unwrap_or_default().to_string())
        .chain([format!("{:.1} B", sizes.mean().unwrap_or_default())])
}

fn histogram(sizes: &Sizes) -> String {
    bar_chart("Bytes", octaves(sizes), sizes.requests())
}

/// The requests in each power of two from the least size to the largest.
pub fn octaves(sizes: &Sizes) -> Vec<(String, u64)> {
    let power = |size: Bytes| size.0.max(64).next_power_of_two().ilog2();
    let powers = power(sizes.min().unwrap_or_default())..=power(sizes.max().unwrap_or_default());
    let bars = powers.map(|bar| {
        let least = if bar == power(Bytes(0)) { 0 } else { (1_u64 << bar) / 2 + 1 };
        let [from, to] = [bar, bar + 1].map(|bar| sizes.partition_point(|at| power(at.0) < bar));
        let inside = sizes[from..to].iter();
        (format!("{least} to {}", 1_u64 << bar), inside.map(|&(_, count)| count).sum())
    });
    bars.collect()
}

fn rank_bins(sizes: &Sizes) -> String {
    let used = sizes.rank_bins().into_iter().enumerate().rev().filter(|&(_, count)| count > 0);
    let bars = used.map(|(rank, count)| {
        let most = 8000 - 500 * rank;
        let range = match rank {
            0 => "over 7500".into(),
            _ => format!("{} to {most}", most.saturating_sub(499)),
        };
        (format!("{rank:2}: {range}"), count)
    });
    bar_chart("Rank bin", bars.collect(), sizes.requests())
}

fn bar_chart(title: &str, bars: Vec<(String, u64)>, total: u64) -> String {
    let longest = bars.iter().map(|bar| bar.1).max().unwrap_or(1) as f64;
    let rows = bars.iter().map(|(name, count)| {
        [name.clone(), thousands(*count), percent(*count as f64 / total as f64)]
    });
    let header = [format!("{title:16}"), "requests".into(), "share".into()];
    let widths = bars.iter().map(|bar| (bar.1 as f64 / longest * BAR_WIDTH).round() as usize);
    (columns([header].into_iter().chain(rows)).lines().zip([0].into_iter().chain(widths)))
        .map(|(row, width)| format!("{row}   {}", "█".repeat(width)).trim_end().to_owned())
        .join("\n")
}

fn groups(all: &Distribution) -> Option<String> {
    let header =
        ["requests", "bytes", "min", "median", "p90", "p99", "max", "mean"].map(String::from);
    let header = [format!("By {}", all.by?)].into_iter().chain(header).collect_vec();
    let rows = all.groups.iter().take(GROUPS_SHOWN).map(|(name, sizes)| {
        let share = percent(sizes.bytes().0 as f64 / all.sizes.bytes().0.max(1) as f64);
        [name.clone(), thousands(sizes.requests()), share]
            .into_iter()
            .chain(size_cells(sizes))
            .collect()
    });
    let table = columns([header].into_iter().chain(rows));
    Some(match all.groups.len().saturating_sub(GROUPS_SHOWN) {
        0 => table,
        more => format!("{table}\nand {} more, which --json lists", thousands(more as u64)),
    })
}
