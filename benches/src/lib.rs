//! What the benchmarks share.

pub mod inputs;
mod race;

use std::{
    env,
    num::NonZeroU32,
    path::{Path, PathBuf},
    process::Command,
};

use flexmesh_trace::{Progress, ReadOptions, Shaping, Source, Workload};
use flexmesh_types::{BitRate, Request};
pub use race::{Entrant, best_of_turns, race};

/// The synthetic mMTC sample, overlaid `users` times and scaled to `rate`.
pub fn mmtc(users: u32, rate: BitRate) -> Vec<Request> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../datasets/synthetic-mmtc.csv");
    let shaping = Shaping { users: NonZeroU32::new(users), rate: Some(rate), ..Shaping::default() };
    let mut workload =
        Workload::open(&Source::Path(path), &ReadOptions::default(), &shaping, &Progress::new())
            .expect("the sample opens");
    let mut requests = Vec::new();
    while let Some(batch) = workload.next_batch().expect("the sample is whole") {
        requests.extend(batch);
    }
    requests
}

/// Builds `flexmesh` with these features. It lies one folder above the running benchmark.
pub fn release_binary(features: &str) -> PathBuf {
    let build = ["build", "--release", "--package", "flexmesh-cli", "--features", features];
    assert!(Command::new(env!("CARGO")).args(build).status().is_ok_and(|status| status.success()));
    let benchmark = env::current_exe().expect("the benchmark has a path");
    benchmark.parent().expect("it lies in a folder").with_file_name("flexmesh")
}

/// The `rocca` crate's name in results. It has AES instructions only if the build enables them.
pub const ROCCA_CRATE: &str = if cfg!(target_feature = "aes") { "rocca" } else { "rocca-soft-aes" };
