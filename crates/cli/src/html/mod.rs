//! `--html`: one page that has no scripts and loads nothing.

mod axis;
mod chart;
pub mod plots;

use std::{fmt::Display, path::PathBuf};

use flexmesh_trace::Source;
use maud::{DOCTYPE, PreEscaped, html};

pub use self::{
    axis::Axis,
    chart::{COLOURS, Chart, GREY, Marks, Point, Series},
};
use crate::{command_line, output_file::OutputFile, print::inert};

#[derive(clap::Args)]
pub struct HtmlArgs {
    /// Also write the report, with charts, as one self-contained page
    #[arg(long = "html", id = "html", value_name = "FILE", help_heading = "Output")]
    pub path: Option<PathBuf>,
}

impl HtmlArgs {
    /// Starts the file before the work, so that a bad path fails at once.
    pub fn create(&self, inputs: &[Source]) -> anyhow::Result<Option<OutputFile>> {
        self.path.as_deref().map(|path| OutputFile::create(path, inputs)).transpose()
    }
}

pub struct Page {
    title: String,
    /// Where the figures come from.
    provenance: String,
    tiles: Vec<(&'static str, String)>,
    figures: Vec<(String, Chart)>,
}

impl Page {
    pub fn new(title: impl Display, provenance: impl Display) -> Self {
        let (title, provenance) = (inert(&title.to_string()), inert(&provenance.to_string()));
        Self { title, provenance, tiles: Vec::new(), figures: Vec::new() }
    }

    /// Adds a headline figure.
    pub fn tile(&mut self, name: &'static str, value: impl Display) {
        self.tiles.push((name, inert(&value.to_string())));
    }

    pub fn figure(&mut self, caption: impl Display, chart: Chart) {
        self.figures.push((inert(&caption.to_string()), chart));
    }

    /// Writes the page, which ends with `report` as the terminal shows it.
    pub fn write(self, report: &impl Display, mut file: OutputFile) -> anyhow::Result<()> {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) " - FlexMesh" }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    p { (self.provenance) }
                    dl { @for (name, value) in &self.tiles { div { dt { (name) } dd { (value) } } } }
                    main {
                        @for (caption, chart) in &self.figures {
                            figure {
                                figcaption { (caption) }
                                // The plotting crate escapes the text in a chart.
                                div role="img" aria-label=(caption) { (PreEscaped(chart.to_svg()?)) }
                            }
                        }
                    }
                    h2 { "The report" }
                    pre { (report) }
                    h2 { "Made by" }
                    pre.command { (inert(&command_line::as_typed())) }
                    p { "FlexMesh " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        file.write(page.into_string().as_bytes())?;
        file.commit()
    }
}
