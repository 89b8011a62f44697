//! Finds the hardware tools, and installs those that are missing in the target folder.

use std::path::PathBuf;

use anyhow::Context;
use xshell::{Shell, cmd};

const VERILATOR_VERSION: &str = "5.052";
const YOSYS_VERSION: &str = "0.69";
const REQUIREMENTS: [&str; 2] = ["hls/requirements.txt", "hls/requirements-xls.txt"];

pub fn folder(shell: &Shell) -> PathBuf {
    let target = shell.var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into());
    shell.current_dir().join(target).join("tools")
}

/// A Python that has XLS, ruff and mypy.
pub fn python(shell: &Shell) -> anyhow::Result<PathBuf> {
    let environment = folder(shell).join("python");
    let python = environment.join("bin/python");
    let receipt = environment.join("installed.txt");
    let wanted: String =
        REQUIREMENTS.iter().map(|file| shell.read_file(file)).collect::<Result<_, _>>()?;
    if !python.exists() || shell.read_file(&receipt).ok().as_ref() != Some(&wanted) {
        cmd!(shell, "python3 -m venv --clear {environment}")
            .run()
            .context("XLS needs Python 3.11 or later, with its venv module")?;
        for file in REQUIREMENTS {
            cmd!(shell, "{python} -m pip install --quiet --no-compile --requirement {file}")
                .run()?;
        }
        shell.write_file(receipt, wanted)?;
    }
    Ok(python)
}

/// The Verilator that `VERILATOR` names, or else the one on `PATH`, or else a new one.
pub fn verilator(shell: &Shell) -> anyhow::Result<PathBuf> {
    if let Some(named) = shell.var_os("VERILATOR") {
        Ok(named.into())
    } else if version(shell, "verilator").is_some() {
        Ok("verilator".into())
    } else {
        from_conda_forge(shell, "verilator", VERILATOR_VERSION)
    }
}

/// One version of Yosys only, since areas differ between versions.
pub fn yosys(shell: &Shell) -> anyhow::Result<PathBuf> {
    let wanted = format!("Yosys {YOSYS_VERSION}");
    if version(shell, "yosys").is_some_and(|version| version.starts_with(&wanted)) {
        Ok("yosys".into())
    } else {
        from_conda_forge(shell, "yosys", YOSYS_VERSION)
    }
}

/// The version of `xls-python` that is pinned.
pub fn xls_version(shell: &Shell) -> anyhow::Result<String> {
    let requirements = shell.read_file(REQUIREMENTS[1])?;
    let pin = requirements.split_whitespace().find_map(|word| word.strip_prefix("xls-python=="));
    Ok(pin.context("xls-python is not pinned")?.into())
}

fn version(shell: &Shell, program: &str) -> Option<String> {
    cmd!(shell, "{program} --version").ignore_stderr().read().ok()
}

fn from_conda_forge(shell: &Shell, name: &str, version: &str) -> anyhow::Result<PathBuf> {
    let prefix = folder(shell).join(format!("{name}-{version}"));
    let program = prefix.join("bin").join(name);
    if !program.exists() {
        let source = ["--override-channels", "--channel", "conda-forge"];
        cmd!(
            shell,
            "micromamba create --yes --quiet --prefix {prefix} {source...} {name}={version}"
        )
        .run()
        .with_context(|| format!("put {name} {version} on PATH, or micromamba to fetch it"))?;
    }
    Ok(program)
}
