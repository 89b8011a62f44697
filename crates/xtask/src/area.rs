//! Counts what each core costs in a Xilinx UltraScale+ part.

use std::{collections::BTreeMap, path::Path, sync::Mutex, thread};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::{
    manifest::{self, Entry, Listing, MANIFEST, Manifest, Source},
    tools,
};

const SYNTHESIS: &str = "synth_xilinx -family xcup -flatten -noiopad";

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
        _ => synthesise(shell, &yosys, source),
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
    }
    .write(shell)
}

/// Fails unless the areas are those of today's cores. It needs no Yosys.
pub fn check(shell: &Shell) -> anyhow::Result<()> {
    let manifest = Manifest::read(shell)?;
    ensure!(
        manifest.xls_python == tools::xls_version(shell)?
            && manifest.synthesis == SYNTHESIS
            && manifest.core.into_iter().map(|entry| entry.source).eq(manifest::sources(shell)?),
        "{MANIFEST} is stale: run `cargo xtask area`"
    );
    Ok(())
}

fn synthesise(shell: &Shell, yosys: &Path, source: &Source) -> anyhow::Result<Area> {
    let Source { verilog, listing: Listing { top, .. }, .. } = source;
    let script =
        format!("read_verilog {verilog}; {SYNTHESIS} -top {top}; tee -o /dev/stdout stat -json");
    eprintln!("Synthesising {top}");
    let mut report: serde_json::Value =
        serde_json::from_str(&cmd!(shell, "{yosys} -q -p {script}").read()?)?;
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
