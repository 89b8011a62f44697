//! Replay on modelled cores, in virtual time.

use std::{path::Path, thread};

use anyhow::anyhow;
use flexmesh::Scheduling;
use flexmesh_model::{
    AdaptiveSimulator, CoreSet, Metrics, Profile, Recorder, SimulationError, Simulator, SinkThread,
    Stage,
};
use flexmesh_scheduler::Policy;
use flexmesh_trace::{Source, Workload};
use flexmesh_types::Request;

use super::{
    Args,
    adaptive::Adapted,
    log::Log,
    report::{Modelled, Outcome, Run},
};
use crate::usage::wrong_usage;

pub(super) fn replay(
    args: &Args,
    workload: &mut Workload,
    log: Option<&mut Log>,
) -> anyhow::Result<Outcome> {
    let mut profile = load_profile(args.profile.as_deref(), args.cipher.as_deref())?;
    if args.depth.is_some() || args.schedule == Some(Scheduling::Host) {
        profile.schedule_on_host();
    } else if args.schedule.is_some() && !profile.link.as_ref().is_some_and(|link| link.schedules) {
        return Err(wrong_usage(format!(
            "the profile {} has no scheduler on a card",
            profile.name
        )));
    }
    let cores = match &args.cores[..] {
        [] => CoreSet::largest_pair(&profile),
        names => CoreSet::new(&profile, names).map_err(wrong_usage)?,
    };
    let policy = args.policy.build(|| match cores.kind_count() {
        1 => Ok(Vec::new()),
        _ => Ok(cores.balanced_thresholds(&workload.survey()?.sizes)),
    })?;
    let depth = args.depth.map_or(profile.default_depth(), usize::from);
    let advise = |error| with_advice(error, &args.source());
    let mut feed_all = |feed: &mut dyn FnMut(&[Request]) -> Result<(), SimulationError>| {
        while let Some(requests) = workload.next_batch()? {
            feed(requests).map_err(advise)?;
        }
        anyhow::Ok(())
    };
    thread::scope(|scope| {
        let sink = |slots| SinkThread::spawn(scope, Recorder::new(slots, log));
        let Some(settings) = args.adaptive.settings() else {
            let sink = sink(cores.iter().count());
            let mut simulator =
                Simulator::with_sink(&cores, policy.clone(), depth, sink).map_err(wrong_usage)?;
            feed_all(&mut |requests| simulator.feed(requests))?;
            return Ok(outcome(&cores, policy, depth, simulator.finish().map_err(advise)?));
        };
        let sink = sink(settings.check(&cores).map_err(wrong_usage)?);
        let mut simulator = AdaptiveSimulator::new(&cores, policy.clone(), depth, settings, sink)
            .map_err(wrong_usage)?;
        feed_all(&mut |requests| simulator.feed(requests))?;
        let (metrics, stages) = simulator.finish().map_err(advise)?;
        let adapted = Adapted::new(settings, &stages, &profile, (&metrics, depth));
        Ok(averaged(outcome(&cores, policy, depth, metrics), &profile, &stages, adapted))
    })
}

pub fn outcome(cores: &CoreSet, policy: Policy, depth: usize, metrics: Metrics) -> Outcome {
    let (profile, seconds) = (cores.profile(), metrics.last_finish.seconds());
    let (capacity, bottleneck) = cores.capacity_at(depth, &metrics.sizes);
    let modelled = Modelled {
        bottleneck,
        link_utilisation: (profile.link.as_ref())
            .map(|link| link.busy_seconds(&metrics.sizes) / seconds.max(1e-12)),
        core_joules: cores.iter().map(|kind| Some(kind.watts? * seconds)).sum(),
    };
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
    Outcome { run, modelled: Some(modelled), adaptive: None }
}

/// Gives an adaptive run its mean area and watts, and the capacity of its strongest stage.
fn averaged(
    mut outcome: Outcome,
    profile: &Profile,
    stages: &[Stage],
    adapted: Adapted,
) -> Outcome {
    let Outcome { run, modelled: Some(modelled), .. } = &mut outcome else { return outcome };
    let end = run.metrics.last_finish;
    let core_watts = Stage::mean(stages, end, |stage| stage.core_watts(profile));
    run.area = Stage::mean(stages, end, |stage| Some(stage.area(profile))).unwrap_or_default();
    run.watts = core_watts.zip(profile.static_watts).map(|(cores, rest)| cores + rest);
    modelled.core_joules = core_watts.map(|watts| watts * end.seconds());

    let capacity = |place: &usize| adapted.stages[*place].capacity.unwrap_or_default().0;
    let strongest = (0..stages.len()).max_by(|a, b| capacity(a).total_cmp(&capacity(b)));
    if let Some(cores) = strongest.and_then(|place| stages[place].serving(profile)) {
        (run.capacity, modelled.bottleneck) = cores.capacity_at(run.depth, &run.metrics.sizes);
    }
    outcome.adaptive = Some(adapted);
    outcome
}

pub fn provenance(profile: &str, cipher: &str) -> String {
    format!("model, profile {profile} for {cipher}: every figure is modelled")
}

/// The file that `--profile` names, unless it is built in.
pub fn profile_file(profile: Option<&Path>) -> Option<&Path> {
    profile.filter(|path| !path.to_str().is_some_and(Profile::is_built_in))
}

pub fn load_profile(profile: Option<&Path>, cipher: Option<&str>) -> anyhow::Result<Profile> {
    let Some(file) = profile_file(profile) else {
        let name = profile.and_then(Path::to_str).unwrap_or("paper");
        return Profile::built_in(name, cipher.unwrap_or("rocca-s")).map_err(wrong_usage);
    };
    let profile = Profile::read(file)?;
    match cipher {
        Some(cipher) if !is_same_cipher(cipher, &profile.cipher) => {
            let Profile { name, cipher: actual, .. } = profile;
            Err(wrong_usage(format!("{name} describes {actual}, not {cipher}; drop --cipher")))
        }
        _ => Ok(profile),
    }
}

/// A profile may name any cipher, and one that we know may have two names.
pub fn is_same_cipher(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || a.parse::<flexmesh::Cipher>().is_ok_and(|a| b.parse() == Ok(a))
}

pub fn with_advice(error: SimulationError, source: &Source) -> anyhow::Error {
    let advice = match error {
        SimulationError::ClockOverflow => {
            "; compress time with --rate, or take a part with --limit"
        }
        SimulationError::Backlog(_) => "; lower --rate, add --cores, or take a part with --limit",
        SimulationError::Unordered(_) => "",
    };
    anyhow!("{source}: {error}{advice}")
}
