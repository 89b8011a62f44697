//! `flexmesh replay`

mod adaptive;
mod groups;
mod log;
pub mod model;
mod page;
mod policy_args;
mod real;
mod report;
mod table;

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::ensure;
use flexmesh::Scheduling;
use flexmesh_trace::{Progress, Source, Workload};

pub use self::report::{InNanos, Origin, Report, in_gbps};
use self::{
    adaptive::AdaptiveArgs, groups::TenantArgs, log::Log, policy_args::PolicyArgs, report::Outcome,
};
use crate::{
    backend_args::{CardArgs, RealBackend},
    html::HtmlArgs,
    output_file::OutputFile,
    print::{self, Format},
    profile_args::ProfileArgs,
    progress_bar,
    trace_args::TraceArgs,
    usage::{one_of, wrong_usage},
};

#[derive(clap::Args)]
pub struct Args {
    /// A capture, a table or a saved distribution, compressed or not; - for standard input
    trace: PathBuf,
    /// What runs the requests
    #[arg(long, default_value = "model", ignore_case = true, help_heading = "Cores")]
    backend: Backend,
    #[command(flatten)]
    model: ProfileArgs,
    /// The cores, smallest kind first, such as S,S,L, cpu,cpu or nea1:S,nea2:L [default: the profile's two
    /// largest; on cpu, the sender and a worker for each other CPU, up to 4; on rtl the two largest; on vfio all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Cores")]
    cores: Vec<String>,
    #[command(flatten)]
    policy: PolicyArgs,
    /// How many requests may be committed to a core at once, the running one included
    /// [default: in the model 1, or what the profile's link needs; 128 on cpu; 32 on a card]
    #[arg(long, value_name = "N", help_heading = "Scheduling")]
    depth: Option<NonZeroUsize>,
    #[command(flatten)]
    card: CardArgs,
    /// Where the policy runs [default: card, unless it has no scheduler or there is a cpu core, a mix or a --depth]
    #[arg(long, value_parser = one_of::<Scheduling>(), ignore_case = true, help_heading = "Card")]
    schedule: Option<Scheduling>,
    /// With --cores cpu,M,L: requests below this size stay on the CPU [default: measured]
    #[arg(long, value_name = "BYTES", help_heading = "Card")]
    crossover: Option<flexmesh::Bytes>,
    #[command(flatten)]
    adaptive: AdaptiveArgs,
    #[command(flatten)]
    tenants: TenantArgs,
    #[command(flatten)]
    input: TraceArgs,
    #[command(flatten)]
    format: Format,
    /// Write each request's core and times to a CSV file
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    log: Option<PathBuf>,
    #[command(flatten)]
    html: HtmlArgs,
}

#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Backend {
    /// A profile of service times, in virtual time
    Model,
    /// Real ciphers on worker threads, by the wall clock
    Cpu,
    /// The card's own Verilog under Verilator, through the driver, in the card's cycles
    Rtl,
    /// A card on PCIe, or one that `flexmesh emulate` serves, by the wall clock
    Vfio,
}

impl Backend {
    fn real(self) -> Option<RealBackend> {
        match self {
            Self::Model => None,
            Self::Cpu => Some(RealBackend::Cpu),
            Self::Rtl => Some(RealBackend::Rtl),
            Self::Vfio => Some(RealBackend::Vfio),
        }
    }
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
    let idle = report.ciphers.iter().chain(&report.tenants).filter(|it| it.requests == 0).count();
    if idle > 0 {
        let note = format!("{idle} of the ciphers or tenants got no flow; --users makes more");
        print::remark("note", note);
    }
    ensure!(report.failed == 0, "{} requests failed or gave a wrong result", report.failed);
    printed
}

fn replay(args: &Args, progress: &Progress) -> anyhow::Result<Report> {
    args.policy.refuse_unused()?;
    args.card.refuse_unused(args.backend.real())?;
    if args.crossover.is_some() && args.backend.real() != Some(RealBackend::Vfio) {
        return Err(wrong_usage("--crossover needs --backend vfio"));
    }
    if args.schedule.is_some() && matches!(args.backend, Backend::Cpu) {
        return Err(wrong_usage("the cpu back end has no card; drop --schedule"));
    } else if args.schedule == Some(Scheduling::Card) && args.depth.is_some() {
        return Err(wrong_usage("the card's scheduler does not use --depth; drop it"));
    } else if args.log.is_some() && args.log == args.html.path {
        return Err(wrong_usage("--log and --html name the same file"));
    }
    let source = args.source();
    let mut workload =
        Workload::open(&source, &args.input.read_options(), &args.input.shaping(), progress)?;
    let mut inputs = args.input.sources([args.trace.clone()]);
    inputs.extend(args.model.files().cloned().map(Source::Path));
    let html = args.html.create(&inputs)?;
    let rows = args.log.as_deref().map(|path| OutputFile::create(path, &inputs)).transpose()?;
    let mut log = Log::new(rows, html.is_some())?;

    let outcome: Outcome = match args.backend.real() {
        None => model::replay(args, &mut workload, log.as_mut())?,
        Some(backend) => real::replay(args, backend, &mut workload, log.as_mut())?,
    };
    let requests = outcome.run.metrics.requests;
    if requests == 0 {
        print::warn_of(workload.anomalies());
    }
    ensure!(requests > 0, "{source}: there are no requests to replay");
    let history = log.map(Log::commit).transpose()?.flatten();
    let report = Report::new(args.origin(), outcome, *workload.anomalies());
    if let Some((file, history)) = html.zip(history) {
        report.page(&history).write(&report, file)?;
    }
    Ok(report)
}
