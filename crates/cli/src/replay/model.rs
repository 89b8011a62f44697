//! Replay on modelled cores, in virtual time.

use std::thread;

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
    let (mut profile, tenants) = (args.model.load(&args.cores)?, args.tenants.tenants()?);
    let is_shared = profile.is_mix() || !tenants.0.is_empty();
    if is_shared && args.schedule == Some(Scheduling::Card) {
        return Err(wrong_usage("the model schedules tenants and mixes on the host"));
    } else if is_shared || args.depth.is_some() || args.schedule == Some(Scheduling::Host) {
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
        let sink =
            |slots| SinkThread::spawn(scope, Recorder::new(slots, log).grouped(&profile, &tenants));
        let Some(settings) = args.adaptive.settings() else {
            let sink = sink(cores.iter().count());
            let mut simulator =
                Simulator::for_tenants(&cores, policy.clone(), depth, tenants, sink)
                    .map_err(wrong_usage)?;
            feed_all(&mut |requests| simulator.feed(requests))?;
            return Ok(outcome(&cores, policy, depth, simulator.finish().map_err(advise)?));
        };
        let sink = sink(settings.check(&cores).map_err(wrong_usage)?);
        let mut simulator =
            AdaptiveSimulator::new(&cores, policy.clone(), depth, tenants, settings, sink)
                .map_err(wrong_usage)?;
        feed_all(&mut |requests| simulator.feed(requests))?;
        let (metrics, stages) = simulator.finish().map_err(advise)?;
        let adapted = Adapted::new(settings, &stages, &profile, (&metrics, depth));
        Ok(averaged(outcome(&cores, policy, depth, metrics), &profile, &stages, adapted))
    })
}

pub fn outcome(cores: &CoreSet, policy: Policy, depth: usize, metrics: Metrics) -> Outcome {
    let (profile, seconds) = (cores.profile(), metrics.last_finish.seconds());
    let (capacity, bottleneck) = cores.capacity_at(depth, metrics.sizes_by_class());
    let modelled = Modelled {
        bottleneck,
        link_utilisation: (profile.link.as_ref())
            .map(|link| link.busy_seconds(&metrics.sizes) / seconds.max(1e-12)),
        core_joules: cores.iter().map(|kind| Some(kind.watts? * seconds)).sum(),
    };
    let run = Run {
        profile: profile.name.clone(),
        cipher: profile.cipher.clone(),
        ciphers: profile.ciphers().into(),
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
        (run.capacity, modelled.bottleneck) =
            cores.capacity_at(run.depth, run.metrics.sizes_by_class());
    }
    outcome.adaptive = Some(adapted);
    outcome
}

pub fn provenance(profile: &str, cipher: &str) -> String {
    format!("model, profile {profile} for {cipher}: every figure is modelled")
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
