//! `--method search`

use flexmesh_model::{CoreSet, Goal, Obstacle, Planner, SimulationError, Trial};

use super::report::{Choice, Workings};
use crate::{
    print::{area, watts},
    study::Study,
};

pub fn choose<'a>(planner: &Planner<'a>, study: &Study, goal: &Goal) -> anyhow::Result<Choice<'a>> {
    search(planner, study, goal).map_err(|error| study.explain(error))
}

fn search<'a>(
    planner: &Planner<'a>,
    study: &Study,
    goal: &Goal,
) -> Result<Choice<'a>, SimulationError> {
    let search = planner.search()?;
    let (workings, best) = (Workings::Search((&search).into()), search.best);
    let (front, headroom) = rayon::join(
        || planner.front(best.as_ref()),
        || best.as_ref().map(|it| planner.headroom(it)),
    );
    let (front, headroom) = (front?, headroom.transpose()?.flatten());
    let failure = match best {
        Some(_) => None,
        None => Some(why_not(planner.obstacle(&front), study, goal, planner.search_past_limits()?)),
    };
    let trial = best.unwrap_or_else(|| front.quickest().clone());
    Ok(Choice { trial, front: front.trials, headroom, workings, failure })
}

fn why_not(obstacle: Obstacle, study: &Study, goal: &Goal, past_limits: Option<Trial>) -> String {
    let is_limited = goal.max_area.is_some() || goal.max_watts.is_some();
    let cores = match is_limited {
        true => "the cores within the limits".into(),
        false => format!("{} cores", goal.max_cores),
    };
    let load = study.offered().map_or("the load".into(), |rate| rate.to_string());
    let remedy = |trial: Trial| format!("; {}", described(&trial.design.cores));
    let remedy = past_limits.map_or(String::new(), remedy);
    format!("nothing meets the goal: {}{remedy}", cause(obstacle, &cores, &load))
}

pub fn cause(obstacle: Obstacle, cores: &str, load: &str) -> String {
    match obstacle {
        Obstacle::Limits => "not even one core is within the limits".into(),
        Obstacle::LinkCapacity => format!("the link cannot carry {load}, whatever the cores"),
        Obstacle::CoreCapacity => format!("{cores} cannot carry {load}"),
        Obstacle::Service(least) => format!("the p99 would be {least} even if no request waited"),
        Obstacle::LinkBursts => {
            "the link cannot take the bursts in time, whatever the cores".into()
        }
        Obstacle::CoreBursts => format!("requests queue for too long in the bursts, on {cores}"),
    }
}

pub fn described(cores: &CoreSet) -> String {
    let power = cores.watts().map_or(String::new(), |power| format!(" and {}", watts(power)));
    format!("{cores} would do, with {}{power}", area(cores.area(), &cores.profile().area_unit))
}
