//! `flexmesh stats`

mod page;
mod table;

use std::path::PathBuf;

use flexmesh_trace::{Distribution, Error, Label, Progress, Shaping, Source};
use rayon::prelude::*;
use serde::Serialize;

use crate::{
    html::HtmlArgs,
    output_file::OutputFile,
    print::{self, Format},
    progress_bar,
    trace_args::TraceArgs,
    usage::{one_of, wrong_usage},
};

#[derive(clap::Args)]
pub struct Args {
    /// Captures, tables or saved distributions, compressed or not; - for standard input
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// Also give the sizes for each value of this label
    #[arg(long, value_name = "LABEL", value_parser = one_of::<Label>(), ignore_case = true)]
    by: Option<Label>,
    #[command(flatten)]
    input: TraceArgs,
    #[command(flatten)]
    format: Format,
    /// Plot the cumulative distribution of sizes
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlArgs,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    distribution: Distribution,
    shaping: Shaping,
}

/// A distribution, and why each trace in it that is cut short ended.
type Measured = (Distribution, Vec<Error>);

pub fn run(args: &Args) -> anyhow::Result<()> {
    let sources: Vec<_> = args.traces.iter().cloned().map(Source::from).collect();
    if sources.iter().filter(|&source| *source == Source::Stdin).count() > 1 {
        return Err(wrong_usage("standard input can be read only once; give - once"));
    }
    let inputs = args.input.sources(args.traces.clone());
    let svg = args.svg.as_deref().map(|path| OutputFile::create(path, &inputs)).transpose()?;
    let html = args.html.create(&inputs)?;
    let progress: Vec<_> = sources.iter().map(|_| Progress::new()).collect();
    let (distribution, mut cuts) =
        progress_bar::show_while(&progress, || measure_all(args, &sources, &progress))?;

    let report = Report { distribution, shaping: args.input.shaping() };
    if let Some(mut svg) = svg.filter(|_| cuts.is_empty()) {
        svg.write(page::size_cdf(&report.distribution).to_svg()?.as_bytes())?;
        svg.commit()?;
    }
    if let Some(html) = html.filter(|_| cuts.is_empty()) {
        page::page(&report.distribution).write(&report, html)?;
    }
    let printed = args.format.print(&report);
    print::warn_of(&report.distribution.anomalies);
    if report.distribution.sizes.is_empty() && report.shaping.filter != Default::default() {
        print::remark("warning", "nothing passes the filters; --by lists the names in a trace");
    }
    let last_cut = cuts.pop();
    cuts.iter().for_each(|cut| print::remark("error", cut));
    last_cut.map_or(printed, |cut| Err(cut.into()))
}

fn measure_all(args: &Args, sources: &[Source], progress: &[Progress]) -> anyhow::Result<Measured> {
    let (options, shaping) = (args.input.read_options(), args.input.shaping());
    let measure = |(source, progress)| -> anyhow::Result<Measured> {
        let (distribution, cut) =
            Distribution::measure(source, &options, &shaping, args.by, progress)?;
        Ok((distribution, Vec::from_iter(cut)))
    };
    let merge = |(a, a_cuts): Measured, (b, b_cuts)| Ok((a.merge(b)?, [a_cuts, b_cuts].concat()));
    let traces = sources.par_iter().zip(progress).with_max_len(1);
    traces.map(measure).try_reduce_with(merge).expect("there is at least one trace")
}
