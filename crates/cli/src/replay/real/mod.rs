//! Replay with real ciphers: on worker threads or a card by the wall clock, or on a simulated card.

mod feed;
mod payloads;
mod sender;

use std::thread;

use anyhow::ensure;
use flexmesh::{Card, Core, CoreKind, Runtime, Scheduling, Stage};
use flexmesh_device::interface::limit;
use flexmesh_model::{CoreSet, Metrics, Profile, Recorder, Sink, SinkThread};
use flexmesh_trace::{Survey, Workload};
use flexmesh_types::{BitRate, Bytes, Nanos, Picos};
use itertools::Itertools;

use self::{
    feed::Feed,
    payloads::{Keying, Payloads},
    sender::Sender,
};
use super::{
    Args,
    adaptive::Adapted,
    log::Log,
    report::{InNanos, OnCard, Outcome, RealTime, Run},
};
use crate::{
    area,
    backend_args::{RealBackend, Target},
    print, profile,
    usage::wrong_usage,
};

const LONG: Nanos = Nanos(10_000_000_000);
const LONGEST: Nanos = Nanos(30 * 86_400_000_000_000);

pub fn replay(
    args: &Args,
    backend: RealBackend,
    workload: &mut Workload,
    log: Option<&mut Log>,
) -> anyhow::Result<Outcome> {
    if !args.model.profile.is_empty() {
        return Err(wrong_usage(format!("the {backend} back end does not use --profile; drop it")));
    }
    let (ciphers, tenants) = (args.model.ciphers(&args.cores), args.tenants.tenants()?);
    let mut target = args.card.target(backend, ciphers.names(), &args.cores)?;
    let adaptation = args.adaptive.settings();
    if let Some(Card::Reconfigurable { slots, .. }) = adaptation.map(|settings| settings.card) {
        target.slots = slots;
    }
    let survey = workload.survey()?.clone();
    refuse_impossible(args, &target, &survey)?;
    let is_mixed = target.has_cpu_core();
    let crossover = crossover(args, &target, is_mixed)?;

    // Without --cores the library runs as it comes, and the sender serves cheap requests itself.
    let sender_is_core = backend == RealBackend::Cpu
        && target.cores.is_empty()
        && adaptation.is_none()
        && tenants.0.is_empty();
    let mut builder = Runtime::builder().crossover(crossover.unwrap_or_default());
    if !sender_is_core {
        builder = builder.inline_limit(Picos(0));
    }
    if let Some(depth) = args.depth {
        builder = builder.depth(depth.get());
    }
    if let Some(scheduling) = args.schedule {
        builder = builder.scheduling(scheduling);
    }
    let mut session = target.start_with(builder)?;
    let cores = session.cores();
    if target.link.is_some() && cores.iter().any(|core| core.kind.on_card().is_none()) {
        return Err(wrong_usage(
            "a CPU takes no simulated time, so it cannot be a core on rtl, nor serve a cipher that \
             has none; use `flexmesh emulate` and --backend vfio",
        ));
    }
    let parts = target.ciphers().into_iter().map(|cipher| session.runtime.profile(cipher));
    let traffic = Profile::mix(parts.zip(ciphers.weights()).collect())?;
    // Threads serve every cipher, and the policy and the orchestrator go by the first.
    let profile = if backend == RealBackend::Cpu {
        session.runtime.profile(target.cipher)
    } else {
        traffic.clone()
    };
    let names = cores.iter().map(Core::to_string).collect_vec();
    let balanced = || Ok(CoreSet::new(&profile, &names)?.balanced_thresholds(&survey.sizes));
    let policy = args.policy.build(balanced)?;
    session.runtime.reconfigure(policy.clone(), &cores).map_err(wrong_usage)?;
    let schedule = session.runtime.stats().scheduling;
    let usual_depth =
        if schedule == Scheduling::Card { 1 } else { cores[cores.len() - 1].kind.default_depth() };
    let depth = args.depth.map_or(usual_depth, usize::from);
    let cores = [vec![CoreKind::Cpu.into(); sender_is_core.into()], cores].concat();
    if survey.span > LONG && target.link.is_none() {
        let span = survey.span;
        print::remark(
            "note",
            format_args!("this takes {span} in real time; --rate or --limit shortens it"),
        );
    }

    let keying = Keying {
        ciphers: target.ciphers(),
        deal: traffic.deal().clone(),
        tenants: tenants.clone(),
    };
    let mut payloads = Payloads::new(&session.runtime, keying, survey.sizes.requests())?;
    let feed = Feed::preloaded(workload)?;
    let adapt = |settings| session.runtime.adapt(settings, &profile).map_err(wrong_usage);
    let adaptation = adaptation.map(adapt).transpose()?;
    let places = match adaptation.map(|settings| settings.card) {
        Some(Card::Reconfigurable { slots, .. }) => slots,
        _ => cores.len(),
    };
    let (pace, mut metrics) = thread::scope(|scope| {
        let mut sink =
            SinkThread::spawn(scope, Recorder::new(places, log).grouped(&traffic, &tenants));
        let pace =
            Sender::new(&mut session, sender_is_core, &mut payloads, &mut sink).send(feed)?;
        anyhow::Ok((pace, sink.into_metrics()))
    })?;
    let stages = within_run(session.runtime.stages(), pace.origin, &metrics);
    let stats = session.close();
    let (checked, wrong) = payloads.check_samples();

    // Requests of one batch overlap, so only the runtime knows how long a core was busy.
    let workers = stats.cores.iter().map(|core| core.busy.to_picos().unwrap_or(Picos::MAX));
    let busy = sender_is_core.then_some(pace.busy).into_iter().chain(workers);
    for (core, busy) in metrics.cores.iter_mut().zip(busy) {
        core.busy = busy.min(metrics.last_finish);
    }
    if is_mixed {
        // What stayed with the sender counts for the first CPU core.
        metrics.cores[0].busy = (metrics.cores[0].busy + pace.busy).min(metrics.last_finish);
    }
    let busiest = metrics.cores.iter().map(|core| core.busy).fold(pace.busy, Picos::max);
    let adaptive = adaptation.map(|settings| {
        Adapted::new(settings, &stages, &profile, (&metrics, CoreKind::Large.default_depth()))
    });
    let area_in = |stage: &Stage| {
        let kinds =
            stage.slots.iter().filter_map(|slot| profile.kinds[slot.kind()?].name.parse().ok());
        area::of(target.cipher, &kinds.collect_vec()).ok().map(|(area, _)| area)
    };
    let (area, area_unit) = area::of(target.cipher, &cores)?;
    let mean_area =
        Stage::mean(&stages, metrics.last_finish, area_in).filter(|_| adaptive.is_some());
    let run = Run {
        profile: if target.link.is_some() { "simulated" } else { "measured" }.into(),
        cipher: traffic.cipher.clone(),
        ciphers: traffic.ciphers().into(),
        cores: cores.iter().map(Core::to_string).collect(),
        area: mean_area.unwrap_or(area),
        area_unit: area_unit.into(),
        watts: None,
        capacity: BitRate::of(metrics.bytes, busiest.seconds()),
        policy,
        depth,
        real_time: Some(RealTime {
            failed: pace.failed + wrong,
            checked,
            sender_is_core,
            kept_pace: pace.late * 100 <= metrics.requests,
            sent_late: pace.late,
            sender_lag_ns: InNanos(pace.longest_lag),
            card: stats.card.map(|card| OnCard {
                device: target.device,
                link: target.link,
                schedule,
                key_loads: card.key_loads,
                key_switches: card.key_switches,
                crossover_bytes: crossover,
            }),
        }),
        metrics,
    };
    Ok(Outcome { run, modelled: None, adaptive })
}

fn refuse_impossible(args: &Args, target: &Target, survey: &Survey) -> anyhow::Result<()> {
    let (source, span) = (args.source(), survey.span);
    ensure!(
        span <= LONGEST,
        "{source}: it would take {span} in real time; compress time with --rate"
    );
    let largest = survey.sizes.iter().last().map_or(Bytes(0), |&(size, _)| size);
    let most = Bytes(limit::REQUEST_BYTES.into());
    ensure!(
        target.backend == RealBackend::Cpu || largest <= most,
        "{source}: a request of {largest} is over the card's limit of {most}"
    );
    Ok(())
}

/// Below which size requests stay with the sender, where there is both a CPU core and a card.
fn crossover(args: &Args, target: &Target, is_mixed: bool) -> anyhow::Result<Option<Bytes>> {
    match args.crossover {
        Some(_) if !is_mixed => {
            Err(wrong_usage("--crossover needs a cpu core beside a card's, as in --cores cpu,M,L"))
        }
        None if is_mixed => {
            let measured = profile::host::measure(&target.with_cores([]))?.crossover();
            Ok(Some(measured.unwrap_or(Bytes(u64::from(limit::REQUEST_BYTES) + 1))))
        }
        given => Ok(given),
    }
}

/// Has the stages count from the first arrival, and drops those after the last finish.
fn within_run(mut stages: Vec<Stage>, origin: Nanos, metrics: &Metrics) -> Vec<Stage> {
    let origin = origin.to_picos().unwrap_or_default();
    stages.iter_mut().for_each(|stage| stage.start = stage.start.max(origin) - origin);
    stages.truncate(stages.partition_point(|stage| stage.start < metrics.last_finish).max(1));
    stages
}
