//! Scales and their ticks.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::{
    ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter},
    types::RangedCoordf64,
};

const MOST_TICKS: usize = 7;

/// One side of a chart, with ticks that carry their units.
#[derive(Clone)]
pub struct Axis {
    pub title: String,
    pub ticks: Vec<(f64, String)>,
    /// Whether the ticks name rows, and so have no grid lines.
    pub has_rows: bool,
    range: Range<f64>,
    is_log: bool,
}

impl Axis {
    /// Covers 0 and all of `values`.
    pub fn linear(
        title: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
        label: impl Fn(f64) -> String,
    ) -> Self {
        let (least, most) = extremes(values.into_iter().chain([0.0]));
        let range = least..if most > least { most } else { least + 1.0 };
        // Adding zero turns -0 into 0.
        let ticks = RangedCoordf64::from(range.clone()).key_points(MOST_TICKS);
        Self::new(title, range, false, ticks.into_iter().map(|tick| tick + 0.0), label)
    }

    /// Covers those of `values` that are above 0, on a logarithmic scale.
    pub fn log(
        title: impl Into<String>,
        values: impl IntoIterator<Item = f64>,
        label: impl Fn(f64) -> String,
    ) -> Self {
        let (least, most) = extremes(values.into_iter().filter(|&value| value > 0.0));
        let steps: &[f64] = if most < 50.0 * least { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let powers = least.log10().floor() as i32 - 1..=most.log10().ceil() as i32 + 1;
        let round = powers.cartesian_product(steps).map(|(power, step)| step * 10_f64.powi(power));
        Self::spanning(title, round.collect(), least..most, label)
    }

    /// As [`Self::log`] for sizes, with ticks at powers of two.
    pub fn octaves(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) = extremes(values.into_iter().map(|size| size.max(1.0)));
        let powers = (-1..=64).map(|power| 2_f64.powi(power)).collect();
        Self::spanning(title, powers, 0.999 * least..1.001 * most, |size| size.to_string())
    }

    /// One row for each name, from the top. Row n has its middle at n.
    pub fn rows(names: impl IntoIterator<Item = String>) -> Self {
        let ticks = (0..).map(f64::from).zip(names).collect_vec();
        let range = ticks.len() as f64 - 0.4..-0.6;
        Self { title: String::new(), ticks, has_rows: true, range, is_log: false }
    }

    /// Makes room at both ends, or at the far one if the axis starts at 0.
    pub fn padded(mut self, share: f64) -> Self {
        let Range { start, end } = self.range;
        self.range = if self.is_log {
            start / (end / start).powf(share)..end * (end / start).powf(share)
        } else {
            let room = share * (end - start);
            (if start == 0.0 { 0.0 } else { start - room })..end + room
        };
        self
    }

    /// How far along `value` lies, from 0 to 1. What lies outside is at the nearer end.
    pub fn share(&self, value: f64) -> f64 {
        let scale =
            |value: f64| if self.is_log { value.max(f64::MIN_POSITIVE).ln() } else { value };
        let (start, end) = (scale(self.range.start), scale(self.range.end));
        ((scale(value) - start) / (end - start)).clamp(0.0, 1.0)
    }

    fn spanning(
        title: impl Into<String>,
        round: Vec<f64>,
        Range { start, end }: Range<f64>,
        label: impl Fn(f64) -> String,
    ) -> Self {
        let first = round.partition_point(|&tick| tick <= start * (1.0 + 1e-9)).max(1) - 1;
        let last = round.partition_point(|&tick| tick < end * (1.0 - 1e-9)).max(first + 1);
        let round = &round[first..=last.min(round.len() - 1)];
        let ticks = round.iter().copied().step_by(round.len().div_ceil(MOST_TICKS + 3));
        Self::new(title, round[0]..round[round.len() - 1], true, ticks, label)
    }

    fn new(
        title: impl Into<String>,
        range: Range<f64>,
        is_log: bool,
        ticks: impl Iterator<Item = f64>,
        label: impl Fn(f64) -> String,
    ) -> Self {
        let ticks = ticks.map(|tick| (tick, label(tick))).collect();
        Self { title: title.into(), ticks, has_rows: false, range, is_log }
    }
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.filter(|value| value.is_finite()).minmax().into_option().unwrap_or((1.0, 1.0))
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_fine_grid = hint.weight().allow_light_points();
        self.ticks.iter().map(|&(tick, _)| tick).filter(|_| !is_fine_grid).collect()
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        self.ticks
            .iter()
            .find(|(tick, _)| tick == value)
            .map(|tick| tick.1.clone())
            .unwrap_or_default()
    }
}
