//! `flexmesh profile`

use std::{fmt, iter, path::PathBuf};

use flexmesh::{Builder, Bytes, Cipher, CoreKind, Order};
use itertools::Itertools;
use serde::Serialize;

use crate::{
    cpu_args::{self, RealBackend},
    output_file::OutputFile,
    print::{Format, columns},
};

const SIZES: [u64; 12] = [0, 64, 128, 256, 512, 1024, 1500, 2048, 4096, 8192, 16_384, 65_536];
const ROUNDS: usize = 41;
/// A burst stays within this, as the messages of a busy runtime stay in the cache.
const BURST_BYTES: u64 = 256 << 10;

#[derive(clap::Args)]
pub struct Args {
    /// What to measure
    #[arg(long, default_value = "cpu", ignore_case = true)]
    backend: RealBackend,
    /// The cipher [default: rocca-s]
    #[arg(long)]
    cipher: Option<String>,
    /// The profile to write, for `replay --profile`
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    format: Format,
}

/// The time that one worker spends sealing a request of each size, in full bursts.
#[derive(Serialize)]
pub struct Measurement {
    backend: RealBackend,
    cipher: String,
    service_ns: Vec<(Bytes, f64)>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let cipher = cpu_args::cipher(args.cipher.as_deref())?;
    let mut file = OutputFile::create(&args.output, [])?;
    let measurement = Measurement::take(args.backend, cipher)?;
    file.write(measurement.to_profile(&[CoreKind::Cpu]).as_bytes())?;
    file.commit()?;
    if args.output.as_os_str() == "-" { Ok(()) } else { args.format.print(&measurement) }
}

impl Measurement {
    pub fn take(backend: RealBackend, cipher: Cipher) -> anyhow::Result<Self> {
        let runtime = cpu_args::builder(&[CoreKind::Cpu]).build()?;
        let channel = runtime.channel(cipher, &[1; flexmesh_cipher::MAX_KEY_LEN])?;
        let mut queue = runtime.queue(Builder::DEFAULT_DEPTH, Order::Any);
        let mut service_ns = Vec::new();
        for size in SIZES {
            let count = Builder::DEFAULT_DEPTH.min((BURST_BYTES / size.max(1)) as usize);
            let payload = vec![0x5a; size as usize];
            let mut buffers =
                iter::repeat_with(|| runtime.buffer(&payload)).take(count).collect_vec();
            let mut times = Vec::new();
            for _ in 0..ROUNDS {
                let mut burst =
                    buffers.drain(..).map(|buffer| channel.seal_request(buffer, &[])).collect();
                let mut done = Vec::new();
                queue.serve_blocking(&mut burst, &mut done);
                // The burst fits the depth, so it ran as one batch.
                times.push(done[0].service.finish - done[0].service.start);
                for completion in done {
                    let mut buffer = completion.result?;
                    buffer.advance(channel.overhead() - cipher.tag_len());
                    buffer.resize(payload.len());
                    buffers.push(buffer);
                }
            }
            times.sort();
            service_ns.push((Bytes(size), times[ROUNDS / 2].0 as f64 / count as f64));
        }
        Ok(Self { backend, cipher: cipher.to_string(), service_ns })
    }

    /// The text of a profile in which each of `kinds` has these times.
    pub fn to_profile(&self, kinds: &[CoreKind]) -> String {
        let points = self
            .service_ns
            .iter()
            .map(|(size, nanos)| format!("    [{}, {nanos:.1}],\n", size.0))
            .join("");
        let core =
            |kind| format!("\n[[core]]\nname = \"{kind}\"\narea = 1\nservice_ns = [\n{points}]\n");
        format!(
            "# Measured on the cpu back end: one worker thread, sealing in full bursts.\n\
             cipher = \"{}\"\nmax_request_bytes = {}\narea_unit = \"thread\"\n{}",
            self.cipher,
            SIZES[SIZES.len() - 1],
            kinds.iter().map(core).join(""),
        )
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.service_ns.iter().map(|&(size, nanos)| {
            [size.to_string(), format!("{nanos:.1}"), format!("{:.1}", size.0 as f64 * 8.0 / nanos)]
        });
        let table = columns([["Size", "ns", "Gbit/s"].map(String::from)].into_iter().chain(rows));
        write!(
            f,
            "Measured on the cpu back end: {} on one worker, in full bursts\n\n{table}",
            self.cipher
        )
    }
}
