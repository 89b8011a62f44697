//! `flexmesh compare`

mod page;
mod report;
mod sweep;

use std::borrow::Cow;

use anyhow::anyhow;
use flexmesh_model::{CoreSet, Design, Profile};
use flexmesh_scheduler::{Policy, PolicyName};
use flexmesh_types::BitRate;
use itertools::Itertools;
use rayon::prelude::*;

use self::{
    report::{Comparison, Measure, Row},
    sweep::Sweep,
};
use crate::{
    study::{Study, StudyArgs},
    usage::{one_of, wrong_usage},
};

/// A profile with more kinds has too many pairs to try them all.
const MOST_KINDS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    /// A set of cores to compare, such as S,S,L; repeat it for more [default: every pair]
    #[arg(long, value_name = "NAME,...", help_heading = "Comparing")]
    cores: Vec<String>,
    /// Compare only these policies
    #[arg(long, value_name = "POLICY,...", value_delimiter = ',', help_heading = "Comparing")]
    #[arg(value_parser = one_of::<PolicyName>(), ignore_case = true)]
    policy: Vec<PolicyName>,
    /// What to rank by
    #[arg(long, value_name = "MEASURE", default_value = "p99", help_heading = "Comparing")]
    rank_by: Measure,
    #[command(flatten)]
    sweep: Sweep,
    #[command(flatten)]
    study: StudyArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let profile = args.study.profile()?;
    if profile.is_mix() {
        return Err(wrong_usage("compare takes one cipher; plan and replay take a mix"));
    }
    let sets = core_sets(args, &profile)?;
    if args.rank_by == Measure::Power && !profile.has_watts() {
        return Err(wrong_usage(format!("the profile {} has no watts to rank by", profile.name)));
    }
    let file = args.study.start_page(None)?;
    let study = Study::read(&args.study, &profile)?;
    let designs = designs(args, &study, &sets)?;
    let mut rows = Vec::new();
    for rate in args.sweep.rates() {
        rows.extend(rank_at(rate, args, &study, &designs)?);
    }
    let comparison = Comparison::new(&study, args.rank_by, rows);
    if let Some(file) = file {
        page::page(&comparison, &study, &args.sweep)?.write(&comparison, file)?;
    }
    let printed = args.study.format.print(&comparison);
    comparison.advise();
    printed
}

fn core_sets<'a>(args: &Args, profile: &'a Profile) -> anyhow::Result<Vec<CoreSet<'a>>> {
    let lists = match args.cores.is_empty() {
        true if profile.kinds.len() > MOST_KINDS => {
            return Err(wrong_usage(format!("with over {MOST_KINDS} kinds, choose some --cores")));
        }
        true => (profile.kinds.iter().map(|kind| kind.name.as_str()))
            .combinations_with_replacement(2)
            .collect_vec(),
        false => args.cores.iter().map(|list| list.split(',').collect()).collect(),
    };
    let sets: Vec<_> = lists
        .iter()
        .map(|names| CoreSet::new(profile, names))
        .try_collect()
        .map_err(wrong_usage)?;
    Ok(sets.into_iter().unique_by(CoreSet::to_string).collect())
}

/// The baseline, and then all the others.
fn designs<'a>(
    args: &Args,
    study: &Study<'a>,
    sets: &[CoreSet<'a>],
) -> anyhow::Result<Vec<Design<'a>>> {
    let depth = study.depth.get();
    let cores = CoreSet::new(study.profile, &[&study.profile.kinds[0].name; 2])?;
    let is_baseline =
        |design: &Design| design.cores == cores && matches!(design.policy, Policy::RoundRobin);
    let chosen = (sets.iter().flat_map(|set| Design::each_policy(set, depth, &study.held.sizes)))
        .filter(|design| args.policy.is_empty() || is_among(design, &args.policy))
        .flat_map(|design| args.sweep.vary(design))
        .collect_vec();
    if chosen.is_empty() {
        return Err(wrong_usage(format!("nothing to compare: {}", args.sweep.needs())));
    }
    let baseline = Design { cores: cores.clone(), policy: Policy::RoundRobin, depth };
    Ok([baseline].into_iter().chain(chosen.into_iter().filter(|d| !is_baseline(d))).collect())
}

/// On cores of one kind, `fifo` stands for the policies that come to the same.
fn is_among(design: &Design, wanted: &[PolicyName]) -> bool {
    use PolicyName::{Fifo, Match, RoundRobin, SizeSplit, Steal};
    let is_same = |&name: &PolicyName| match name {
        SizeSplit | Steal | Match => design.cores.kind_count() == 1,
        RoundRobin => design.cores.iter().count() == 1,
        _ => false,
    };
    let name = design.policy.name();
    wanted.contains(&name) || (name == Fifo && wanted.iter().any(is_same))
}

fn rank_at<'a>(
    rate: Option<BitRate>,
    args: &Args,
    study: &Study<'a>,
    designs: &[Design<'a>],
) -> anyhow::Result<Vec<Row<'a>>> {
    let requests: Cow<[_]> = match rate {
        Some(rate) => study
            .held
            .at_rate(rate)
            .map_err(|fault| anyhow!("{}: {fault}", study.origin.trace))?
            .into(),
        None => (&study.held.requests).into(),
    };
    let replay = |design: &Design<'a>| {
        let trial = design.clone().replay(&requests, ()).map_err(|error| study.explain(error))?;
        let mut report = study.report(trial);
        report.setup.shaping.rate = rate.or(report.setup.shaping.rate);
        Ok((design.clone(), report))
    };
    let runs = designs.par_iter().with_max_len(1).map(replay).collect::<anyhow::Result<_>>()?;
    Ok(Row::ranked(runs, args.rank_by))
}
