//! Replay with real ciphers on worker threads, by the wall clock.

mod feed;
mod payloads;
mod sender;

use anyhow::ensure;
use flexmesh::{Builder, Cipher, CoreKind};
use flexmesh_model::{CoreSet, Profile, Recorder, Sink};
use flexmesh_trace::Workload;
use flexmesh_types::{BitRate, Bytes, Nanos, Picos};
use itertools::Itertools;

use self::{feed::Feed, payloads::Payloads, sender::Sender};
use super::{
    Args,
    log::Log,
    report::{InNanos, RealTime, Run},
};
use crate::{
    cpu_args::{self, RealBackend},
    print,
    profile::Measurement,
    usage::wrong_usage,
};

const LONG: Nanos = Nanos(10_000_000_000);
const LONGEST: Nanos = Nanos(30 * 86_400_000_000_000);

pub fn replay(args: &Args, workload: &mut Workload, log: Option<&mut Log>) -> anyhow::Result<Run> {
    if args.profile.is_some() {
        return Err(wrong_usage("the cpu back end measures, and does not use --profile; drop it"));
    }
    let (cipher, cores) =
        (cpu_args::cipher(args.cipher.as_deref())?, cpu_args::cores(&args.cores)?);
    let survey = workload.survey()?.clone();
    let (source, span) = (args.source(), survey.span);
    ensure!(
        span <= LONGEST,
        "{source}: it would take {span} in real time; compress time with --rate"
    );
    let policy = args.policy.build(|| balanced_thresholds(cipher, &cores, &survey.sizes))?;
    let depth = args.depth.map_or(Builder::DEFAULT_DEPTH, usize::from);
    let runtime = cpu_args::builder(&cores)
        .policy(policy.clone())
        .depth(depth)
        .build()
        .map_err(wrong_usage)?;
    if span > LONG {
        print::remark(
            "note",
            format_args!("this takes {span} in real time; --rate or --limit shortens it"),
        );
    }

    let mut payloads = Payloads::new(&runtime, cipher, survey.sizes.requests())?;
    let mut recorder = Recorder::new(cores.len(), log);
    let pace =
        Sender::new(&runtime, &mut payloads, &mut recorder).send(Feed::preloaded(workload)?)?;
    let (checked, wrong) = payloads.check_samples();

    // Requests of one batch overlap, so only the runtime knows how long a core was busy.
    let mut metrics = recorder.into_metrics();
    for (core, stats) in metrics.cores.iter_mut().zip(runtime.stats().cores) {
        core.busy = stats.busy.to_picos().unwrap_or(Picos::MAX);
    }
    let seconds_each =
        metrics.cores.iter().map(|core| core.busy.seconds()).sum::<f64>() / cores.len() as f64;
    Ok(Run {
        profile: "measured".into(),
        cipher: cipher.to_string(),
        cores: cores.iter().map(CoreKind::to_string).collect(),
        area: cores.len() as f64,
        area_unit: "thread".into(),
        watts: None,
        capacity: BitRate::of(metrics.bytes, seconds_each),
        policy,
        depth,
        real_time: Some(RealTime {
            failed: pace.failed + wrong,
            checked,
            kept_pace: pace.late * 100 <= metrics.requests,
            sent_late: pace.late,
            sender_lag_ns: InNanos(pace.longest_lag),
        }),
        metrics,
    })
}

fn balanced_thresholds(
    cipher: Cipher,
    cores: &[CoreKind],
    sizes: &flexmesh_histogram::Sizes,
) -> anyhow::Result<Vec<Bytes>> {
    if cores.iter().all_equal() {
        return Ok(Vec::new());
    }
    let text = Measurement::take(RealBackend::Cpu, cipher)?
        .to_profile(&[CoreKind::Cpu, CoreKind::CpuBulk]);
    let profile = Profile::parse("measured", &text)?;
    let names = cores.iter().map(CoreKind::to_string).collect_vec();
    Ok(CoreSet::new(&profile, &names).map_err(wrong_usage)?.balanced_thresholds(sizes))
}
