//! What a comparison reports. The field names are those of the JSON.

use std::fmt;

use flexmesh_model::{Design, Load};
use itertools::Itertools;
use serde::Serialize;

use crate::{
    print::{self, change, columns, fields},
    replay::Report,
    study::{Coverage, Study, mix_name},
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The 99th percentile of in-order latency
    P99,
    /// The median of in-order latency
    Median,
    /// Bits finished a second
    Throughput,
    /// Throughput for the area
    Resource,
    /// Throughput for the watts
    Power,
    /// The reorder peak
    Reorder,
}

impl Measure {
    pub fn of(self, run: &Report) -> Option<f64> {
        match self {
            Self::P99 => Some(run.in_order_latency_ns.0.p99.0 as f64),
            Self::Median => Some(run.in_order_latency_ns.0.p50.0 as f64),
            Self::Throughput => Some(run.throughput.0),
            Self::Resource => Some(run.resource_efficiency),
            Self::Power => run.power_efficiency,
            Self::Reorder => Some(run.reorder_peak_bytes.0 as f64),
        }
    }

    /// The figure of `run` divided by the baseline's, unless that is 0 or unknown.
    pub fn ratio(self, run: &Report, baseline: &Report) -> Option<f64> {
        Some(self.of(run)? / self.of(baseline).filter(|&base| base > 0.0)?)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::P99 => "in-order p99",
            Self::Median => "in-order median",
            Self::Throughput => "throughput",
            Self::Resource => "resource efficiency",
            Self::Power => "power efficiency",
            Self::Reorder => "reorder peak",
        }
    }

    /// Less is better.
    fn penalty(self, run: &Report) -> f64 {
        let is_gain = matches!(self, Self::Throughput | Self::Resource | Self::Power);
        self.of(run).unwrap_or_default() * if is_gain { -1.0 } else { 1.0 }
    }
}

#[derive(Serialize)]
pub struct Comparison<'a> {
    #[serde(skip)]
    heading: Vec<(&'static str, Option<String>)>,
    #[serde(flatten)]
    coverage: Coverage,
    pub ranked_by: Measure,
    /// By offered load, and then by rank.
    pub runs: Vec<Row<'a>>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(skip)]
    pub design: Design<'a>,
    /// From 1, among the runs at its offered load.
    pub rank: usize,
    pub is_baseline: bool,
    over_baseline: Ratios,
    #[serde(flatten)]
    pub run: Report,
}

/// Each figure divided by the baseline's; absent where that is 0 or unknown.
#[derive(Serialize)]
struct Ratios {
    throughput: Option<f64>,
    resource_efficiency: Option<f64>,
    power_efficiency: Option<f64>,
    in_order_p50: Option<f64>,
    in_order_p99: Option<f64>,
    reorder_peak: Option<f64>,
}

impl<'a> Row<'a> {
    /// Ranks `runs`, of which the first is the baseline.
    pub fn ranked(runs: Vec<(Design<'a>, Report)>, by: Measure) -> Vec<Self> {
        let ratios = |(_, run): &(Design, Report)| {
            let ratio = |measure: Measure| measure.ratio(run, &runs[0].1);
            Ratios {
                throughput: ratio(Measure::Throughput),
                resource_efficiency: ratio(Measure::Resource),
                power_efficiency: ratio(Measure::Power),
                in_order_p50: ratio(Measure::Median),
                in_order_p99: ratio(Measure::P99),
                reorder_peak: ratio(Measure::Reorder),
            }
        };
        let ratios = runs.iter().map(ratios).collect_vec();
        let rows = (runs.into_iter().zip(ratios).enumerate()).map(
            |(place, ((design, run), over_baseline))| Self {
                design,
                rank: 0,
                is_baseline: place == 0,
                over_baseline,
                run,
            },
        );
        let key = |row: &Self| [by, Measure::P99].map(|measure| measure.penalty(&row.run));
        let rows = rows.sorted_by(|a, b| key(a).partial_cmp(&key(b)).expect("figures are numbers"));
        rows.zip(1..).map(|(row, rank)| Self { rank, ..row }).collect()
    }

    /// Its cores and the name of its policy.
    pub fn name(&self) -> String {
        format!("{} {}", mix_name(&self.run.setup.cores), self.run.setup.policy)
    }

    fn cells(&self) -> [String; 9] {
        let (run, ratios) = (&self.run, &self.over_baseline);
        let against = |ratio: Option<f64>| match ratio {
            Some(_) if self.is_baseline => "baseline".into(),
            _ => ratio.map_or("-".into(), change),
        };
        let mark = if run.load == Load::Overloaded { "*" } else { " " };
        [
            format!("{:2} {}", self.rank, self.name()),
            run.setup.tuning(),
            format!("{:.3}{mark}", run.throughput.gbps()),
            against(ratios.resource_efficiency),
            against(ratios.power_efficiency),
            run.in_order_latency_ns.0.p50.to_string(),
            run.in_order_latency_ns.0.p99.to_string(),
            against(ratios.in_order_p99),
            run.reorder_peak_bytes.to_string(),
        ]
    }
}

impl<'a> Comparison<'a> {
    pub fn new(study: &Study, ranked_by: Measure, runs: Vec<Row<'a>>) -> Self {
        Self { heading: study.heading(), coverage: study.coverage(), ranked_by, runs }
    }

    /// The runs at each offered load.
    pub fn loads(&self) -> impl Iterator<Item = &[Row<'a>]> {
        self.runs.chunk_by(|a, b| a.rank < b.rank)
    }

    /// Says so if the load makes every latency meaningless.
    pub fn advise(&self) {
        let finding = match self.runs.iter().map(|row| row.run.load).all_equal_value() {
            Ok(Load::Light) => "every set of cores is nearly idle",
            Ok(Load::Overloaded) => "every run is overloaded, so latency only measures the backlog",
            _ => return,
        };
        print::remark("note", format_args!("{finding}; try another --rate, or --sweep-rate"));
    }
}

impl fmt::Display for Comparison<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let baseline = self.runs.iter().find(|row| row.is_baseline).map(Row::name);
        let ranking = [("Baseline", baseline), ("Ranked by", Some(self.ranked_by.name().into()))];
        f.write_str(&fields(self.heading.iter().cloned().chain(ranking)))?;
        for rows in self.loads() {
            let load =
                rows[0].run.offered.map_or("all at once".into(), |rate| format!("at {rate}"));
            let header = [
                &load, "setting", "Gbit/s ", "per area", "per watt", "median", "p99", "change",
                "reorder",
            ];
            let cells = rows.iter().map(Row::cells);
            write!(f, "\n\n{}", columns([header.map(String::from)].into_iter().chain(cells)))?;
        }
        f.write_str(
            "\n\nLatencies are in order. Percentages and ratios are against the baseline.",
        )?;
        if self.runs.iter().any(|row| row.run.load == Load::Overloaded) {
            f.write_str("\n* Overloaded, so its latency only measures the backlog.")?;
        }
        Ok(())
    }
}
