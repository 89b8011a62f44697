//! Developer chores, run as `cargo xtask`.

mod datasets;

use std::path::Path;

use clap::Parser;
use xshell::{Shell, cmd};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Check the formatting, the lints and the docs, and run every test and example
    Test,
    /// Write the synthetic samples in datasets/
    Datasets,
}

fn main() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
    match Chore::parse() {
        Chore::Test => test(&shell),
        Chore::Datasets => datasets::write(&shell),
    }
}

fn test(shell: &Shell) -> anyhow::Result<()> {
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cmd!(shell, "cargo {command} --version").ignore_stderr().read().is_err() {
            cmd!(shell, "rustup component add {component}").run()?;
        }
    }
    cmd!(shell, "cargo fmt --all --check").run()?;
    cmd!(shell, "cargo clippy --locked --workspace --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo doc --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?;
    cmd!(shell, "cargo test --workspace").run()?;
    for file in shell.read_dir("crates/flexmesh/examples")? {
        let example = file.file_stem().unwrap_or_default();
        cmd!(shell, "cargo run --example {example}").run()?;
    }
    Ok(())
}
