//! A comparison in pictures. They show each set of cores under its best policy.

use itertools::Itertools;
use plotters::style::RGBColor;
use rayon::prelude::*;

use super::{
    Sweep,
    report::{Comparison, Measure, Row},
};
use crate::{
    html::{
        Axis, COLOURS, Chart, GREY, Marks, Page, Series,
        plots::{self, Bar},
    },
    print::{amount, change},
    study::Study,
};

/// The runs of one set of cores under one policy.
struct Entrant<'r, 'a> {
    name: String,
    colour: RGBColor,
    rows: Vec<&'r Row<'a>>,
}

pub fn page(comparison: &Comparison, study: &Study, sweep: &Sweep) -> anyhow::Result<Page> {
    let measure = comparison.ranked_by.name();
    let provenance = format!(
        "Back end: {}. The charts show each set of cores under its best policy for {measure}.",
        study.page_provenance()
    );
    let mut page = Page::new(format!("Cores and policies for {}", study.origin.trace), provenance);
    let best = &comparison.loads().last().expect("there is a load")[0];
    page.tile(
        "Offered load",
        best.run.offered.map_or("all at once".into(), |rate| rate.to_string()),
    );
    page.tile("Ranked first", best.name());
    page.tile("Its throughput", best.run.throughput);
    page.tile("Its in-order p99", best.run.in_order_latency_ns.0.p99);
    page.tile("Runs", comparison.runs.len());

    let entrants = entrants(comparison);
    let swept = comparison.runs.iter().filter_map(|row| sweep.value(&row.run)).collect_vec();
    if swept.is_empty() {
        add_standings(&mut page, study, &entrants)?;
    } else {
        add_sweep(&mut page, &entrants, sweep, &sweep.axis(&swept));
    }
    page.figure(
        "Request sizes",
        plots::size_cdf(study.origin.reading.size, [("", &study.held.sizes)]),
    );
    Ok(page)
}

/// The best policy of each of the best sets, by mean rank, and then the baseline.
fn entrants<'r, 'a>(comparison: &'r Comparison<'a>) -> Vec<Entrant<'r, 'a>> {
    let (baseline, others): (Vec<_>, Vec<_>) =
        comparison.runs.iter().partition(|row| row.is_baseline);
    let ranks = |rows: &[&Row]| rows.iter().map(|row| row.rank).sum::<usize>();
    let best = (others.into_iter().into_group_map_by(|row| row.name()).into_iter())
        .sorted_by_key(|(name, rows)| (ranks(rows), name.clone()))
        .unique_by(|(_, rows)| &rows[0].run.setup.cores)
        .zip(COLOURS)
        .map(|((name, rows), colour)| Entrant { name, colour, rows });
    best.chain([Entrant { name: baseline[0].name(), colour: GREY, rows: baseline }]).collect()
}

fn add_standings(page: &mut Page, study: &Study, entrants: &[Entrant]) -> anyhow::Result<()> {
    let baseline = &entrants[entrants.len() - 1].rows[0].run;
    let bars = |measure: Measure| -> Option<Vec<Bar>> {
        let bar = |Entrant { name, colour, rows }: &Entrant| {
            let value = measure.of(&rows[0].run)?;
            let note = match measure {
                Measure::Reorder => plots::size_label(value),
                _ if rows[0].is_baseline => "baseline".into(),
                _ => change(measure.ratio(&rows[0].run, baseline)?),
            };
            Some(Bar { name: name.clone(), value, colour: *colour, note })
        };
        entrants.iter().map(bar).collect()
    };
    let per_area = format!("bit/s per {}", study.profile.area_unit);
    for (caption, measure, unit) in [
        ("Resource efficiency", Measure::Resource, per_area.as_str()),
        ("Power efficiency", Measure::Power, "Gbit/s per watt"),
        ("Reorder peak", Measure::Reorder, "Bytes finished and not released"),
    ] {
        let label = |value| match measure {
            Measure::Reorder => plots::size_label(value),
            _ => amount(value),
        };
        if let Some(bars) = bars(measure) {
            page.figure(caption, plots::bars(unit, bars, label));
        }
    }

    let histories: Vec<_> = (entrants.par_iter())
        .map(|entrant| study.history(&entrant.rows[0].design))
        .collect::<anyhow::Result<_>>()?;
    let latencies = (entrants.iter().zip(&histories))
        .map(|(entrant, history)| {
            (entrant.name.as_str(), entrant.colour, &history.in_order_latency)
        })
        .collect_vec();
    page.figure("Latency", plots::latency_cdf("In-order latency", &latencies));
    page.figure("The tail of latency", plots::latency_tail("In-order latency", &latencies, None));
    let first = &entrants[0];
    let capacity =
        Vec::from_iter(first.rows[0].run.capacity.map(|rate| (Default::default(), rate)));
    page.figure(
        format!("Load over time, on {}", first.name),
        plots::load(&histories[0], &capacity),
    );
    page.figure(format!("Backlog over time, on {}", first.name), plots::backlog(&histories[0]));
    Ok(())
}

fn add_sweep(page: &mut Page, entrants: &[Entrant], sweep: &Sweep, x: &Axis) {
    let per_area = format!("bit/s per {}", entrants[0].rows[0].run.setup.area_unit);
    for (caption, measure, title, label) in [
        (
            "In-order p99",
            Measure::P99,
            "Latency (log scale)",
            plots::time_label as fn(f64) -> String,
        ),
        ("Throughput", Measure::Throughput, "Bit rate", plots::rate_label),
        ("Resource efficiency", Measure::Resource, &per_area, amount),
        ("Power efficiency", Measure::Power, "Gbit/s per watt", amount),
        ("Reorder peak", Measure::Reorder, "Bytes (log scale)", plots::size_label),
    ] {
        let (mut series, mut values) = (Vec::new(), Vec::new());
        for Entrant { name, colour, rows } in entrants {
            let point = |row: &&Row| Some((sweep.value(&row.run), measure.of(&row.run)?));
            let points = rows.iter().filter_map(point).collect_vec();
            values.extend(points.iter().map(|point| point.1));
            if let [(None, level)] = points[..] {
                let line = vec![(0.0, level), (f64::MAX, level)];
                series.push(Series::new(name, *colour, Marks::Dashes(line)));
                continue;
            }
            let points = points.into_iter().filter_map(|(x, y)| Some((x?, y)));
            let points = points.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
            series.push(Series::new(name, *colour, Marks::Line(points.clone())));
            series.push(Series::new("", *colour, Marks::Dots(points)));
        }
        let y = match measure {
            _ if values.is_empty() => continue,
            Measure::P99 | Measure::Reorder => Axis::log(title, values, label),
            _ => Axis::linear(title, values, label).padded(0.04),
        };
        page.figure(caption, Chart { x: x.clone(), y, series });
    }
}
