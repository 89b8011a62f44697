//! The times of a card's cores, by its own counters, and of the link to it.

use flexmesh::{Bytes, Cipher, CoreKind, Nanos, Request, Runtime, Scheduling};
use flexmesh_device::{CoreIdentity, interface::limit};
use itertools::Itertools;

use super::{CoreTimes, Curve, KEY, LinkTimes, Measurement, host};
use crate::{any_key::AnyKey, area, backend_args::Target, session::Session};

const BEAT: u64 = limit::BEAT_BYTES as u64;
/// Time rises in steps of a beat. These lie half way along a step, so that the line between two of
/// them is right on average.
const SIZES: [u64; 7] = [0, 16, 80, 272, 1040, 8208, limit::REQUEST_BYTES as u64];
const TYPICAL: u64 = 1040;

pub(super) fn measure(target: &Target) -> anyhow::Result<Measurement> {
    let kinds = match target.link {
        Some(_) if !target.every_size().is_empty() => target.every_size(),
        // On rtl, this says that there is no core.
        _ => {
            let session = target.start()?;
            let kinds = session.cores().into_iter().map(|core| core.kind).dedup().collect();
            session.close();
            kinds
        }
    };
    let cores: Vec<_> = kinds.iter().map(|&kind| core_times(target, kind)).try_collect()?;
    let largest = target.with_cores(&kinds[kinds.len() - 1..]);
    Ok(Measurement {
        backend: target.backend,
        cipher: target.cipher.to_string(),
        method: match target.link {
            Some(link) => format!("Simulated on the rtl back end ({link}); no board has run it"),
            None => "Measured on the vfio back end, by the wall clock".into(),
        },
        area_unit: area::UNIT,
        service_ns: None,
        link: Some(link_times(target, &largest, &cores[cores.len() - 1].service_ns)?),
        cores,
    })
}

/// The most requests that one of the target's cores runs at once.
fn tasks(target: &Target) -> usize {
    let cipher = flexmesh::core_cipher(target.cipher);
    let cores = target.cores.iter().filter_map(|core| cipher.zip(core.kind.on_card()));
    cores.map(|(cipher, size)| CoreIdentity { cipher, size }.tasks()).max().unwrap_or(1)
}

/// Requests take turns among more keys than a core holds, as those of mixed flows do.
struct Load {
    session: Session,
    cipher: Cipher,
    keys: Vec<AnyKey>,
}

impl Load {
    fn new(target: &Target) -> anyhow::Result<Self> {
        let session = target.start()?;
        let cipher = target.cipher;
        let key = |_| AnyKey::new(&session.runtime, cipher, &KEY[..cipher.key_len()]);
        Ok(Self { keys: (0..2 * tasks(target)).map(key).try_collect()?, cipher, session })
    }

    /// How long `count` requests take from the first submission to the last finish.
    fn serve(&mut self, size: u64, count: usize) -> anyhow::Result<Nanos> {
        let runtime: Runtime = self.session.runtime.clone();
        let payload = vec![0x5a; size as usize];
        let request = |key: &AnyKey| key.seal_numbered(self.cipher, 0, runtime.buffer(&payload));
        let burst: Vec<Request> = self.keys.iter().cycle().take(count).map(request).collect();
        let start = runtime.now();
        let done = self.session.serve(burst);
        self.session.check_card()?;
        let mut finish = done.into_iter().map(|done| done.result.map(|_| done.service.finish));
        Ok(finish.fold_ok(start, Nanos::max)? - start)
    }
}

/// A core's busy time for each of `count` requests that are submitted together.
fn busy_ns(target: &Target, size: u64, count: usize) -> anyhow::Result<f64> {
    let mut load = Load::new(target)?;
    load.serve(size, count)?;
    Ok(load.session.close().cores[0].busy.0 as f64 / count as f64)
}

/// A core that runs several tasks counts as one server at its saturated rate.
fn core_times(target: &Target, kind: CoreKind) -> anyhow::Result<CoreTimes> {
    let target = &target.with_cores([kind]);
    let tasks = tasks(target);
    let time = |&size| {
        let count = match (size > TYPICAL, tasks) {
            (true, 1) => 2,
            (true, _) => 6 * tasks,
            (false, _) => 48.max(16 * tasks),
        };
        anyhow::Ok((Bytes(size), busy_ns(target, size, count)?))
    };
    // The card's buffer holds too few of the largest requests to saturate several tasks.
    let sizes = if tasks > 1 { &SIZES[..SIZES.len() - 1] } else { &SIZES };
    let service_ns = sizes.iter().map(time).try_collect()?;
    Ok(CoreTimes { name: kind.to_string(), area: area::luts(target.cipher, kind)?, service_ns })
}

fn link_times(target: &Target, largest: &Target, service_ns: &Curve) -> anyhow::Result<LinkTimes> {
    let gbps = match target.link {
        Some(link) => f64::from(link.bits_per_cycle * link.clock_mhz) / 1e3,
        None => carried_gbps(target)?,
    };
    let mut load = Load::new(largest)?;
    // This loads all the keys, and leaves the core without the first.
    let keys = load.keys.len();
    let mut lone = || load.serve(TYPICAL, keys).and_then(|_| load.serve(TYPICAL, 1));
    let mut latencies: Vec<_> = (0..9).map(|_| lone()).try_collect()?;
    let schedules = load.session.close().scheduling == Scheduling::Card;
    latencies.sort();

    let overhead_bytes = 2 * BEAT;
    let transfer = 8.0 * (TYPICAL.next_multiple_of(BEAT) + overhead_bytes) as f64 / gbps;
    let service = match tasks(largest) {
        1 => service_ns.iter().find(|point| point.0.0 == TYPICAL).map_or(0.0, |point| point.1),
        _ => busy_ns(largest, TYPICAL, 1)?,
    };
    let delay = (latencies[latencies.len() / 2].0 as f64 - transfer - service).max(0.0);
    let outbound_ns = target.link.map_or(0.0, |link| delay.min(link.write_delay.0 as f64));
    let costs = host::measure(largest)?;
    Ok(LinkTimes {
        gbps,
        beat_bytes: BEAT,
        overhead_bytes,
        inbound_ns: delay - outbound_ns,
        outbound_ns,
        depth: CoreKind::Large.default_depth(),
        schedules,
        crossover_bytes: costs.crossover(),
        host_ns: costs.submitting,
    })
}

/// What all the cores together carry of large requests. The link may be faster still.
fn carried_gbps(target: &Target) -> anyhow::Result<f64> {
    let (mut load, size, count) = (Load::new(target)?, 8192, 256);
    let time = load.serve(size, count)?;
    load.session.close();
    Ok(8.0 * (size + 2 * BEAT) as f64 * count as f64 / time.0 as f64)
}
