//! A plan in pictures.

use flexmesh_model::History;
use itertools::Itertools;

use super::report::Plan;
use crate::{
    html::{
        Axis, COLOURS, Chart, GREY, Marks, Page, Point, Series,
        plots::{self, Bar},
    },
    print::{self, change},
    replay::Report,
    study::{Study, mix_name},
};

/// `history` is that of the best design.
pub fn page(plan: &Plan, study: &Study, history: &History) -> Page {
    let best = &plan.best;
    let outcome = plan.failure.as_ref().map_or(String::new(), |why| format!(" But {why}."));
    let provenance =
        format!("Goal: {}.{outcome} Back end: {}.", plan.goal_line(), study.page_provenance());
    let mut page = Page::new(format!("Which cores for {}", study.origin.trace), provenance);
    page.tile(plan.verdict(), mix_name(&best.setup.cores));
    let policy = [best.setup.policy.clone(), best.setup.tuning()];
    page.tile("Policy", policy.iter().filter(|part| !part.is_empty()).join(", "));
    page.tile("In-order p99", best.worst_p99);
    if let Some(watts) = best.watts_text() {
        page.tile("Power", watts);
    }
    page.tile("Area", best.area_text());
    if let Some((most, offered)) = plan.headroom.zip(best.offered) {
        page.tile("Headroom in load", change(most.0 / offered.0));
    }
    page.figure("The Pareto front: what lower latency costs", front(plan));
    page.figure("Efficiency along the front, at this load", efficiency(plan));
    best.add_figures(&mut page, history, plan.goal.p99_ns.as_ref().map(|target| target.0));
    page
}

fn front(plan: &Plan) -> Chart {
    let point = |run: &Report| -> Point { (run.watts.unwrap_or(run.area), run.worst_p99.0 as f64) };
    let points = plan.pareto.iter().map(point).collect_vec();
    let target = plan.goal.p99_ns.as_ref().map(|target| target.0.0 as f64);
    let costs = points.iter().map(|point| point.0);
    let x = match plan.best.watts {
        Some(_) => Axis::linear("Power", costs, print::watts),
        None => {
            Axis::linear(format!("Area in {}", plan.best.setup.area_unit), costs, print::amount)
        }
    };
    let x = x.padded(0.22);
    let latencies = points.iter().map(|point| point.1).chain(target);
    let y = Axis::log("In-order p99 (log scale)", latencies, plots::time_label).padded(0.04);

    // A name that would run into one already there is left to the table.
    let mut labels = Vec::<(Point, String)>::new();
    for run in plan.pareto.iter().sorted_by_key(|run| !plan.is_best(run)) {
        let at = point(run);
        let is_clear = |&((other_x, other_y), _): &(Point, String)| {
            (x.share(at.0) - x.share(other_x)).abs() > 0.24
                || (y.share(at.1) - y.share(other_y)).abs() > 0.06
        };
        if labels.iter().all(is_clear) {
            labels.push((at, mix_name(&run.setup.cores)));
        }
    }
    let target = target.map(|level| Marks::Dashes(vec![(0.0, level), (f64::MAX, level)]));
    let mut series = Vec::from_iter(target.map(|line| Series::new("Target", GREY, line)));
    series.extend([
        Series::new("", COLOURS[0], Marks::Line(points.clone())),
        Series::new("Pareto front", COLOURS[0], Marks::Dots(points)),
        Series::new(plan.verdict(), COLOURS[1], Marks::Dots(vec![point(&plan.best)])),
        Series::labels(labels, 10),
    ]);
    Chart { x, y, series }
}

fn efficiency(plan: &Plan) -> Chart {
    let bars = plan.pareto.iter().map(|run| {
        let value = run.power_efficiency.unwrap_or(run.resource_efficiency);
        Bar {
            name: mix_name(&run.setup.cores),
            value,
            colour: COLOURS[usize::from(plan.is_best(run))],
            note: print::amount(value),
        }
    });
    let unit = match plan.best.power_efficiency {
        Some(_) => "Gbit/s per watt".into(),
        None => format!("bit/s per {}", plan.best.setup.area_unit),
    };
    plots::bars(&unit, bars.collect(), print::amount)
}
