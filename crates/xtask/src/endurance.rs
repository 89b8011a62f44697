//! The checks that take too long, or too unusual a compiler, for every run of the tests.

use anyhow::Context;
use xshell::{Shell, cmd};

use crate::tools;

#[derive(clap::Args)]
pub struct SoakArgs {
    /// How long each back end is soaked
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// Chooses what the clients do
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn soak(shell: &Shell, args: &SoakArgs) -> anyhow::Result<()> {
    shell.set_var("VERILATOR", tools::verilator(shell)?);
    shell.set_var("FLEXMESH_SOAK_SECONDS", args.seconds.to_string());
    shell.set_var("FLEXMESH_SOAK_SEED", args.seed.to_string());
    Ok(cmd!(shell, "cargo test --workspace --features rtl --test soak -- --nocapture").run()?)
}

pub fn miri(shell: &Shell) -> anyhow::Result<()> {
    cmd!(shell, "cargo +nightly miri --version")
        .run()
        .context("run `rustup toolchain install nightly --component miri,rust-src`")?;
    for tests in ["--package flexmesh-device --test ring", "--package flexmesh --lib buffer::"] {
        let tests = tests.split(' ');
        cmd!(shell, "cargo +nightly miri test {tests...}").run()?;
    }
    Ok(())
}
