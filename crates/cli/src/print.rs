//! Results go to standard output; everything else goes to standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use comfy_table::{CellAlignment, Table, presets};
use flexmesh_trace::Anomalies;
use flexmesh_types::four_digits;
use itertools::Itertools;
use serde::Serialize;

/// The choice between a table and JSON.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Format {
    /// Print JSON instead of a table
    #[arg(long)]
    json: bool,
}

impl Format {
    pub fn print(&self, report: &(impl Display + Serialize)) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut out, report).map_err(io::Error::from)?;
        } else {
            write!(out, "{report}")?;
        }
        writeln!(out)?;
        Ok(out.flush()?)
    }
}

/// One line for the person at the terminal.
pub fn remark(kind: &str, text: impl Display) {
    // With standard error gone there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{kind}: {}", inert(&text.to_string()));
}

pub fn warn_of(anomalies: &Anomalies) {
    for (anomaly, count) in anomalies.iter() {
        remark("warning", format_args!("{} record(s) {}", thousands(count), anomaly.description()));
    }
}

/// Escapes control characters, so that text from a file cannot steer the terminal.
pub fn inert(text: &str) -> String {
    let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(escape).collect()
}

/// Lines up rows, with their names to the left and the figures to the right.
pub fn columns<Row: IntoIterator<Item: Display>>(rows: impl IntoIterator<Item = Row>) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    for row in rows {
        table.add_row(row.into_iter().map(|cell| inert(&cell.to_string())));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 3));
        if column.index > 0 {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// Lists named values, leaving out those that are absent or empty.
pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Option<String>)>) -> String {
    let present = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    (present.filter(|(_, value)| !value.is_empty()))
        .map(|(name, value)| format!("{name:21} {}", inert(&value)))
        .join("\n")
}

pub fn thousands(count: u64) -> String {
    count.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent > 0.0 && percent < 0.1 => "<0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

/// A ratio as the change that it stands for, such as `+18.5%`; past tenfold, as a factor or a fraction.
pub fn change(ratio: f64) -> String {
    match ratio {
        10.0.. => format!("{}x", thousands(ratio.round() as u64)),
        ..0.1 if ratio > 0.0 => format!("1/{}", thousands(ratio.recip().round() as u64)),
        _ => format!("{:+.1}%", 100.0 * (ratio - 1.0)),
    }
}

pub fn watts(watts: f64) -> String {
    format!("{} W", four_digits(watts))
}

pub fn area(area: f64, unit: &str) -> String {
    format!("{} {unit}", amount(area))
}

/// Four digits, or the whole part in groups of three.
pub fn amount(amount: f64) -> String {
    match amount {
        1000.0.. => thousands(amount.round() as u64),
        _ => four_digits(amount).to_string(),
    }
}
