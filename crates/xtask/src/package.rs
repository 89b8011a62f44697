//! Checks that FlexMesh works outside its checkout.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use xshell::{Shell, cmd};

use crate::tools;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// What only the emulator or the command needs.
const NOT_FOR_THE_LIBRARY: [&str; 9] = [
    "flexmesh-emulator",
    "xshell",
    "flexmesh-trace",
    "anyhow",
    "clap",
    "comfy-table",
    "indicatif",
    "maud",
    "plotters",
];

/// Checks that the packages compile on their own and hold the Verilog, and that the library is lean.
pub fn check(shell: &Shell) -> anyhow::Result<()> {
    let temporary = shell.create_temp_dir()?;
    let packages = Packages::unpack(shell, temporary.path().into())?;
    for folder in ["hls/generated", "hls/shell"] {
        let packaged = packages.folder("flexmesh-emulator").join(folder);
        cmd!(shell, "diff --recursive --brief {folder} {packaged}").run()?;
    }
    let tree = cmd!(shell, "cargo tree --package flexmesh --edges no-dev --prefix none").read()?;
    for name in tree.lines().filter_map(|line| line.split(' ').next()) {
        ensure!(!NOT_FOR_THE_LIBRARY.contains(&name), "the library depends on {name}");
    }
    let _in_package = shell.push_dir(packages.folder("flexmesh-cli"));
    packages.cargo(shell, "check").args(["--quiet", "--offline"]).run()?;
    Ok(())
}

/// Installs the command from the packages and from the last commit, and builds an application.
pub fn install(shell: &Shell) -> anyhow::Result<()> {
    shell.set_var("VERILATOR", tools::verilator(shell)?);
    let (checkout, temporary) = (shell.current_dir().canonicalize()?, shell.create_temp_dir()?);
    let packages = Packages::unpack(shell, temporary.path().into())?;
    let _outside = shell.push_dir(temporary.path());
    shell.copy_file(checkout.join("datasets/synthetic-iot.csv"), "trace.csv")?;

    let (url, cli) = (format!("file://{}", checkout.display()), packages.folder("flexmesh-cli"));
    let options = ["--debug", "--features", "rtl", "--root"];
    packages.cargo(shell, "install").arg("--path").arg(cli).args(options).arg("packaged").run()?;
    let from_git =
        cmd!(shell, "cargo install --locked --git {url} flexmesh-cli {options...} cloned");
    packages.cheaply(from_git).run()?;
    for root in ["packaged", "cloned"] {
        let flexmesh = temporary.path().join(root).join("bin/flexmesh");
        for backend in ["model", "cpu", "rtl"] {
            cmd!(shell, "{flexmesh} replay trace.csv --limit 500 --backend {backend}").run()?;
        }
    }

    let manifest = format!(
        "[package]\nname = 'application'\nedition = '2024'\n[dependencies]\nflexmesh = '{VERSION}'\n\
         tokio = {{ version = '1', features = ['macros', 'rt-multi-thread'] }}\n"
    );
    shell.write_file("application/Cargo.toml", manifest)?;
    let hello = shell.read_file(packages.folder("flexmesh").join("examples/hello.rs"))?;
    shell.write_file("application/src/main.rs", hello)?;
    let _in_application = shell.push_dir("application");
    // No program has this name, so the build would fail if it asked for Verilator.
    Ok(packages.cargo(shell, "run").env("VERILATOR", "no-verilator").run()?)
}

/// The output of `cargo package`, unpacked.
struct Packages {
    root: PathBuf,
    target: PathBuf,
}

impl Packages {
    fn unpack(shell: &Shell, root: PathBuf) -> anyhow::Result<Self> {
        let target = tools::target(shell).join("outside");
        let archives = target.join("package");
        shell.remove_path(&archives)?;
        cmd!(
            shell,
            "cargo package --quiet --workspace --exclude xtask --exclude flexmesh-benches
            --no-verify --allow-dirty --target-dir {target}"
        )
        .run()?;
        let mut patches = String::from("[patch.crates-io]\n");
        for archive in shell.read_dir(archives)? {
            let file = archive.file_name().unwrap_or_default().to_string_lossy();
            if let Some(name) = file.strip_suffix(&format!("-{VERSION}.crate")) {
                cmd!(shell, "tar --extract --touch --file {archive} --directory {root}")
                    .quiet()
                    .run()?;
                let folder = folder_of(&root, name);
                patches += &format!("{name} = {{ path = '{}' }}\n", folder.display());
            }
        }
        shell.write_file(root.join("registry.toml"), patches)?;
        Ok(Self { root, target })
    }

    fn folder(&self, name: &str) -> PathBuf {
        folder_of(&self.root, name)
    }

    /// A command of Cargo's for which these packages stand in for the registry's.
    fn cargo<'a>(&self, shell: &'a Shell, command: &str) -> xshell::Cmd<'a> {
        let registry = self.root.join("registry.toml");
        self.cheaply(cmd!(shell, "cargo {command} --config {registry}"))
    }

    /// All these builds share a folder, and none is optimised.
    fn cheaply<'a>(&self, cargo: xshell::Cmd<'a>) -> xshell::Cmd<'a> {
        cargo.env("CARGO_TARGET_DIR", &self.target).envs([
            ("CARGO_INCREMENTAL", "0"),
            ("CARGO_PROFILE_DEV_OPT_LEVEL", "0"),
            ("CARGO_PROFILE_DEV_DEBUG", "false"),
            ("CXXFLAGS", "-O0"),
        ])
    }
}

fn folder_of(root: &Path, name: &str) -> PathBuf {
    root.join(format!("{name}-{VERSION}"))
}
