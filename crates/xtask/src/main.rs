//! Developer chores, run as `cargo xtask`.

mod area;
mod bench;
mod bitstreams;
mod browser;
mod datasets;
mod docs;
mod endurance;
mod guest;
mod hls;
mod interface;
mod manifest;
mod package;
mod script;
mod self_test;
mod tools;
mod top;

use clap::Parser;
use xshell::{Shell, cmd};

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Check the formatting, the lints, the docs and the generated files, and run every test and example
    Test,
    /// Race the peers that are installed, and print the ratios
    Bench,
    /// Write the synthetic samples in datasets/
    Datasets,
    /// Compile the DSLX in hls/ to the Verilog in hls/generated/
    Verilog,
    /// Write the shell's constants and docs/card-interface.md from the driver's description
    Interface,
    /// Write the shell and a list of cores as one SystemVerilog file, for an FPGA's tools
    Top(top::Args),
    /// Synthesise the changed cores with Yosys and write their areas to bitstreams/manifest.toml
    Area,
    /// Place and route the changed cores' self-tests for the ULX3S board, into bitstreams/
    Bitstreams {
        /// Only these cores, such as rocca_s_small
        cores: Vec<String>,
    },
    /// Boot Linux under QEMU, and drive the emulated card through the kernel's own VFIO
    Guest,
    /// Run the commands that the pages and `flexmesh --help` show
    Docs,
    /// Check that the output of `cargo package` compiles on its own
    Package,
    /// Install from those packages and from a git URL, replay with each, and build an application
    Install,
    /// Soak the cpu back end and the emulator's vfio-user server, for ten minutes each
    Soak(endurance::SoakArgs),
    /// Run the tests of the driver's rings and the library's pool under Miri
    Miri,
    /// Try every order of the threads' steps in the library's own synchronisation
    Loom,
}

fn main() -> anyhow::Result<()> {
    let shell = Shell::new()?;
    shell.change_dir(CHECKOUT);
    match Chore::parse() {
        Chore::Test => test(&shell),
        Chore::Bench => bench::run(&shell),
        Chore::Datasets => datasets::write(&shell),
        Chore::Verilog => hls::write_verilog(&shell),
        Chore::Interface => interface::write(&shell),
        Chore::Top(args) => top::write(&shell, &args),
        Chore::Area => area::write(&shell),
        Chore::Bitstreams { cores } => bitstreams::write(&shell, &cores),
        Chore::Guest => build(&shell).and_then(|()| guest::prove(&shell)),
        Chore::Docs => build(&shell).and_then(|()| docs::check(&shell)),
        Chore::Package => package::check(&shell),
        Chore::Install => package::install(&shell),
        Chore::Soak(args) => endurance::soak(&shell, &args),
        Chore::Miri => endurance::miri(&shell),
        Chore::Loom => Ok(cmd!(shell, "cargo test --package flexmesh --test loom").run()?),
    }
}

/// Builds `flexmesh` with the emulator.
fn build(shell: &Shell) -> anyhow::Result<()> {
    shell.set_var("VERILATOR", tools::verilator(shell)?);
    Ok(cmd!(shell, "cargo build --workspace --features rtl --bin flexmesh").run()?)
}

fn test(shell: &Shell) -> anyhow::Result<()> {
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if cmd!(shell, "cargo {command} --version").ignore_stderr().read().is_err() {
            cmd!(shell, "rustup component add {component}").run()?;
        }
    }
    cmd!(shell, "cargo fmt --all --check").run()?;
    let verilator = tools::verilator(shell)?;
    hls::check(shell, &verilator)?;
    interface::check(shell)?;
    top::lint(shell, &verilator)?;
    area::check(shell)?;
    bitstreams::check(shell)?;
    self_test::check(shell, &verilator)?;

    shell.set_var("VERILATOR", verilator);
    let everything = ["--workspace", "--features", "rtl"];
    cmd!(shell, "cargo clippy --locked {everything...} --all-targets -- -D warnings").run()?;
    cmd!(shell, "cargo clippy --package flexmesh-emulator -- -D warnings").run()?;
    cmd!(shell, "cargo doc {everything...} --no-deps").env("RUSTDOCFLAGS", "-D warnings").run()?;
    browser::provide(shell);
    cmd!(shell, "cargo test {everything...}").run()?;
    docs::check(shell)?;
    package::check(shell)?;
    guest::prove(shell)?;
    for file in shell.read_dir("crates/flexmesh/examples")? {
        let example = file.file_stem().unwrap_or_default();
        for backend in ["cpu", "rtl"] {
            let run = cmd!(shell, "cargo run --features rtl --example {example}");
            run.env("FLEXMESH_BACKEND", backend).run()?;
        }
    }
    Ok(())
}
