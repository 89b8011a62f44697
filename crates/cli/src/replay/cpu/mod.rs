//! Replay with real ciphers on worker threads, by the wall clock.

mod feed;
mod payloads;
mod sender;

use std::thread;

use anyhow::ensure;
use flexmesh::{Builder, Cipher, CoreKind};
use flexmesh_model::{CoreSet, Profile, Recorder, Sink, SinkThread};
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
    // Without --cores the library runs as it comes, and the sender serves cheap requests itself.
    let sender_is_core = args.cores.is_empty();
    let builder = if sender_is_core { Builder::default() } else { cpu_args::builder(&cores) };
    let runtime = builder.policy(policy.clone()).depth(depth).build().map_err(wrong_usage)?;
    let cores = [vec![CoreKind::Cpu; sender_is_core.into()], cores].concat();
    if span > LONG {
        print::remark(
            "note",
            format_args!("this takes {span} in real time; --rate or --limit shortens it"),
        );
    }

    let mut payloads = Payloads::new(&runtime, cipher, survey.sizes.requests())?;
    let feed = Feed::preloaded(workload)?;
    let (pace, mut metrics) = thread::scope(|scope| {
        let mut sink = SinkThread::spawn(scope, Recorder::new(cores.len(), log));
        let pace = Sender::new(&runtime, sender_is_core, &mut payloads, &mut sink).send(feed)?;
        anyhow::Ok((pace, sink.into_metrics()))
    })?;
    let (checked, wrong) = payloads.check_samples();

    // Requests of one batch overlap, so only the runtime knows how long a core was busy.
    let workers = runtime.stats().cores.into_iter().map(|core| Picos(core.busy.0 * 1000));
    let busy = sender_is_core.then_some(pace.busy).into_iter().chain(workers);
    for (core, busy) in metrics.cores.iter_mut().zip(busy) {
        core.busy = busy.min(metrics.last_finish);
    }
    let busiest = metrics.cores.iter().map(|core| core.busy).fold(pace.busy, Picos::max);
    Ok(Run {
        profile: "measured".into(),
        cipher: cipher.to_string(),
        cores: cores.iter().map(CoreKind::to_string).collect(),
        area: cores.len() as f64,
        area_unit: "thread".into(),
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
