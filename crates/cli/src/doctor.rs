//! `flexmesh doctor`

use std::fmt;

use anyhow::ensure;
use flexmesh_device::{
    doctor::{Finding, Host},
    pci,
};
use itertools::Itertools;
use serde::Serialize;

use crate::print::{Format, inert};

#[derive(clap::Args)]
pub struct Args {
    /// The card's PCI address [default: every card]
    #[arg(long, value_name = "ADDRESS")]
    device: Option<pci::Address>,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Report {
    ready: bool,
    checks: Vec<Check>,
}

#[derive(Serialize)]
struct Check {
    check: &'static str,
    verdict: String,
    finding: String,
    remedy: Option<String>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let findings = Host::this().examine(args.device);
    let faults = findings.iter().filter(|finding| finding.is_fault()).count();
    let checks = findings.iter().map(Check::of).collect();
    let printed = args.format.print(&Report { ready: faults == 0, checks });
    ensure!(faults == 0, "{faults} of {} checks found a fault", findings.len());
    printed
}

impl Check {
    fn of(finding: &Finding) -> Self {
        Self {
            check: finding.subject(),
            verdict: finding.verdict().to_string(),
            finding: finding.to_string(),
            remedy: finding.remedy(),
        }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:9}{:13}{}", self.verdict, self.check, inert(&self.finding))?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n{:22}run: {remedy}", ""))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.checks.iter().format("\n"))
    }
}
