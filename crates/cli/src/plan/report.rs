//! What a plan reports. The field names are those of the JSON.

use std::{fmt, path::Path};

use flexmesh_model::{Design, Goal, Search, Trial};
use flexmesh_types::{BitRate, Picos, four_digits};
use itertools::Itertools;
use serde::Serialize;

use super::{Args, Method, host::Host, paper::Analysis};
use crate::{
    command_line::{self, option, options_given},
    print::{self, change, columns, fields, thousands},
    replay::{InNanos, Report, in_gbps},
    study::{Coverage, ModelArgs, Study, mix_name},
    trace_args::TraceArgs,
};

/// What a method comes to.
pub struct Choice<'a> {
    /// The answer, or what comes closest.
    pub trial: Trial<'a>,
    pub front: Vec<Trial<'a>>,
    pub headroom: Option<BitRate>,
    pub workings: Workings,
    pub failure: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Workings {
    Search(Effort),
    Paper(Analysis),
}

#[derive(Serialize)]
pub struct Effort {
    pub mixes: usize,
    pub ruled_out: usize,
    pub screened: usize,
    pub replayed: usize,
}

impl From<&Search<'_>> for Effort {
    fn from(&Search { mixes, ruled_out, screened, replayed, .. }: &Search) -> Self {
        Self { mixes, ruled_out, screened, replayed }
    }
}

#[derive(Serialize)]
pub struct Plan {
    #[serde(skip)]
    heading: Vec<(&'static str, Option<String>)>,
    #[serde(flatten)]
    coverage: Coverage,
    method: Method,
    pub goal: Limits,
    #[serde(flatten)]
    workings: Workings,
    pub meets_goal: bool,
    carries_load: bool,
    #[serde(rename = "reason", skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    pub best: Report,
    /// The highest offered load at which `best` still meets the goal.
    #[serde(rename = "headroom_gbps", serialize_with = "in_gbps")]
    pub headroom: Option<BitRate>,
    command: String,
    pub pareto: Vec<Report>,
    #[serde(rename = "cpu", skip_serializing_if = "Option::is_none")]
    host: Option<Host>,
}

#[derive(Serialize)]
pub struct Limits {
    pub p99_ns: Option<InNanos<Picos>>,
    max_area: Option<f64>,
    max_watts: Option<f64>,
    max_cores: usize,
}

impl Plan {
    pub fn new(args: &Args, study: &Study, goal: Goal, choice: Choice, host: Option<Host>) -> Self {
        let Choice { trial, front, headroom, workings, failure } = choice;
        let Goal { p99, max_area, max_watts, max_cores } = goal;
        Self {
            heading: study.heading(),
            coverage: study.coverage(),
            method: args.method,
            goal: Limits {
                p99_ns: p99.map(InNanos),
                max_area,
                max_watts,
                max_cores: max_cores.get(),
            },
            workings,
            meets_goal: goal.is_met_by(&trial),
            carries_load: trial.carries_load(),
            failure,
            command: replay_command(&args.study.trace, &trial.design),
            best: study.report(trial),
            headroom,
            pareto: front.into_iter().map(|trial| study.report(trial)).collect(),
            host,
        }
    }

    /// What to call `best`.
    pub fn verdict(&self) -> &'static str {
        match self.method {
            Method::Paper => "The paper's choice",
            Method::Search if self.meets_goal => "Build",
            Method::Search => "Closest",
        }
    }

    pub fn is_best(&self, run: &Report) -> bool {
        run.setup.cores == self.best.setup.cores && run.setup.policy == self.best.setup.policy
    }

    pub fn goal_line(&self) -> String {
        let Limits { p99_ns, max_area, max_watts, max_cores } = &self.goal;
        let load = self.best.offered.map_or("the load".into(), |rate| rate.to_string());
        let each = if self.best.ciphers.is_empty() { "" } else { " for each cipher" };
        let p99 = p99_ns.as_ref().map(|p99| format!(" with an in-order p99 of {}{each}", p99.0));
        let limits = [
            Some(format!("{max_cores} cores")),
            max_area.map(|area| print::area(area, &self.best.setup.area_unit)),
            max_watts.map(print::watts),
        ];
        let cost = if self.best.watts.is_some() { "power" } else { "area" };
        let (p99, limits) = (p99.unwrap_or_default(), limits.into_iter().flatten().join(", "));
        format!("the least {cost} that carries {load}{p99}, within {limits}")
    }

    fn method_lines(&self) -> Vec<(&'static str, Option<String>)> {
        match &self.workings {
            Workings::Paper(analysis) => analysis.lines(),
            &Workings::Search(Effort { mixes, ruled_out, screened, replayed }) => {
                let fates = [
                    (ruled_out, "ruled out by bounds"),
                    (screened, "failed in the worst bursts"),
                    (replayed, "replayed"),
                    (mixes - ruled_out - screened - replayed, "dearer"),
                ];
                let fates = (fates.into_iter().filter(|&(count, _)| count > 0))
                    .map(|(count, fate)| format!(", {} {fate}", thousands(count as u64)));
                vec![(
                    "Search",
                    Some(format!("{} mixes{}", thousands(mixes as u64), fates.format(""))),
                )]
            }
        }
    }

    fn choice_lines(&self) -> String {
        let (best, goal) = (&self.best, &self.goal);
        let of_limit = |value: Option<f64>, limit: Option<f64>| {
            let share = value.zip(limit).filter(|&(_, limit)| limit > 0.0).map(|(a, b)| a / b);
            share.map_or(String::new(), |share| match share {
                2.0.. => format!(", {} times the limit", four_digits(share)),
                _ => format!(", {} of the limit", print::percent(share)),
            })
        };
        let p99 = best.worst_p99;
        let target = goal.p99_ns.as_ref().map(|target| target.0.seconds());
        let carried =
            if self.carries_load { "carries the load" } else { "DOES NOT CARRY THE LOAD" };
        let capacity =
            best.capacity.map_or(String::new(), |rate| format!("; the capacity is {rate}"));
        let headroom = (self.headroom.zip(best.offered)).map(|(most, offered)| {
            format!("meets the goal up to {most}, {} on this load", change(most.0 / offered.0))
        });
        fields([
            (self.verdict(), Some(best.setup.cores.join(","))),
            ("Policy", Some(best.setup.policy_line())),
            ("Power", best.watts_text().map(|watts| watts + &of_limit(best.watts, goal.max_watts))),
            ("Area", Some(best.area_text() + &of_limit(Some(best.area), goal.max_area))),
            ("In-order p99", Some(format!("{p99}{}", of_limit(Some(p99.seconds()), target)))),
            ("Throughput", Some(format!("{}: {carried}{capacity}", best.throughput))),
            ("Link", best.link_line()),
            ("Headroom", headroom),
            ("Reproduce", Some(self.command.clone())),
        ])
    }

    fn front_table(&self) -> String {
        let rows = self.pareto.iter().map(|run| {
            let mark = if self.is_best(run) { '>' } else { ' ' };
            [
                format!("{mark} {}", mix_name(&run.setup.cores)),
                run.setup.policy.clone(),
                run.watts_text().unwrap_or("-".into()),
                run.area_text(),
                run.worst_p99.to_string(),
                run.capacity.map_or("-".into(), |rate| rate.to_string()),
            ]
        });
        let header = ["Pareto front", "policy", "power", "area", "in-order p99", "capacity"];
        columns([header.map(String::from)].into_iter().chain(rows))
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let goal = [("Goal", Some(self.goal_line()))];
        let blocks = [
            Some(fields(self.heading.iter().cloned().chain(goal).chain(self.method_lines()))),
            Some(self.choice_lines()),
            self.best.cipher_table(),
            (self.pareto.len() > 1).then(|| self.front_table()),
            self.host.as_ref().map(|host| fields(host.lines())),
        ];
        f.write_str(&blocks.into_iter().flatten().join("\n\n"))
    }
}

fn replay_command(trace: &Path, Design { cores, policy, .. }: &Design) -> String {
    let trace = trace.to_string_lossy();
    let looks_like_option = trace.starts_with('-') && trace != "-";
    let trace = format!("{}{trace}", if looks_like_option { "./" } else { "" });
    let thresholds = policy.thresholds().unwrap_or_default().iter().map(|size| size.0).join(",");
    let words = [
        vec!["replay".into(), trace],
        options_given::<TraceArgs>(),
        options_given::<ModelArgs>(),
        option("cores", cores),
        option("policy", policy.name()),
        if thresholds.is_empty() { Vec::new() } else { option("threshold", thresholds) },
    ];
    command_line::of(words.concat())
}
