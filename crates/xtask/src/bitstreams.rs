//! Places and routes the self-tests for the ULX3S board.

use std::os::unix::process::ExitStatusExt;

use anyhow::{Context, bail, ensure};
use serde::{Deserialize, Serialize};
use xshell::{Shell, cmd};

use crate::{
    manifest::{MANIFEST, Manifest, sha256},
    self_test::{self, SelfTest},
    tools,
};

const SYNTHESIS: &str = "synth_ecp5 -top self_test";
const PART: [&str; 5] = ["--85k", "--package", "CABGA381", "--speed", "6"];
const SEED: u32 = 1;

/// An hour of processor time, so that a busy machine gives the same outcome as an idle one.
const LIMITS: [&str; 2] = ["--cpu=3600:", "--core=0"];
const SIGXCPU: i32 = 24;

/// How nextpnr's errors start when the design is at fault, not the tool.
const MISFITS: [&str; 4] =
    ["Unable to place", "Unable to find legal placement", "Failed to route", "Max frequency"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Routing {
    /// Of the design's files and the tools' options.
    self_test_sha256: String,
    nextpnr: String,
    seed: u32,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Outcome {
    Built { bitstream: String, bitstream_sha256: String, fmax_mhz: f64, ecp5_luts: u64 },
    NotBuilt { no_bitstream: String },
}

/// Builds the stale bitstreams among `cores`, or among all if it is empty, one at a time.
pub fn write(shell: &Shell, cores: &[String]) -> anyhow::Result<()> {
    let mut tests = self_test::all(shell)?;
    for core in cores {
        ensure!(tests.iter().any(|test| test.top() == core), "no core `{core}` has a self-test");
    }
    tests.retain(|test| cores.is_empty() || cores.iter().any(|core| core == test.top()));
    for test in tests {
        if is_current(shell, &test)? {
            continue;
        }
        ensure!(
            Manifest::read(shell)?.core.iter().any(|entry| entry.source == test.source),
            "{MANIFEST} is stale: run `cargo xtask area` first"
        );
        test.simulate(shell, &tools::verilator(shell)?)?;
        let routing = Routing {
            self_test_sha256: fingerprint(&test),
            nextpnr: tools::nextpnr_version(shell)?,
            seed: SEED,
            outcome: build(shell, &test)?,
        };
        let mut manifest = Manifest::read(shell)?;
        let entry = manifest.core.iter_mut().find(|entry| entry.source == test.source);
        entry.with_context(|| format!("{} has changed meanwhile", test.top()))?.routing =
            Some(routing);
        manifest.write(shell)?;
    }
    Ok(())
}

/// Fails unless each bitstream was built from today's sources. It needs none of the tools.
pub fn check(shell: &Shell) -> anyhow::Result<()> {
    for test in self_test::all(shell)? {
        ensure!(
            is_current(shell, &test)?,
            "the bitstream of {} is stale: run `cargo xtask bitstreams`",
            test.top()
        );
    }
    Ok(())
}

fn is_current(shell: &Shell, test: &SelfTest) -> anyhow::Result<bool> {
    let manifest = Manifest::read(shell)?;
    let Some(routing) = manifest.entry(&test.source).and_then(|entry| entry.routing.as_ref())
    else {
        return Ok(false);
    };
    let file = shell.read_binary_file(path(test)).ok().map(sha256);
    let is_as_listed = match &routing.outcome {
        Outcome::Built { bitstream_sha256, .. } => file.as_ref() == Some(bitstream_sha256),
        Outcome::NotBuilt { .. } => file.is_none(),
    };
    Ok(is_as_listed
        && routing.self_test_sha256 == fingerprint(test)
        && routing.nextpnr == tools::nextpnr_version(shell)?
        && routing.seed == SEED)
}

fn fingerprint(test: &SelfTest) -> String {
    let files = test.files.values().map(String::as_str);
    sha256(files.chain([SYNTHESIS]).chain(PART).collect::<Vec<_>>().join("\0"))
}

fn path(test: &SelfTest) -> String {
    format!("bitstreams/{}.bit", test.top())
}

fn build(shell: &Shell, test: &SelfTest) -> anyhow::Result<Outcome> {
    let (yosys, [nextpnr, ecppack]) = (tools::yosys(shell)?, tools::nextpnr(shell)?);
    let (top, seed) = (test.top(), SEED.to_string());
    let destination = shell.current_dir().join(path(test));
    // nextpnr runs as WebAssembly, so it is given only files in its current folder.
    let folder = shell.create_dir(tools::target(shell).join("bitstreams").join(top))?;
    let _in_folder = shell.push_dir(&folder);
    test.write_files(shell)?;

    eprintln!("Building {top}, with logs in {}", folder.display());
    let script = format!(
        "read_verilog core.v; read_verilog -sv -DCORE={top} self_test.sv; {SYNTHESIS} -json net.json"
    );
    cmd!(shell, "{yosys} -q -q -l yosys.log -p {script}").run()?;
    let files = "--json net.json --lpf ulx3s.lpf --textcfg routed.config --report report.json";
    let run = cmd!(shell, "prlimit {LIMITS...} {nextpnr} {PART...} --seed {seed}")
        .args(files.split(' '))
        .args(["--log", "nextpnr.log"])
        .ignore_status()
        .output()?;
    if !run.status.success() {
        let log = String::from_utf8_lossy(&run.stderr);
        let Some(no_bitstream) = why_it_does_not_fit(run.status.signal(), &log) else {
            bail!("nextpnr failed on {top}: {}", log.lines().last().unwrap_or_default());
        };
        eprintln!("{top} has no bitstream, as {MANIFEST} will say: {no_bitstream}");
        shell.remove_path(destination)?;
        return Ok(Outcome::NotBuilt { no_bitstream });
    }

    cmd!(shell, "{ecppack} --compress routed.config self_test.bit").run()?;
    let report: serde_json::Value = serde_json::from_str(&shell.read_file("report.json")?)?;
    let clock = report["fmax"].as_object().and_then(|clocks| clocks.values().next());
    let fmax_mhz = clock.and_then(|clock| clock["achieved"].as_f64());
    let luts = report["utilization"]["TRELLIS_COMB"]["used"].as_u64();
    let (fmax_mhz, ecp5_luts) = fmax_mhz.zip(luts).context("report.json lacks a figure")?;
    shell.copy_file("self_test.bit", &destination)?;
    Ok(Outcome::Built {
        bitstream: path(test),
        bitstream_sha256: sha256(shell.read_binary_file(destination)?),
        fmax_mhz: (10.0 * fmax_mhz).floor() / 10.0,
        ecp5_luts,
    })
}

fn why_it_does_not_fit(signal: Option<i32>, log: &str) -> Option<String> {
    if signal == Some(SIGXCPU) {
        return Some("nextpnr did not finish in an hour of processor time".into());
    }
    let mut errors = log.lines().filter_map(|line| line.strip_prefix("ERROR: "));
    let misfit = errors.find(|error| MISFITS.iter().any(|start| error.starts_with(start)))?;
    Some(format!("nextpnr: {misfit}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_designs_own_failures_excuse_a_missing_bitstream() {
        let full = "Info: Placing\nERROR: Unable to place cell 'a', no BELs remaining\n1 error";
        assert!(why_it_does_not_fit(None, full).is_some_and(|why| why.contains("no BELs")));
        assert!(why_it_does_not_fit(Some(SIGXCPU), "").is_some_and(|why| why.contains("an hour")));
        assert_eq!(why_it_does_not_fit(None, "ERROR: Failed to open JSON file"), None);
        assert_eq!(why_it_does_not_fit(Some(9), ""), None);
    }
}
