//! Generates and checks what is in `hls/`.

use std::{collections::BTreeMap, ffi::OsString, path::Path};

use anyhow::ensure;
use xshell::{Shell, cmd};

use crate::tools;

pub const GENERATED: &str = "hls/generated";

/// The contents of a folder, by file name.
type Files = BTreeMap<OsString, String>;

pub fn write_verilog(shell: &Shell) -> anyhow::Result<()> {
    let files = generate(shell)?;
    shell.remove_path(GENERATED)?;
    for (name, verilog) in files {
        shell.write_file(Path::new(GENERATED).join(name), verilog)?;
    }
    Ok(())
}

pub fn check(shell: &Shell, verilator: &Path) -> anyhow::Result<()> {
    lint_python(shell)?;
    ensure!(
        generate(shell)? == read_files(shell, Path::new(GENERATED))?,
        "{GENERATED} is stale: run `cargo xtask verilog`"
    );
    for verilog in shell.read_dir(GENERATED)? {
        cmd!(shell, "{verilator} --lint-only -Wall {verilog}").run()?;
    }
    Ok(())
}

fn lint_python(shell: &Shell) -> anyhow::Result<()> {
    let python = tools::python(shell)?;
    let cache = tools::folder(shell).join("mypy-cache");
    let _in_hls = shell.push_dir("hls");
    cmd!(shell, "{python} -m ruff format --no-cache --check").run()?;
    cmd!(shell, "{python} -m ruff check --no-cache").run()?;
    cmd!(shell, "{python} -m mypy --cache-dir {cache} .").run()?;
    Ok(())
}

fn generate(shell: &Shell) -> anyhow::Result<Files> {
    let python = tools::python(shell)?;
    let temporary = shell.create_temp_dir()?;
    let folder = temporary.path();
    cmd!(shell, "{python} hls/generate.py {folder}").run()?;
    read_files(shell, folder)
}

fn read_files(shell: &Shell, folder: &Path) -> anyhow::Result<Files> {
    let read =
        |path: &Path| Ok((path.file_name().unwrap_or_default().into(), shell.read_file(path)?));
    shell.read_dir(folder)?.iter().map(|path| read(path)).collect()
}
