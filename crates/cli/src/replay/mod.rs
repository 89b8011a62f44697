//! `flexmesh replay`

mod log;
mod policy_args;
mod profile_args;
mod report;
mod table;

use std::{num::NonZeroUsize, path::PathBuf, thread};

use anyhow::{anyhow, ensure};
use flexmesh_model::{CoreSet, Recorder, SimulationError, Simulator, SinkThread};
use flexmesh_trace::{Progress, Source, Workload};

use self::{
    log::Log,
    policy_args::PolicyArgs,
    profile_args::ProfileArgs,
    report::{Report, Setup},
};
use crate::{
    output_file::OutputFile,
    print::{self, Format},
    progress_bar,
    trace_args::TraceArgs,
    usage::wrong_usage,
};

#[derive(clap::Args)]
pub struct Args {
    /// A capture, a table or a saved distribution, compressed or not; - for standard input
    trace: PathBuf,
    /// What runs the requests
    #[arg(long, default_value = "model", ignore_case = true, help_heading = "Cores")]
    backend: Backend,
    #[command(flatten)]
    profile: ProfileArgs,
    /// The cores, smallest kind first [default: the profile's two largest, such as M,L]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Cores")]
    cores: Vec<String>,
    #[command(flatten)]
    policy: PolicyArgs,
    /// How many requests may be committed to a core at once, the running one included
    #[arg(long, value_name = "N", default_value = "1", help_heading = "Scheduling")]
    depth: NonZeroUsize,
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
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let progress = Progress::new();
    let report =
        progress_bar::show_while(std::slice::from_ref(&progress), || replay(args, &progress))?;
    args.format.print(&report)?;
    print::warn_of(&report.anomalies);
    if let Some(advice) = table::load_advice(&report) {
        print::remark("note", advice);
    }
    Ok(())
}

fn replay(args: &Args, progress: &Progress) -> anyhow::Result<Report> {
    args.policy.refuse_unused()?;
    let profile = args.profile.load()?;
    let cores = match &args.cores[..] {
        [] => CoreSet::largest_pair(&profile),
        names => CoreSet::new(&profile, names).map_err(wrong_usage)?,
    };
    let source = Source::from(args.trace.clone());
    let (reading, shaping) = (args.input.read_options(), args.input.shaping());
    let mut workload = Workload::open(&source, &reading, &shaping, progress)?;
    let inputs = [Some(source.clone()), args.profile.file().map(|file| Source::Path(file.into()))];
    let start_log = |path| Log::new(OutputFile::create(path, inputs.iter().flatten())?);
    let mut log = args.log.as_deref().map(start_log).transpose()?;

    let policy = args.policy.build(|| match cores.kind_count() {
        1 => Ok(Vec::new()),
        _ => Ok(cores.balanced_thresholds(&workload.survey()?.sizes)),
    })?;
    let recorder = Recorder::new(cores.iter().count(), log.as_mut());
    let metrics = thread::scope(|scope| {
        let sink = SinkThread::spawn(scope, recorder);
        let mut simulator = Simulator::with_sink(&cores, policy.clone(), args.depth.get(), sink)
            .map_err(wrong_usage)?;
        let advise = |error| with_advice(error, &source);
        while let Some(requests) = workload.next_batch()? {
            simulator.feed(requests).map_err(advise)?;
        }
        simulator.finish().map_err(advise)
    })?;
    let anomalies = *workload.anomalies();
    if metrics.requests == 0 {
        print::warn_of(&anomalies);
    }
    ensure!(metrics.requests > 0, "{source}: there are no requests to replay");
    log.map(Log::commit).transpose()?;

    let setup = Setup::new(args, source.to_string(), &profile, &cores, &policy);
    Ok(Report::new(setup, &cores, &metrics, anomalies))
}

fn with_advice(error: SimulationError, source: &Source) -> anyhow::Error {
    let advice = match error {
        SimulationError::ClockOverflow => {
            "; compress time with --rate, or take a part with --limit"
        }
        SimulationError::Backlog(_) => "; lower --rate, add --cores, or take a part with --limit",
        SimulationError::Unordered(_) => "",
    };
    anyhow!("{source}: {error}{advice}")
}
