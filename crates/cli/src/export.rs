//! `flexmesh export`

use std::path::PathBuf;

use flexmesh_trace::{Progress, Source, Workload};
use flexmesh_types::FlowId;
use foldhash::HashMap;

use crate::{decimal, output_file::OutputFile, print, progress_bar, trace_args::TraceArgs};

#[derive(clap::Args)]
pub struct Args {
    /// A capture, a table or a saved distribution, compressed or not; - for standard input
    trace: PathBuf,
    /// The CSV file to write; - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    input: TraceArgs,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (source, progress) = (Source::from(args.trace.clone()), Progress::new());
    let mut workload =
        Workload::open(&source, &args.input.read_options(), &args.input.shaping(), &progress)?;
    let file = OutputFile::create(&args.output, &args.input.sources([args.trace.clone()]))?;
    progress_bar::show_while(std::slice::from_ref(&progress), || write(&mut workload, file))?;
    print::warn_of(workload.anomalies());
    Ok(())
}

fn write(workload: &mut Workload, mut file: OutputFile) -> anyhow::Result<()> {
    file.write(b"Time,Length,Flow ID\n")?;
    let (mut rows, mut flows) = (Vec::new(), ShortIds::default());
    while let Some(requests) = workload.next_batch()? {
        rows.clear();
        // In a loop of their own, the look-ups overlap their cache misses.
        let ids: Vec<_> = requests.iter().map(|request| flows.shorten(request.flow)).collect();
        for (request, id) in requests.iter().zip(ids) {
            decimal::push::<9>(&mut rows, request.arrival.0, b',');
            decimal::push::<0>(&mut rows, request.size.0, b',');
            decimal::push::<0>(&mut rows, id, b'\n');
        }
        file.write(&rows)?;
    }
    file.commit()
}

/// Renumbers long identifiers, which a spreadsheet would round and so merge.
#[derive(Default)]
struct ShortIds(HashMap<FlowId, u64>);

impl ShortIds {
    const KEPT_BELOW: u64 = 1_000_000_000;

    fn shorten(&mut self, flow: FlowId) -> u64 {
        let next = Self::KEPT_BELOW + self.0.len() as u64;
        if flow.0 < Self::KEPT_BELOW { flow.0 } else { *self.0.entry(flow).or_insert(next) }
    }
}
