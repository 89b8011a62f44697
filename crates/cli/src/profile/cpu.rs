//! The time that one worker spends sealing a request of each size, in full bursts.

use std::iter;

use flexmesh::{Builder, Bytes, Cipher, CoreKind, Order};
use itertools::Itertools;

use super::{CoreTimes, Curve, KEY, Measurement};
use crate::{
    any_key::AnyKey,
    backend_args::{RealBackend, Target},
};

const SIZES: [u64; 12] = [0, 64, 128, 256, 512, 1024, 1500, 2048, 4096, 8192, 16_384, 65_536];
const ROUNDS: usize = 41;
/// A burst stays within this, as the messages of a busy runtime stay in the cache.
const BURST_BYTES: u64 = 256 << 10;

pub(super) fn measure(cipher: Cipher) -> anyhow::Result<Measurement> {
    let service_ns = service_times(cipher)?;
    Ok(Measurement {
        backend: RealBackend::Cpu,
        cipher: cipher.to_string(),
        method: "Measured on the cpu back end: one worker thread, sealing in full bursts".into(),
        area_unit: "thread",
        cores: vec![CoreTimes {
            name: CoreKind::Cpu.to_string(),
            area: 1,
            service_ns: service_ns.clone(),
        }],
        service_ns: Some(service_ns),
        link: None,
    })
}

fn service_times(cipher: Cipher) -> anyhow::Result<Curve> {
    let runtime = Target::cpu(cipher).with_cores([CoreKind::Cpu]).start()?.runtime;
    let key = AnyKey::new(&runtime, cipher, &KEY[..cipher.key_len()])?;
    let mut queue = runtime.queue(Builder::DEFAULT_DEPTH, Order::Any);
    let mut service_ns = Vec::new();
    for size in SIZES {
        let count = Builder::DEFAULT_DEPTH.min((BURST_BYTES / size.max(1)) as usize);
        let payload = vec![0x5a; size as usize];
        let mut buffers = iter::repeat_with(|| runtime.buffer(&payload)).take(count).collect_vec();
        let mut times = Vec::new();
        for _ in 0..ROUNDS {
            let mut burst =
                buffers.drain(..).map(|buffer| key.seal_numbered(cipher, 0, buffer)).collect();
            let mut done = Vec::new();
            queue.serve_blocking(&mut burst, &mut done);
            // The burst fits the depth, so it ran as one batch.
            times.push(done[0].service.finish - done[0].service.start);
            for completion in done {
                let mut buffer = completion.result?;
                buffer.resize(payload.len());
                buffers.push(buffer);
            }
        }
        times.sort();
        service_ns.push((Bytes(size), times[ROUNDS / 2].0 as f64 / count as f64));
    }
    Ok(service_ns)
}
