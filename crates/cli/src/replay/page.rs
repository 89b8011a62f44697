//! The report of any back end as a page.

use flexmesh_model::History;
use flexmesh_types::{Picos, four_digits};
use itertools::Itertools;

use super::{Report, adaptive::Adapted, groups};
use crate::{
    html::{
        Axis, COLOURS, Chart, GREY, Marks, Page, Series,
        plots::{self, Bar, percent_label},
    },
    print::percent,
    study::mix_name,
};

const CORES_SHOWN: usize = 16;

impl Report {
    pub(super) fn page(&self, history: &History) -> Page {
        let (setup, adapted) = (&self.setup, self.adaptive.as_ref());
        let cores =
            if adapted.is_some() { "adaptive cores".into() } else { mix_name(&setup.cores) };
        let title = format!("{} on {cores}, {}", setup.trace, setup.policy);
        let mut page = Page::new(title, format!("Back end: {}.", self.backend_line()));
        page.tile("Throughput", self.throughput);
        page.tile("In-order median", self.in_order_latency_ns.0.p50);
        page.tile("In-order p99", self.in_order_latency_ns.0.p99);
        page.tile("Reorder peak", self.reorder_peak_bytes);
        page.tile(if adapted.is_some() { "Mean area" } else { "Area" }, self.area_text());
        if let Some(watts) = self.watts_text() {
            page.tile(if adapted.is_some() { "Mean power" } else { "Power" }, watts);
        }
        self.add_figures(&mut page, history, None);
        page
    }

    /// The charts of one run, with the p99 `target` if it has one.
    pub fn add_figures(&self, page: &mut Page, history: &History, target: Option<Picos>) {
        let capacity = match self.adaptive.as_ref() {
            Some(adapted) => (adapted.stages.iter())
                .map(|stage| (stage.start_ns.0, stage.capacity.unwrap_or_default()))
                .collect(),
            None => Vec::from_iter(self.capacity.map(|rate| (Picos(0), rate))),
        };
        page.figure("Load over time", plots::load(history, &capacity));
        if let Some(adapted) = self.adaptive.as_ref() {
            page.figure("Reconfigurations: what each slot held", slots(adapted, self.end));
            page.figure("What the cores cost over time", self.cost(adapted));
        }
        page.figure("Backlog over time", plots::backlog(history));
        let latencies = [
            ("Finished", COLOURS[1], &history.latency),
            ("Released in order", COLOURS[0], &history.in_order_latency),
        ];
        page.figure("Latency", plots::latency_cdf("Latency", &latencies));
        page.figure("The tail of latency", plots::latency_tail("Latency", &latencies, target));
        page.figure("Request sizes", plots::size_cdf(self.setup.reading.size, [("", &self.sizes)]));
        page.figure("How busy each core was", self.utilisation_bars());
        for (title, groups) in [("Each cipher", &self.ciphers), ("Each tenant", &self.tenants)] {
            groups::chart(groups).into_iter().for_each(|chart| page.figure(title, chart));
        }
    }

    fn utilisation_bars(&self) -> Chart {
        let bars = self.per_core.iter().enumerate().take(CORES_SHOWN).map(|(number, core)| Bar {
            name: format!("{number} {}", core.name),
            value: core.utilisation,
            colour: COLOURS[0],
            note: percent(core.utilisation),
        });
        plots::bars("Share of the run", bars.collect(), percent_label)
    }

    fn cost(&self, adapted: &Adapted) -> Chart {
        let (title, unit) = match self.watts {
            Some(_) => ("Power of the cores alone", "W"),
            None => ("Area", self.setup.area_unit.as_str()),
        };
        let costs = (adapted.stages.iter())
            .map(|stage| (stage.start_ns.0, stage.core_watts.unwrap_or(stage.area)));
        let line = plots::staircase(costs, self.end);
        let label = |cost| format!("{} {unit}", four_digits(cost));
        Chart {
            x: plots::time_axis(self.end),
            y: Axis::linear(title, line.iter().map(|point| point.1), label).padded(0.04),
            series: vec![Series::new("", COLOURS[2], Marks::Line(line))],
        }
    }
}

/// One row for each slot, coloured by its core while that takes requests.
fn slots(adapted: &Adapted, end: Picos) -> Chart {
    let count = adapted.stages[0].slots.len().min(CORES_SHOWN);
    let spans = (0..count).flat_map(|slot| {
        let held = adapted.stages.iter().map(move |stage| {
            let slot = &stage.slots[slot];
            let name = match slot.state {
                "serving" | "draining" => slot.core.as_deref(),
                state => Some(state).filter(|&state| state == "loading"),
            };
            (name, stage.start_ns.0)
        });
        let changes = held.dedup_by(|a, b| a.0 == b.0).chain([(None, end)]).tuple_windows();
        changes.filter_map(move |((name, from), (_, to))| {
            let row = slot as f64;
            Some((name?, [(from.0 as f64, row - 0.36), (to.0 as f64, row + 0.36)]))
        })
    });
    let by_name =
        spans.into_group_map().into_iter().sorted_by_key(|&(name, _)| (name == "loading", name));
    let series = by_name.zip(COLOURS.into_iter().cycle()).map(|((name, blocks), colour)| {
        Series::new(name, if name == "loading" { GREY } else { colour }, Marks::Blocks(blocks))
    });
    Chart {
        x: plots::time_axis(end),
        y: Axis::rows((0..count).map(|slot| format!("Slot {slot}"))),
        series: series.collect(),
    }
}
