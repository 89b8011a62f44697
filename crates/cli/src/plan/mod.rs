//! `flexmesh plan`

mod host;
mod mix;
mod page;
mod paper;
mod report;
mod search;

use std::num::NonZeroUsize;

use anyhow::bail;
use flexmesh_model::{Goal, Planner, Profile};
use flexmesh_types::Picos;

use self::{host::HostArgs, paper::ToleranceArgs, report::Plan};
use crate::{
    study::{Study, StudyArgs},
    usage::wrong_usage,
};

#[derive(clap::Args)]
pub struct Args {
    /// The most that the 99th percentile of in-order latency may be, such as 50us
    /// [default: just carry the load]
    #[arg(long, value_name = "TIME", help_heading = "Goal")]
    p99: Option<Picos>,
    /// The most area, in the profile's unit
    #[arg(long, value_name = "N", value_parser = amount, help_heading = "Goal")]
    max_area: Option<f64>,
    /// The most watts, static ones included
    #[arg(long, value_name = "N", value_parser = amount, help_heading = "Goal")]
    max_watts: Option<f64>,
    /// The most cores
    #[arg(long, value_name = "N", default_value_t = Goal::default().max_cores)]
    #[arg(help_heading = "Goal")]
    max_cores: NonZeroUsize,
    /// How to choose
    #[arg(long, default_value = "search", ignore_case = true, help_heading = "Method")]
    method: Method,
    /// Never reject a design on a long trace's worst bursts alone; slower, but a proof (search)
    #[arg(long, help_heading = "Method")]
    exact: bool,
    #[command(flatten)]
    tolerances: ToleranceArgs,
    #[command(flatten)]
    host: HostArgs,
    #[command(flatten)]
    study: StudyArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
enum Method {
    /// Replay the mixes, cheapest first, that no bound rules out
    Search,
    /// The analytical model of the paper's Appendix C, and then a replay of its choice
    Paper,
}

impl Args {
    fn goal(&self, profile: &Profile) -> anyhow::Result<Goal> {
        if self.max_watts.is_some() && !profile.has_watts() {
            let name = &profile.name;
            return Err(wrong_usage(format!("the profile {name} has no watts; use --max-area")));
        } else if self.method != Method::Paper && self.tolerances.any_given() {
            return Err(wrong_usage("only --method paper has tolerances; add it, or drop them"));
        } else if self.method == Method::Paper && self.exact {
            return Err(wrong_usage("--method paper does not search; drop --exact"));
        } else if profile.is_mix()
            && (self.method == Method::Paper || self.host.cpu_profile.is_some())
        {
            return Err(wrong_usage("--method paper and --cpu-profile take one cipher, not a mix"));
        }
        let &Self { p99, max_area, max_watts, max_cores, .. } = self;
        Ok(Goal { p99, max_area, max_watts, max_cores })
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let profile = args.study.profile()?;
    let goal = args.goal(&profile)?;
    let cpu = args.host.cpu_profile(&profile)?;
    let file = args.study.start_page(args.host.cpu_profile.as_ref())?;
    let study = Study::read(&args.study, &profile)?;
    let planner = || {
        let trace = (&study.held.requests[..], &study.held.sizes);
        let planner = Planner::new(&profile, trace, goal, study.depth).map_err(wrong_usage)?;
        anyhow::Ok(if args.exact { planner.exact() } else { planner })
    };
    let choice = match args.method {
        Method::Search if profile.is_mix() => mix::choose(&study, goal, args.exact)?,
        Method::Search => search::choose(&planner()?, &study, &goal)?,
        Method::Paper => paper::choose(&planner()?, &study, &goal, args.tolerances.values())?,
    };
    let design = choice.trial.design.clone();
    let host = cpu.map(|cpu| args.host.weigh(&cpu, &study, &goal)).transpose()?;
    let plan = Plan::new(args, &study, goal, choice, host);
    if let Some(file) = file {
        page::page(&plan, &study, &study.history(&design)?).write(&plan, file)?;
    }
    let printed = args.study.format.print(&plan);
    if let Some(failure) = &plan.failure {
        bail!("{failure}");
    }
    printed
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let amount = text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0);
    amount.ok_or("expected a number above 0")
}
