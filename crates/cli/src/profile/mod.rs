//! `flexmesh profile`

mod card;
mod cpu;
pub mod host;

use std::{fmt, path::PathBuf};

use flexmesh::Bytes;
use itertools::Itertools;
use serde::Serialize;

use crate::{
    backend_args::{CardArgs, RealBackend},
    output_file::OutputFile,
    print::{Format, columns, fields},
};

/// It protects nothing.
const KEY: [u8; flexmesh_cipher::MAX_KEY_LEN] = [1; _];

/// What a slot of the shell holds of its core's results.
const FIFO_BYTES: u64 = 2048;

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
    card: CardArgs,
    #[command(flatten)]
    format: Format,
}

/// Nanoseconds by size.
type Curve = Vec<(Bytes, f64)>;

#[derive(Serialize)]
struct Measurement {
    backend: RealBackend,
    cipher: String,
    method: String,
    area_unit: &'static str,
    /// Those of the only core, on `cpu`.
    #[serde(skip_serializing_if = "Option::is_none")]
    service_ns: Option<Curve>,
    cores: Vec<CoreTimes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    link: Option<LinkTimes>,
}

#[derive(Serialize)]
struct CoreTimes {
    name: String,
    area: u32,
    service_ns: Curve,
}

#[derive(Serialize)]
struct LinkTimes {
    gbps: f64,
    beat_bytes: u64,
    overhead_bytes: u64,
    inbound_ns: f64,
    outbound_ns: f64,
    depth: usize,
    schedules: bool,
    host_ns: Curve,
    crossover_bytes: Option<Bytes>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let target = args.card.target(args.backend, args.cipher.as_deref(), &[])?;
    let mut file = OutputFile::create(&args.output, [])?;
    let measurement = match target.backend {
        RealBackend::Cpu => cpu::measure(target.cipher)?,
        RealBackend::Rtl | RealBackend::Vfio => card::measure(&target)?,
    };
    file.write(measurement.to_profile().as_bytes())?;
    file.commit()?;
    if args.output.as_os_str() == "-" { Ok(()) } else { args.format.print(&measurement) }
}

impl Measurement {
    fn to_profile(&self) -> String {
        let Self { method, cipher, area_unit, cores, .. } = self;
        let points = |curve: &Curve| {
            curve.iter().map(|(size, nanos)| format!("[{}, {nanos:.1}]", size.0)).join(", ")
        };
        let link = self.link.iter().map(|link| {
            let LinkTimes { gbps, beat_bytes, overhead_bytes, inbound_ns, outbound_ns, depth, .. } = link;
            format!(
                "\n[link]\ngbps = {gbps:?}\nbeat_bytes = {beat_bytes}\noverhead_bytes = {overhead_bytes}\n\
                 inbound_ns = {inbound_ns:.1}\noutbound_ns = {outbound_ns:.1}\ndepth = {depth}\nschedules = {}\n\
                 fifo_bytes = {FIFO_BYTES}\n\
                 # Measured on the host that made this profile.\nhost_ns = [{}]\n",
                link.schedules,
                points(&link.host_ns)
            )
        });
        let core = |CoreTimes { name, area, service_ns }: &CoreTimes| {
            format!(
                "\n[[core]]\nname = \"{name}\"\narea = {area}\nservice_ns = [{}]\n",
                points(service_ns)
            )
        };
        let largest = cores[0].service_ns.last().map_or(0, |point| point.0.0);
        format!(
            "# {method}.\ncipher = \"{cipher}\"\nmax_request_bytes = {largest}\narea_unit = \"{area_unit}\"\n{}",
            link.chain(cores.iter().map(core)).join("")
        )
    }
}

impl fmt::Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heads =
            self.cores.iter().flat_map(|core| [format!("{} ns", core.name), "Gbit/s".into()]);
        let rows = self.cores[0].service_ns.iter().enumerate().map(|(row, &(size, _))| {
            let cells = self.cores.iter().map(|core| core.service_ns[row].1).flat_map(|nanos| {
                [format!("{nanos:.1}"), format!("{:.1}", size.0 as f64 * 8.0 / nanos)]
            });
            [size.to_string()].into_iter().chain(cells).collect_vec()
        });
        let table =
            columns([["Size".into()].into_iter().chain(heads).collect()].into_iter().chain(rows));
        write!(f, "{}: {}\n\n{table}", self.cipher, self.method)?;
        let Some(link) = &self.link else { return Ok(()) };
        let host =
            link.host_ns.iter().map(|(size, nanos)| format!("{nanos:.0} ns at {size}")).join(", ");
        let crossover = match link.crossover_bytes {
            Some(size) => format!("from {size} on, submitting costs this host less than ciphering"),
            None => "never: ciphering costs this host less than submitting".into(),
        };
        let delay = link.inbound_ns + link.outbound_ns;
        let lines = [
            ("Link", format!("{:.2} Gbit/s, and {delay:.0} ns there and back", link.gbps)),
            ("Host CPU time", host),
            ("Crossover", crossover),
        ];
        write!(f, "\n\n{}", fields(lines.map(|(name, value)| (name, Some(value)))))
    }
}
