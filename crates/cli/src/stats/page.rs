//! The distribution in pictures.

use flexmesh_histogram::Quantile;
use flexmesh_trace::Distribution;

use super::table;
use crate::{
    html::{
        COLOURS, Chart, Page,
        plots::{self, Bar, percent_label},
    },
    print::{percent, thousands},
};

const GROUPS_SHOWN: usize = 12;

/// One curve for all requests, and one for each of the largest groups.
pub fn size_cdf(all: &Distribution) -> Chart {
    let groups = all.groups.iter().map(|(name, sizes)| (name.as_str(), sizes));
    plots::size_cdf(all.layer, [("All", &all.sizes)].into_iter().chain(groups))
}

pub fn page(all: &Distribution) -> Page {
    let title = format!("The requests of {}", table::traces(all));
    let mut page = Page::new(title, format!("Counted from the trace, as {} sizes.", all.layer));
    page.tile("Requests", thousands(all.sizes.requests()));
    page.tile("Bytes", all.sizes.bytes());
    page.tile("Flows", thousands(all.flows));
    let Some(median) = all.sizes.quantile(Quantile::MEDIAN) else { return page };
    page.tile("Median size", median);
    if let Some(rate) = all.mean_rate() {
        page.tile("Mean rate", rate);
    }

    page.figure("Request sizes", size_cdf(all));
    let octaves = table::octaves(&all.sizes).into_iter().map(|(name, n)| (name + " B", n));
    page.figure("Requests by size", shares("Share of the requests", octaves, all.sizes.requests()));
    if let Some(label) = all.by {
        let groups = all.groups.iter().take(GROUPS_SHOWN);
        let bytes = groups.map(|(name, sizes)| (name.clone(), sizes.bytes().0));
        let chart = shares("Share of the bytes", bytes, all.sizes.bytes().0);
        page.figure(format!("The most bytes, by {label}"), chart);
    }
    page
}

fn shares(title: &str, parts: impl Iterator<Item = (String, u64)>, whole: u64) -> Chart {
    let bars = parts.map(|(name, part)| {
        let value = part as f64 / whole.max(1) as f64;
        Bar { name, value, colour: COLOURS[0], note: percent(value) }
    });
    plots::bars(title, bars.collect(), percent_label)
}
