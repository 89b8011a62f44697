//! `flexmesh replay`

mod cpu;
mod log;
mod model;
mod policy_args;
mod report;
mod table;

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::ensure;
use flexmesh_trace::{Progress, Source, Workload};

use self::{
    log::Log,
    policy_args::PolicyArgs,
    report::{Origin, Outcome, Report},
};
use crate::{
    output_file::OutputFile,
    print::{self, Format},
    progress_bar,
    trace_args::TraceArgs,
};

#[derive(clap::Args)]
pub struct Args {
    /// A capture, a table or a saved distribution, compressed or not; - for standard input
    trace: PathBuf,
    /// What runs the requests
    #[arg(long, default_value = "model", ignore_case = true, help_heading = "Cores")]
    backend: Backend,
    /// The cipher, such as aes-gcm [default: the profile file's, or rocca-s]
    #[arg(long, help_heading = "Cores")]
    cipher: Option<String>,
    /// The model's service times, areas and watts: a name, or a TOML file [default: paper]
    #[arg(long, value_name = "NAME|FILE", help_heading = "Cores")]
    profile: Option<PathBuf>,
    /// The cores, smallest kind first, such as S,S,L or cpu,cpu [default: the profile's two
    /// largest; on cpu, the sender and a worker for each other CPU, up to 4]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Cores")]
    cores: Vec<String>,
    #[command(flatten)]
    policy: PolicyArgs,
    /// How many requests may be committed to a core at once, the running one included
    /// [default: in the model 1, or what the profile's link needs; 128 on cpu]
    #[arg(long, value_name = "N", help_heading = "Scheduling")]
    depth: Option<NonZeroUsize>,
    #[command(flatten)]
    input: TraceArgs,
    #[command(flatten)]
    format: Format,
    /// Write each request's core and times to a CSV file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    log: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Backend {
    /// A profile of service times, in virtual time
    Model,
    /// Real ciphers on worker threads, by the wall clock
    Cpu,
}

impl Args {
    fn source(&self) -> Source {
        self.trace.clone().into()
    }

    fn origin(&self) -> Origin {
        Origin {
            backend: self.backend,
            thresholds_given: self.policy.threshold.is_some(),
            ..Origin::modelled(&self.source(), &self.input)
        }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let progress = Progress::new();
    let report =
        progress_bar::show_while(std::slice::from_ref(&progress), || replay(args, &progress))?;
    let printed = args.format.print(&report);
    print::warn_of(&report.anomalies);
    if let Some(advice) = table::load_advice(&report) {
        print::remark("note", advice);
    }
    ensure!(report.failed == 0, "{} requests failed or gave a wrong result", report.failed);
    printed
}

fn replay(args: &Args, progress: &Progress) -> anyhow::Result<Report> {
    args.policy.refuse_unused()?;
    let source = args.source();
    let mut workload =
        Workload::open(&source, &args.input.read_options(), &args.input.shaping(), progress)?;
    let inputs =
        [Some(source.clone()), model::profile_file(args).map(|file| Source::Path(file.into()))];
    let start_log = |path| Log::new(OutputFile::create(path, inputs.iter().flatten())?);
    let mut log = args.log.as_deref().map(start_log).transpose()?;

    let outcome: Outcome = match args.backend {
        Backend::Model => model::replay(args, &mut workload, log.as_mut())?,
        Backend::Cpu => cpu::replay(args, &mut workload, log.as_mut())?.into(),
    };
    let requests = outcome.run.metrics.requests;
    if requests == 0 {
        print::warn_of(workload.anomalies());
    }
    ensure!(requests > 0, "{source}: there are no requests to replay");
    log.map(Log::commit).transpose()?;
    Ok(Report::new(args.origin(), outcome, *workload.anomalies()))
}
