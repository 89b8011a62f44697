//! `--method paper`

use anyhow::anyhow;
use flexmesh_model::{Goal, PaperChoice, PaperError, Planner, Tolerances};
use serde::Serialize;

use super::report::{Choice, Workings};
use crate::{print::percent, study::Study};

/// The paper gives no values. Its quick AES-GCM cores are far from its most efficient.
const USUAL: Tolerances = Tolerances { latency: 0.1, efficiency: 0.25, throughput: 0.0 };

#[derive(clap::Args)]
#[command(next_help_heading = "Method")]
pub struct ToleranceArgs {
    /// How far above the least expected latency a design may be (paper) [default: 0.1]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    latency_tolerance: Option<f64>,
    /// How far below the best resource efficiency a design may be (paper) [default: 0.25]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    efficiency_tolerance: Option<f64>,
    /// How much of each bin's load may go uncarried (paper) [default: 0]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    throughput_tolerance: Option<f64>,
}

impl ToleranceArgs {
    pub fn any_given(&self) -> bool {
        self.latency_tolerance.or(self.efficiency_tolerance).or(self.throughput_tolerance).is_some()
    }

    pub fn values(&self) -> Tolerances {
        Tolerances {
            latency: self.latency_tolerance.unwrap_or(USUAL.latency),
            efficiency: self.efficiency_tolerance.unwrap_or(USUAL.efficiency),
            throughput: self.throughput_tolerance.unwrap_or(USUAL.throughput),
        }
    }
}

/// How the paper's model came to its choice.
#[derive(Serialize)]
pub struct Analysis {
    tolerances: Tolerances,
    feasible: Vec<String>,
    busiest_bin: f64,
    all_bins: f64,
}

pub fn choose<'a>(
    planner: &Planner<'a>,
    study: &Study,
    goal: &Goal,
    tolerances: Tolerances,
) -> anyhow::Result<Choice<'a>> {
    let PaperChoice { feasible, design, busiest_bin, all_bins } =
        planner.as_paper(tolerances).map_err(|error| match error {
            PaperError::NoLoad => anyhow!("{}: {error}", study.origin.trace),
            PaperError::NoneFeasible => anyhow!("{error}; raise a tolerance"),
            PaperError::TooManyCores(_) => anyhow!("{error}; raise --max-cores"),
        })?;
    let trial = design.replay(&study.held.requests, ()).map_err(|error| study.explain(error))?;
    let is_met = goal.is_met_by(&trial);
    let headroom = is_met.then(|| planner.headroom(&trial)).transpose();
    let has_target = goal.p99.is_some() || goal.max_area.or(goal.max_watts).is_some();
    let failure =
        "the paper's choice does not meet the goal; --method search looks for one that does";
    let feasible = feasible.iter().map(ToString::to_string).collect();
    Ok(Choice {
        front: vec![trial.clone()],
        trial,
        headroom: headroom.map_err(|error| study.explain(error))?.flatten(),
        workings: Workings::Paper(Analysis { tolerances, feasible, busiest_bin, all_bins }),
        failure: (has_target && !is_met).then(|| failure.into()),
    })
}

impl Analysis {
    pub fn lines(&self) -> Vec<(&'static str, Option<String>)> {
        let Tolerances { latency, efficiency, throughput } = self.tolerances;
        let method = format!(
            "the paper's, with tolerances of {latency} in latency, {efficiency} in efficiency and \
             {throughput} in throughput"
        );
        let (busiest, all) = (percent(self.busiest_bin), percent(self.all_bins));
        let bins =
            format!("the busiest takes {busiest} of its choice, and all together take {all}");
        vec![
            ("Method", Some(method)),
            ("Feasible designs", Some(self.feasible.join("  "))),
            ("Bins", Some(bins)),
        ]
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("expected a share from 0 to 1")
}
