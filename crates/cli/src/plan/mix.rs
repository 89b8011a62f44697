//! `--method search` for a mix of ciphers.

use anyhow::anyhow;
use flexmesh_model::{Goal, MixError, MixPlan, Obstacle};

use super::{
    report::{Choice, Workings},
    search,
};
use crate::{study::Study, usage::wrong_usage};

pub fn choose<'a>(study: &Study<'a>, goal: Goal, is_exact: bool) -> anyhow::Result<Choice<'a>> {
    let trace = (&study.held.requests[..], &study.held.sizes);
    let plan = MixPlan::new(study.profile, trace, goal, study.depth, is_exact);
    let MixPlan { search, front, headroom, obstacle } = plan.map_err(|error| match error {
        MixError::Simulation(error) => study.explain(error),
        MixError::NoFlow(_) => anyhow!("{}: {error}; --users makes more", study.origin.trace),
        MixError::TooFewCores | MixError::Mixes(_) => wrong_usage(error),
    })?;
    let trial = front[0].clone();
    let failure = obstacle.map(|(class, obstacle)| match (class, obstacle) {
        (Some(class), _) => {
            let cause = search::cause(obstacle, "the cores that are left to it", "its load");
            format!("nothing meets the goal for {}: {cause}", study.profile.ciphers()[class])
        }
        (None, Obstacle::Limits) => {
            let cores = search::described(&trial.design.cores);
            format!("nothing meets the goal within the limits; {cores}")
        }
        (None, _) => {
            let cause = search::cause(obstacle, "any cores", "the load");
            format!("each cipher meets the goal alone, but not together: {cause}")
        }
    });
    Ok(Choice { trial, front, headroom, workings: Workings::Search((&search).into()), failure })
}
