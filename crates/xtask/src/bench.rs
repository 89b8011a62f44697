//! Runs the benchmarks that have a peer, and prints only their ratios.

use xshell::{Shell, cmd};

const RACES: &str =
    "^(stats|replay|tenants|runtime/(queue|two|stream)|rocca-s/.*/seal/(64|1500|mmtc))";

pub fn run(shell: &Shell) -> anyhow::Result<()> {
    // Without it, the `rocca` crate is 15 times slower than it can be.
    if cfg!(target_arch = "x86_64") && shell.var_os("RUSTFLAGS").is_none() {
        shell.set_var("RUSTFLAGS", "-C target-feature=+aes");
    }
    let has_ipsec_mb = shell.path_exists("/usr/include/intel-ipsec-mb.h");
    let features = if has_ipsec_mb { "ipsec-mb" } else { "" };
    let bench = |name: &str| {
        cmd!(shell, "cargo bench --quiet -p flexmesh-benches --features={features} --bench {name}")
    };
    for name in ["commands", "ciphers", "runtime"] {
        let times = ["--warm-up-time", "0.2", "--measurement-time", "0.5", "--quiet"];
        bench(name).arg("--no-run").quiet().run()?;
        eprintln!("Running the benchmark `{name}`");
        let output = bench(name).args(["--", RACES]).args(times).ignore_stderr().read()?;
        let findings = output.lines().filter(|line| line.starts_with("skipped: "));
        let ratios = output.lines().filter_map(|line| line.strip_prefix("ratio: "));
        ratios.chain(findings).for_each(|line| println!("{line}"));
    }
    if has_ipsec_mb {
        bench("ipsec_mb").quiet().run()?;
    } else {
        println!("skipped: ipsec-mb is not installed");
    }
    Ok(())
}
