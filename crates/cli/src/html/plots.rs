//! The charts that several commands share.

use flexmesh_histogram::{Sizes, Times};
use flexmesh_model::{History, Step};
use flexmesh_trace::SizeLayer;
use flexmesh_types::{BitRate, Bytes, Picos, four_digits};
use itertools::Itertools;
use plotters::style::RGBColor;

use super::{Axis, COLOURS, Chart, GREY, Marks, Point, Series};

const LONGEST_NAME_BESIDE: usize = 24;

pub fn time_label(picos: f64) -> String {
    if picos == 0.0 { "0".into() } else { Picos(picos.round() as u64).to_string() }
}

pub fn rate_label(bits: f64) -> String {
    if bits == 0.0 { "0".into() } else { BitRate(bits).to_string() }
}

pub fn size_label(bytes: f64) -> String {
    match bytes {
        ..1000.0 => format!("{} B", four_digits(bytes)),
        ..1e6 => format!("{} KB", four_digits(bytes / 1e3)),
        _ => Bytes(bytes as u64).to_string(),
    }
}

pub fn percent_label(share: f64) -> String {
    format!("{}%", four_digits(100.0 * share.abs()).copysign(share))
}

/// Picoseconds from 0 to `end`, with ticks that are round in seconds.
pub fn time_axis(end: Picos) -> Axis {
    let label = |picos: f64| match picos / 1e12 {
        seconds @ 60.0.. => format!("{seconds:.0} s"),
        _ => time_label(picos),
    };
    Axis::linear("Time since the first request", [end.0 as f64], label)
}

/// One curve for each of the first few named `groups`.
pub fn size_cdf<'a>(
    layer: SizeLayer,
    groups: impl IntoIterator<Item = (&'a str, &'a Sizes)>,
) -> Chart {
    // The first curve is the total, in black.
    let colours = COLOURS.into_iter().cycle().skip(COLOURS.len() - 1).take(COLOURS.len());
    let curves = groups.into_iter().zip(colours).map(|((name, sizes), colour)| {
        (name, colour, cumulative(sizes.iter().map(|&(size, count)| (size.0, count))))
    });
    let curves = curves.collect_vec();
    Chart {
        x: Axis::octaves(format!("Request size in bytes ({layer})"), xs(&curves)),
        y: Axis::linear("Requests at or below this size", [1.0], percent_label),
        series: lines(curves),
    }
}

pub type Latencies<'a> = (&'a str, RGBColor, &'a Times);

pub fn latency_cdf(title: &str, latencies: &[Latencies]) -> Chart {
    let curves = latency_curves(latencies);
    Chart {
        x: Axis::log(format!("{title} (log scale)"), xs(&curves), time_label),
        y: Axis::linear("Requests at or below this latency", [1.0], percent_label),
        series: lines(curves),
    }
}

/// The last percent of a CDF is where targets are met or missed, so this magnifies it.
pub fn latency_tail(title: &str, latencies: &[Latencies], target: Option<Picos>) -> Chart {
    const RAREST: f64 = 1e-4;
    let mut curves = latency_curves(latencies);
    for (.., points) in &mut curves {
        points.iter_mut().for_each(|point| point.1 = 1.0 - point.1);
        points.truncate(1 + points.partition_point(|point| point.1 > RAREST));
    }
    let target = target.map(|target| (target.0 as f64, 0.01));
    let times = xs(&curves).chain(target.map(|target| target.0));
    let x = Axis::log(format!("{title} (log scale)"), times, time_label);
    let mut series = lines(curves);
    series.extend(target.map(|at| Series::new("p99 target", COLOURS[6], Marks::Dots(vec![at]))));
    Chart { x, y: Axis::log("Requests that take longer", [RAREST, 1.0], percent_label), series }
}

/// What arrived and finished, beside the `capacity`: a rate from each of some times on.
pub fn load(history: &History, capacity: &[(Picos, BitRate)]) -> Chart {
    let steps = history.steps();
    let end = steps.last().map_or(Picos(0), |last| last.end);
    let offered = over_time(&steps, |step| step.offered.0);
    let finished = over_time(&steps, |step| step.finished.0);
    let peak = offered.iter().chain(&finished).map(|point| point.1).fold(0.0, f64::max);
    let capacity = staircase(capacity.iter().map(|&(at, rate)| (at, rate.0)), end);
    // A capacity far above the load would flatten it.
    let capacity = Some(capacity).filter(|line| line.iter().any(|point| point.1 < 4.0 * peak));
    let rates = capacity.iter().flatten().map(|point| point.1).chain([peak]);
    let y = Axis::linear("Bit rate", rates, rate_label).padded(0.04);
    let mut series = vec![
        Series::new("Offered", COLOURS[1], Marks::Band(offered)),
        Series::new("Finished", COLOURS[0], Marks::Line(finished)),
    ];
    series.extend(capacity.map(|line| Series::new("Capacity", GREY, Marks::Dashes(line))));
    Chart { x: time_axis(end), y, series }
}

pub fn backlog(history: &History) -> Chart {
    let steps = history.steps();
    let points = over_time(&steps, |step| step.backlog);
    let bytes = points.iter().map(|point| point.1);
    Chart {
        x: time_axis(steps.last().map_or(Picos(0), |last| last.end)),
        y: Axis::linear("Arrived and not finished", bytes, size_label).padded(0.04),
        series: vec![Series::new("", COLOURS[3], Marks::Line(points))],
    }
}

pub struct Bar {
    pub name: String,
    pub value: f64,
    pub colour: RGBColor,
    /// Stands at the bar's end.
    pub note: String,
}

pub fn bars(title: &str, bars: Vec<Bar>, label: impl Fn(f64) -> String) -> Chart {
    // Long names would crowd the bars out, and so stand above thinner ones.
    let is_named_above = bars.iter().any(|bar| bar.name.chars().count() > LONGEST_NAME_BESIDE);
    let (drop, half) = if is_named_above { (0.2, 0.17) } else { (0.0, 0.34) };
    // A few bars keep the thickness of several.
    let scale = (bars.len() as f64 / 5.0).min(1.0);
    let (drop, half) = (drop * scale, half * scale);
    let rows = || (0..).map(|row| f64::from(row) + drop).zip(&bars);
    let block = |(row, bar): (f64, &Bar)| {
        let corners = [(0.0, row - half), (bar.value, row + half)];
        Series::new("", bar.colour, Marks::Blocks(vec![corners]))
    };
    let notes = Series::labels(rows().map(|(row, bar)| ((bar.value, row), bar.note.clone())), 0);
    let names = rows().map(|(row, bar)| ((0.0, row - half), bar.name.clone()));
    let above = is_named_above.then(|| Series::labels(names, 10));
    let beside = |bar: &Bar| if is_named_above { String::new() } else { bar.name.clone() };
    Chart {
        x: Axis::linear(title, bars.iter().map(|bar| bar.value), label).padded(0.12),
        y: Axis::rows(bars.iter().map(beside)),
        series: rows().map(block).chain([notes]).chain(above).collect(),
    }
}

/// A line that holds each value from its time until the next one's, and the last until `end`.
pub fn staircase(values: impl Iterator<Item = (Picos, f64)>, end: Picos) -> Vec<Point> {
    let held = values.chain([(end, 0.0)]).tuple_windows();
    held.flat_map(|((from, value), (to, _))| [(from.0 as f64, value), (to.0 as f64, value)])
        .collect()
}

type Curve<'a> = (&'a str, RGBColor, Vec<Point>);

fn latency_curves<'a>(latencies: &[Latencies<'a>]) -> Vec<Curve<'a>> {
    latencies
        .iter()
        .map(|&(name, colour, times)| (name, colour, cumulative(times.buckets())))
        .collect()
}

fn cumulative(counted: impl Iterator<Item = (u64, u64)>) -> Vec<Point> {
    let mut seen = 0.0;
    let rises = counted.flat_map(|(value, count)| {
        let before = seen;
        seen += count as f64;
        [(value as f64, before), (value as f64, seen)]
    });
    let mut points = rises.collect_vec();
    points.iter_mut().for_each(|point| point.1 /= seen);
    points
}

fn xs<'a>(curves: &'a [Curve]) -> impl Iterator<Item = f64> + 'a {
    curves.iter().flat_map(|(.., points)| points).map(|point| point.0)
}

/// Curves often coincide, so finished latency is broad beside the in-order one, and a baseline is dashed.
fn lines(curves: Vec<Curve>) -> Vec<Series> {
    let is_pair = curves.len() == 2;
    let line = |(place, (name, colour, points)): (usize, Curve)| {
        let marks = match place {
            _ if colour == GREY => Marks::Dashes(points),
            0 if is_pair && colour == COLOURS[1] => Marks::Band(points),
            _ => Marks::Line(points),
        };
        Series::new(name, colour, marks)
    };
    curves.into_iter().enumerate().map(line).collect()
}

/// A last step that is much shorter than the others is only noise, and is left out.
fn over_time(steps: &[Step], figure: impl Fn(&Step) -> f64) -> Vec<Point> {
    let length = |step: &Step| (step.end - step.start).0;
    steps
        .iter()
        .filter(|step| length(step) >= length(&steps[0]) / 2)
        .map(|step| (step.start.0.midpoint(step.end.0) as f64, figure(step)))
        .collect()
}
