//! What `compare` and `plan` share: one reading of a trace, to replay on many modelled designs.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::ensure;
use flexmesh_model::{Design, History, Profile, SimulationError, Trial};
use flexmesh_trace::{Anomalies, Held, Progress, Source, Workload};
use flexmesh_types::BitRate;
use itertools::Itertools;
use serde::Serialize;

use crate::{
    html::HtmlArgs,
    output_file::OutputFile,
    print::{self, Format, thousands},
    profile_args::ProfileArgs,
    progress_bar,
    replay::{Origin, Report, model},
    trace_args::{TraceArgs, describe},
};

#[derive(clap::Args)]
pub struct StudyArgs {
    /// A capture, a table or a saved distribution, compressed or not; - for standard input
    pub trace: PathBuf,
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub input: TraceArgs,
    /// Hold at most N requests, at 24 bytes each, and sample a longer trace
    #[arg(long, value_name = "N", default_value = "5000000", help_heading = "Shaping")]
    sample: NonZeroUsize,
    #[command(flatten)]
    pub format: Format,
    #[command(flatten)]
    html: HtmlArgs,
}

/// Options that `replay` has too.
#[derive(clap::Args)]
#[command(next_help_heading = "Cores")]
pub struct ModelArgs {
    #[command(flatten)]
    profile: ProfileArgs,
    /// How many requests may be committed to a core at once, the running one included
    /// [default: 1, or what the profile's link needs]
    #[arg(long, value_name = "N")]
    depth: Option<NonZeroUsize>,
}

impl StudyArgs {
    pub fn profile(&self) -> anyhow::Result<Profile> {
        let mut profile = self.model.profile.load(&[])?;
        if self.model.depth.is_some() {
            profile.schedule_on_host();
        }
        Ok(profile)
    }

    /// Starts the file of `--html`, unless it is one of the inputs, of which `other` is one more.
    pub fn start_page(&self, other: Option<&PathBuf>) -> anyhow::Result<Option<OutputFile>> {
        let mut inputs = self.input.sources([self.trace.clone()]);
        inputs.extend(self.model.profile.files().chain(other).cloned().map(Source::Path));
        self.html.create(&inputs)
    }
}

pub struct Study<'a> {
    pub profile: &'a Profile,
    pub held: Held,
    pub depth: NonZeroUsize,
    pub origin: Origin,
    source: Source,
    anomalies: Anomalies,
}

/// How much of a trace the replays saw.
#[derive(Serialize)]
pub struct Coverage {
    pub sampled: bool,
    pub trace_requests: u64,
    pub replayed_requests: u64,
}

impl<'a> Study<'a> {
    pub fn read(args: &StudyArgs, profile: &'a Profile) -> anyhow::Result<Self> {
        let (source, progress) = (Source::from(args.trace.clone()), Progress::new());
        let origin = Origin::modelled(&source, &args.input);
        let mut workload = Workload::open(&source, &origin.reading, &origin.shaping, &progress)?;
        let read = || Held::read(&mut workload, args.sample);
        let held = progress_bar::show_while(std::slice::from_ref(&progress), read)?;
        print::warn_of(workload.anomalies());
        ensure!(held.total > 0, "{source}: there are no requests to replay");
        let usual = NonZeroUsize::new(profile.default_depth()).unwrap_or(NonZeroUsize::MIN);
        let depth = args.model.depth.unwrap_or(usual);
        Ok(Self { profile, held, depth, origin, source, anomalies: *workload.anomalies() })
    }

    /// What `replay` would report of `trial`.
    pub fn report(&self, Trial { design, metrics }: Trial) -> Report {
        let outcome = model::outcome(&design.cores, design.policy, design.depth, metrics);
        // The thresholds are not always the balanced ones, so the report does not say that they are.
        let mut origin = self.origin.clone();
        origin.thresholds_given = true;
        Report::new(origin, outcome, self.anomalies)
    }

    pub fn history(&self, design: &Design) -> anyhow::Result<History> {
        let mut history = History::default();
        design.clone().replay(&self.held.requests, &mut history).map_err(|e| self.explain(e))?;
        Ok(history)
    }

    pub fn explain(&self, error: SimulationError) -> anyhow::Error {
        model::with_advice(error, &self.source)
    }

    pub fn coverage(&self) -> Coverage {
        Coverage {
            sampled: self.held.stretch.is_some(),
            trace_requests: self.held.total,
            replayed_requests: self.held.requests.len() as u64,
        }
    }

    /// The mean rate of what is held.
    pub fn offered(&self) -> Option<BitRate> {
        BitRate::of(self.held.sizes.bytes(), self.held.requests.last()?.arrival.seconds())
    }

    /// What a page says at its top about its figures.
    pub fn page_provenance(&self) -> String {
        let sampled = if self.held.stretch.is_some() { ", on a sample of the trace" } else { "" };
        self.provenance() + sampled
    }

    fn provenance(&self) -> String {
        model::provenance(&self.profile.name, &self.profile.cipher)
    }

    /// The first lines of a report.
    pub fn heading(&self) -> Vec<(&'static str, Option<String>)> {
        let Held { requests, sizes, total, stretch } = &self.held;
        let (extent, sample) = match stretch {
            None => (format!(", {}, all replayed", sizes.bytes()), None),
            Some(length) => {
                let (kept, length) = (thousands(requests.len() as u64), thousands(*length as u64));
                let sample = format!("{kept} requests, in evenly spaced stretches of {length}");
                (", too many to hold; --sample holds more".into(), Some(sample))
            }
        };
        vec![
            ("Trace", Some(format!("{}: {} requests{extent}", self.source, thousands(*total)))),
            ("Shaping", describe(&self.origin.shaping)),
            ("Sampled", sample),
            ("Back end", Some(self.provenance())),
        ]
    }
}

/// A list of cores in few characters: `M,L`, or `2 M + 5 L`.
pub fn mix_name(cores: &[String]) -> String {
    match cores.len() {
        count if count <= 3 || cores.iter().all_unique() => cores.join(","),
        _ => cores.iter().dedup_with_count().map(|(n, name)| format!("{n} {name}")).join(" + "),
    }
}
