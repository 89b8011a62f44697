//! Whole commands beside their peers, by the wall clock. A peer that is not installed is skipped.
//!
//! `FLEXMESH_BENCH_CAPTURE` may name a large uncompressed pcap, and `FLEXMESH_BENCH_TABLE` a large CSV.

#![allow(missing_docs, reason = "criterion's macros make public items")]

use std::{
    fs::File,
    process::{Command, Stdio},
};

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use flexmesh_benches::{Entrant, inputs, race, release_binary};
use flexmesh_trace::{Progress, Source, Workload};

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");
const CAPINFOS: (&str, &[&str]) = ("capinfos", &["capinfos", "-c", "-d", "-u", "FILE"]);
const COUNTERS: [(&str, &[&str]); 3] = [
    ("tracestats", &["tracestats", "FILE"]),
    ("tcpdump", &["tcpdump", "-nr", "FILE", "len", "=", "1"]),
    CAPINFOS,
];
const PANDAS: (&str, &[&str]) =
    ("pandas", &["python3", "-c", "import pandas, sys; pandas.read_csv(sys.argv[1])", "FILE"]);

fn succeeds(words: &[&str], file: &str) -> bool {
    let mut command = Command::new(words[0]);
    command.args(words[1..].iter().map(|&word| if word == "FILE" { file } else { word }));
    command
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}

fn compare(
    criterion: &mut Criterion,
    job: &str,
    file: &str,
    ours: &[&str],
    peers: &[(&str, &[&str])],
) {
    let source = Source::Path(file.into());
    let workload =
        Workload::open(&source, &Default::default(), &Default::default(), &Progress::new());
    let requests = workload.unwrap().survey().unwrap().sizes.requests();
    let (peers, missing): (Vec<_>, Vec<_>) =
        peers.iter().partition(|(_, words)| succeeds(words, file));
    missing.iter().for_each(|(name, _)| println!("skipped: {name} does not run here"));
    let mut runs: Vec<_> = ([("flexmesh", ours)].into_iter().chain(peers))
        .map(|(name, words)| (name, move || assert!(succeeds(words, file))))
        .collect();
    let mut entrants: Vec<Entrant> = runs.iter_mut().map(|(name, run)| (*name, run as _)).collect();
    race(criterion, job, requests, &mut entrants);
}

fn commands(criterion: &mut Criterion) {
    let flexmesh = release_binary("");
    let flexmesh = flexmesh.to_str().unwrap();
    let (stats, capture) = ([flexmesh, "stats", "FILE"], inputs::capture(FOLDER));
    let replay = [flexmesh, "replay", "FILE", "--rate", "12G"];
    compare(criterion, "replay/pcap", &capture, &replay, &[CAPINFOS]);
    compare(criterion, "stats/pcap", &capture, &stats, &COUNTERS);

    let (packed, mut gzip) = (format!("{FOLDER}/capture.pcap.gz"), Command::new("gzip"));
    gzip.args(["-4", "-c", &capture]).stdout(File::create(&packed).unwrap());
    assert!(gzip.status().unwrap().success());
    compare(criterion, "stats/gzip", &packed, &stats, &COUNTERS);
    compare(criterion, "stats/csv", &inputs::table(FOLDER), &stats, &[PANDAS]);
}

/// `compare` and `plan` on a million requests, reading and shaping included.
fn studies(criterion: &mut Criterion) {
    let (flexmesh, sample) = (
        release_binary(""),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../datasets/synthetic-mmtc.csv"),
    );
    let mut group = criterion.benchmark_group("million");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (command, options) in [("compare", &[][..]), ("plan", &["--p99", "50us"])] {
        let load =
            [flexmesh.to_str().unwrap(), command, "FILE", "--users", "200", "--rate", "12.07G"];
        let words = [&load, options].concat();
        group.bench_function(command, |bencher| bencher.iter(|| assert!(succeeds(&words, sample))));
    }
}

criterion_group!(benches, commands, studies);
criterion_main!(benches);
