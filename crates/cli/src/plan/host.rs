//! `--cpu-profile`: whether the card saves the host any CPU time.

use std::{num::NonZeroUsize, path::PathBuf};

use flexmesh_model::{Curve, Goal, Offload, Planner, Profile};
use flexmesh_types::{Bytes, Picos, four_digits};
use serde::Serialize;

use crate::{
    print::percent, profile_args::is_same_cipher, replay::InNanos, study::Study, usage::wrong_usage,
};

const ASSUMED_COST: Picos = Picos(100_000);
const MOST_CPU_CORES: NonZeroUsize = NonZeroUsize::new(256).unwrap();

#[derive(clap::Args)]
#[command(next_help_heading = "Host")]
pub struct HostArgs {
    /// Weigh the card against the CPU in this file, from `flexmesh profile --backend cpu`
    #[arg(long, value_name = "FILE")]
    pub cpu_profile: Option<PathBuf>,
    /// The host's CPU time to hand one request to the card and take it back
    /// [default: the profile's host_ns, or else 100ns]
    #[arg(long, value_name = "TIME", requires = "cpu_profile")]
    host_cost: Option<Picos>,
}

/// Loads are in CPU cores kept busy, and absent if the trace has no rate.
#[derive(Serialize)]
pub struct Host {
    profile: String,
    /// The fewest that meet the same p99 and carry the load.
    cores: Option<usize>,
    software_load: Option<f64>,
    offload_load: Option<f64>,
    /// With only the requests from the break-even size on offloaded.
    selective_load: Option<f64>,
    /// The host's time with the card over its time without.
    offload_ratio: f64,
    offload_pays: bool,
    break_even_bytes: Option<Bytes>,
    share_past_break_even: f64,
    /// Absent if it comes from the card's profile.
    host_cost_ns: Option<InNanos<Picos>>,
    host_cost_is_assumed: bool,
}

impl HostArgs {
    /// The CPU's profile, cut to its first kind.
    pub fn cpu_profile(&self, card: &Profile) -> anyhow::Result<Option<Profile>> {
        let Some(path) = &self.cpu_profile else { return Ok(None) };
        let mut cpu = Profile::read(path)?;
        if !is_same_cipher(&cpu.cipher, &card.cipher) {
            let (name, theirs, ours) = (&cpu.name, &cpu.cipher, &card.cipher);
            return Err(wrong_usage(format!(
                "{name} describes {theirs}, but the cores run {ours}"
            )));
        }
        cpu.kinds.truncate(1);
        Ok(Some(cpu))
    }

    pub fn weigh(&self, cpu: &Profile, study: &Study, goal: &Goal) -> anyhow::Result<Host> {
        let (requests, sizes) = (&study.held.requests[..], &study.held.sizes);
        let goal = Goal { p99: goal.p99, max_cores: MOST_CPU_CORES, ..Goal::default() };
        let planner = Planner::new(cpu, (requests, sizes), goal, NonZeroUsize::MIN)?;
        let best = planner.search().map_err(|error| study.explain(error))?.best;

        let profiled = study.profile.link.as_ref().and_then(|link| link.host_time.clone());
        let flat = self.host_cost.or(profiled.is_none().then_some(ASSUMED_COST));
        let cost = flat.map(Curve::flat).or(profiled).expect("there is one or the other");
        let offload = Offload::weigh(&cpu.kinds[0], &cost, sizes);
        let span = requests.last().map(|last| last.arrival.seconds()).filter(|&span| span > 0.0);
        let load = |seconds: f64| Some(seconds / span?);
        Ok(Host {
            profile: cpu.name.clone(),
            cores: best.map(|best| best.design.cores.iter().count()),
            software_load: load(offload.software_seconds),
            offload_load: load(offload.offload_seconds),
            selective_load: load(offload.selective_seconds),
            offload_ratio: offload.offload_seconds / offload.software_seconds.max(1e-12),
            offload_pays: offload.offload_seconds < offload.software_seconds,
            break_even_bytes: offload.break_even,
            share_past_break_even: offload.requests_past as f64 / sizes.requests() as f64,
            host_cost_ns: flat.map(InNanos),
            host_cost_is_assumed: flat.is_some() && self.host_cost.is_none(),
        })
    }
}

impl Host {
    pub fn lines(&self) -> Vec<(&'static str, Option<String>)> {
        let busy = |load: Option<f64>| {
            load.map_or(String::new(), |load| format!(", keeping {} busy", four_digits(load)))
        };
        let cores = match self.cores {
            Some(1) => "1 CPU core meets the same goal".into(),
            Some(cores) => format!("{cores} CPU cores meet the same goal"),
            None => format!("even {MOST_CPU_CORES} CPU cores miss the goal"),
        };
        let cost = match &self.host_cost_ns {
            Some(cost) if self.host_cost_is_assumed => {
                format!(
                    "{} a request: ASSUMED, as the profile has no host_ns; set --host-cost",
                    cost.0
                )
            }
            Some(cost) => format!("{} a request, from --host-cost", cost.0),
            None => "from the profile's host_ns".into(),
        };
        let share = percent(self.share_past_break_even);
        let break_even = match self.break_even_bytes {
            Some(Bytes(0)) => "the card saves host CPU time at every size".into(),
            Some(size) => {
                format!("the card saves host CPU time from {size}: {share} of the requests")
            }
            None => "none: the card saves no host CPU time on large requests".into(),
        };
        let verdict = if self.offload_pays { "pays" } else { "DOES NOT PAY" };
        let offload = format!(
            "{verdict}: it takes {} of the host CPU time that software does",
            percent(self.offload_ratio)
        );
        let is_mixed = self.share_past_break_even > 0.0 && self.share_past_break_even < 1.0;
        let selective = (self.selective_load.zip(self.software_load).filter(|_| is_mixed)).map(
            |(with, without)| {
                format!(
                    "{} if only the requests from that size on are offloaded",
                    percent(with / without)
                )
            },
        );
        vec![
            (
                "Without a card",
                Some(format!("{cores}{} ({})", busy(self.software_load), self.profile)),
            ),
            ("Host cost", Some(cost)),
            ("Break-even", Some(break_even)),
            ("Offload", Some(offload)),
            ("", selective),
        ]
    }
}
