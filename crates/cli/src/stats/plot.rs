//! The cumulative distribution of sizes as an SVG picture.

use flexmesh_histogram::Sizes;
use flexmesh_trace::Distribution;
use plotters::prelude::*;

use crate::print::inert;

/// Okabe and Ito's colours, which colour-blind readers can tell apart. The first is for the total.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 0, 0),
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(86, 180, 233),
    RGBColor(204, 121, 167),
];
const FONT: (&str, u32) = ("sans-serif", 17);
const LABEL_CHARACTERS: usize = 60;

/// One curve for all requests, and one for each of the largest groups.
pub fn size_cdf(all: &Distribution) -> anyhow::Result<String> {
    let octave = |size: Option<flexmesh_types::Bytes>| position(size.unwrap_or_default().0);
    let (first, last) =
        (octave(all.sizes.min()).ceil() - 1.0, octave(all.sizes.max()).floor() + 1.0);
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, (880, 500)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(24)
        .x_label_area_size(50)
        .y_label_area_size(64)
        .build_cartesian_2d(first..last, 0.0..100.0)?;
    chart
        .configure_mesh()
        .x_desc(format!("Request size in bytes ({})", all.layer))
        .y_desc("Requests at or below this size")
        .x_labels(1 + (last - first) as usize)
        .x_label_formatter(&|octave| format!("{}", octave.exp2()))
        .y_label_formatter(&|share| format!("{share}%"))
        .label_style(FONT)
        .max_light_lines(0)
        .draw()?;

    let groups = all.groups.iter().map(|(name, sizes)| (name.as_str(), sizes));
    for ((name, sizes), colour) in [("All", &all.sizes)].into_iter().chain(groups).zip(COLOURS) {
        let pen = colour.stroke_width(2);
        chart
            .draw_series(LineSeries::new(steps(sizes), pen))?
            .label(inert(name).chars().take(LABEL_CHARACTERS).collect::<String>())
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    if !all.groups.is_empty() {
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerRight).label_font(FONT);
        legend.background_style(WHITE.mix(0.85)).draw()?;
    }
    canvas.present()?;
    drop((chart, canvas));
    Ok(svg)
}

fn position(size: u64) -> f64 {
    (size.max(1) as f64).log2()
}

fn steps(sizes: &Sizes) -> impl Iterator<Item = (f64, f64)> {
    let (total, mut seen) = (sizes.requests() as f64, 0.0);
    sizes.iter().flat_map(move |&(size, count)| {
        let before = seen;
        seen += count as f64;
        [before, seen].map(|requests| (position(size.0), 100.0 * requests / total))
    })
}
