//! Counts what each core, the shell and the scheduler cost in a Xilinx UltraScale+ part.

use std::{collections::BTreeMap, path::Path, sync::Mutex, thread};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::{
    manifest::{self, Entry, MANIFEST, Manifest, Part, Source},
    tools, top,
};

const SYNTHESIS: &str = "synth_xilinx -family xcup -flatten -noiopad";

/// Each with its name, its module and its parameters.
const PARTS: [(&str, &str, &str); 3] = [
    ("shell with 2 slots", "flexmesh_shell", "-G SLOTS=2 -G HAS_SCHEDULER=0 -G HAS_TASKS=0"),
    (
        "shell with 2 slots that also take block cores",
        "flexmesh_shell",
        "-G SLOTS=2 -G HAS_SCHEDULER=0",
    ),
    ("scheduler", "flexmesh_scheduler", ""),
];

/// A large core takes Yosys several gigabytes.
const SYNTHESES_AT_ONCE: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Area {
    luts: u32,
    flip_flops: u32,
    lut_rams: u32,
    block_rams: u32,
    dsps: u32,
}

/// Synthesises the cores whose Verilog the manifest has not counted.
pub fn write(shell: &Shell) -> anyhow::Result<()> {
    let yosys = tools::yosys(shell)?;
    let yosys_version = tools::yosys_version(shell, &yosys)?;
    let sources = manifest::sources(shell)?;
    let old = Manifest::read(shell)?;
    let same_method = old.yosys == yosys_version && old.synthesis == SYNTHESIS;
    let area_of = |shell: &Shell, source: &Source| match old.entry(source) {
        Some(entry) if same_method && entry.source.verilog_sha256 == source.verilog_sha256 => {
            Ok(entry.area)
        }
        _ => synthesise(
            shell,
            &yosys,
            &format!("read_verilog {}", source.verilog),
            &source.listing.top,
        ),
    };

    let mut areas: Vec<_> = sources.iter().map(|_| None).collect();
    let waiting = Mutex::new(sources.iter().zip(&mut areas));
    let next = || waiting.lock().expect("a synthesis thread panicked").next();
    thread::scope(|scope| {
        for shell in vec![shell.clone(); SYNTHESES_AT_ONCE] {
            scope.spawn(move || {
                while let Some((source, area)) = next() {
                    *area = Some(area_of(&shell, source));
                }
            });
        }
    });

    let part = |(name, top, parameters): (&str, &str, &str)| {
        let sources_sha256 = parts_sha256(shell)?;
        let is_counted = |part: &&Part| part.name == name && part.sources_sha256 == sources_sha256;
        let area = match old.part.iter().find(is_counted) {
            Some(part) if same_method => part.area,
            _ => {
                let files =
                    top::shell_sources(shell)?.into_iter().map(|file| file.display().to_string());
                let files =
                    files.filter(|file| !file.ends_with("flexmesh_card.sv")).collect::<Vec<_>>();
                synthesise(
                    shell,
                    &yosys,
                    &format!("read_slang --top {top} {parameters} {}", files.join(" ")),
                    top,
                )?
            }
        };
        anyhow::Ok(Part { name: name.into(), top: top.into(), sources_sha256, area })
    };
    let parts = PARTS.into_iter().map(part).collect::<Result<_, _>>()?;

    // Routing may have added to the manifest in the meantime.
    let latest = Manifest::read(shell)?;
    let entry = |(source, area): (Source, anyhow::Result<Area>)| {
        let routing = latest.entry(&source).and_then(|entry| entry.routing.clone());
        Ok(Entry { source, area: area?, routing })
    };
    let counted = sources.into_iter().zip(areas.into_iter().flatten());
    Manifest {
        xls_python: tools::xls_version(shell)?,
        yosys: yosys_version,
        synthesis: SYNTHESIS.into(),
        core: counted.map(entry).collect::<anyhow::Result<_>>()?,
        part: parts,
    }
    .write(shell)
}

/// Fails unless the areas are those of today's cores. It needs no Yosys.
pub fn check(shell: &Shell) -> anyhow::Result<()> {
    let manifest = Manifest::read(shell)?;
    ensure!(
        manifest.xls_python == tools::xls_version(shell)?
            && manifest.synthesis == SYNTHESIS
            && manifest
                .part
                .iter()
                .map(|part| &part.sources_sha256)
                .eq([&parts_sha256(shell)?; PARTS.len()])
            && manifest.core.into_iter().map(|entry| entry.source).eq(manifest::sources(shell)?),
        "{MANIFEST} is stale: run `cargo xtask area`"
    );
    Ok(())
}

fn parts_sha256(shell: &Shell) -> anyhow::Result<String> {
    let texts = top::shell_sources(shell)?.into_iter().map(|file| shell.read_file(file));
    Ok(manifest::sha256(texts.collect::<Result<String, _>>()?))
}

fn synthesise(shell: &Shell, yosys: &Path, read: &str, top: &str) -> anyhow::Result<Area> {
    let script = format!("{read}; {SYNTHESIS} -top {top}; tee -o /dev/stdout stat -json");
    eprintln!("Synthesising {top}");
    let mut report: serde_json::Value =
        serde_json::from_str(&cmd!(shell, "{yosys} -q -w Resizing -p {script}").read()?)?;
    Ok(Area::of(&serde_json::from_value(report["design"]["num_cells_by_type"].take())?))
}

impl Area {
    fn of(cells: &BTreeMap<String, u32>) -> Self {
        let count = |prefixes: &[&str]| -> u32 {
            let counts = |cell: &str| prefixes.iter().any(|prefix| cell.starts_with(prefix));
            cells.iter().filter(|(cell, _)| counts(cell)).map(|(_, count)| count).sum()
        };
        Self {
            luts: count(&["LUT"]),
            flip_flops: count(&["FD"]),
            lut_rams: count(&["RAM", "SRL"]) - count(&["RAMB"]),
            block_rams: count(&["RAMB", "URAM"]),
            dsps: count(&["DSP"]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cell_counts_towards_one_figure_at_most() {
        let cells = [
            ("LUT1", 1),
            ("LUT6", 2),
            ("MUXF7", 4),
            ("FDRE", 8),
            ("RAM64M", 16),
            ("SRL16E", 32),
            ("RAMB18E2", 64),
            ("DSP48E2", 128),
        ];
        assert_eq!(
            Area::of(&cells.map(|(cell, count)| (cell.into(), count)).into()),
            Area { luts: 3, flip_flops: 8, lut_rams: 48, block_rams: 64, dsps: 128 }
        );
    }
}
