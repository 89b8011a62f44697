//! Replay on modelled cores, in virtual time.

use std::{path::Path, thread};

use anyhow::anyhow;
use flexmesh_model::{CoreSet, Metrics, Profile, Recorder, SimulationError, Simulator, SinkThread};
use flexmesh_scheduler::Policy;
use flexmesh_trace::Workload;

use super::{
    Args,
    log::Log,
    report::{Modelled, Outcome, Run},
};
use crate::usage::wrong_usage;

pub fn replay(
    args: &Args,
    workload: &mut Workload,
    log: Option<&mut Log>,
) -> anyhow::Result<Outcome> {
    let profile = load_profile(args)?;
    let cores = match &args.cores[..] {
        [] => CoreSet::largest_pair(&profile),
        names => CoreSet::new(&profile, names).map_err(wrong_usage)?,
    };
    let policy = args.policy.build(|| match cores.kind_count() {
        1 => Ok(Vec::new()),
        _ => Ok(cores.balanced_thresholds(&workload.survey()?.sizes)),
    })?;
    let depth = args.depth.map_or(profile.default_depth(), usize::from);
    let recorder = Recorder::new(cores.iter().count(), log);
    let metrics = thread::scope(|scope| {
        let sink = SinkThread::spawn(scope, recorder);
        let mut simulator =
            Simulator::with_sink(&cores, policy.clone(), depth, sink).map_err(wrong_usage)?;
        let advise = |error| with_advice(error, args);
        while let Some(requests) = workload.next_batch()? {
            simulator.feed(requests).map_err(advise)?;
        }
        simulator.finish().map_err(advise)
    })?;
    Ok(outcome(&cores, policy, depth, metrics))
}

pub fn outcome(cores: &CoreSet, policy: Policy, depth: usize, metrics: Metrics) -> Outcome {
    let profile = cores.profile();
    let (capacity, bottleneck) = cores.capacity_at(depth, &metrics.sizes);
    let link_utilisation = (profile.link.as_ref())
        .map(|link| link.busy_seconds(&metrics.sizes) / metrics.last_finish.seconds().max(1e-12));
    let run = Run {
        profile: profile.name.clone(),
        cipher: profile.cipher.clone(),
        cores: cores.iter().map(|kind| kind.name.clone()).collect(),
        area: cores.area(),
        area_unit: profile.area_unit.clone(),
        watts: cores.watts(),
        capacity,
        policy,
        depth,
        metrics,
        real_time: None,
    };
    Outcome { run, modelled: Some(Modelled { bottleneck, link_utilisation }) }
}

/// The profile's file, unless it is built in.
pub fn profile_file(args: &Args) -> Option<&Path> {
    args.profile.as_deref().filter(|path| !path.to_str().is_some_and(Profile::is_built_in))
}

fn load_profile(args: &Args) -> anyhow::Result<Profile> {
    let Some(file) = profile_file(args) else {
        let name = args.profile.as_deref().and_then(Path::to_str).unwrap_or("paper");
        return Profile::built_in(name, args.cipher.as_deref().unwrap_or("rocca-s"))
            .map_err(wrong_usage);
    };
    let profile = Profile::read(file)?;
    match &args.cipher {
        Some(cipher) if !is_same_cipher(cipher, &profile.cipher) => {
            let Profile { name, cipher: actual, .. } = profile;
            Err(wrong_usage(format!("{name} describes {actual}, not {cipher}; drop --cipher")))
        }
        _ => Ok(profile),
    }
}

/// A profile may name any cipher, and one that we know may have two names.
fn is_same_cipher(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || a.parse::<flexmesh::Cipher>().is_ok_and(|a| b.parse() == Ok(a))
}

fn with_advice(error: SimulationError, args: &Args) -> anyhow::Error {
    let advice = match error {
        SimulationError::ClockOverflow => {
            "; compress time with --rate, or take a part with --limit"
        }
        SimulationError::Backlog(_) => "; lower --rate, add --cores, or take a part with --limit",
        SimulationError::Unordered(_) => "",
    };
    anyhow!("{}: {error}{advice}", args.source())
}
