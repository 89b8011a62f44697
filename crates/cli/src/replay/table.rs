//! The report as a person reads it.

use std::fmt;

use flexmesh_model::{Bottleneck, Latency, Load};
use flexmesh_types::{BitRate, four_digits};
use itertools::Itertools;

use super::{
    Backend, groups, model,
    report::{OnCard, RealTime, Report, Setup},
};
use crate::{
    print::{self, columns, fields, percent, thousands},
    trace_args::describe,
};

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blocks =
            [self.setup_lines(), self.result_lines(), self.latency_table(), self.core_table()];
        let adapted = self.adaptive.as_ref().map(ToString::to_string);
        let more = [self.cipher_table(), groups::table("Tenant", &self.tenants), adapted];
        f.write_str(&blocks.into_iter().chain(more.into_iter().flatten()).join("\n\n"))
    }
}

impl Report {
    pub fn area_text(&self) -> String {
        print::area(self.area, &self.setup.area_unit)
    }

    pub fn watts_text(&self) -> Option<String> {
        self.watts.map(print::watts)
    }

    pub fn cipher_table(&self) -> Option<String> {
        groups::table("Cipher", &self.ciphers)
    }

    pub(super) fn backend_line(&self) -> String {
        let Setup { profile, cipher, .. } = &self.setup;
        match self.setup.backend {
            Backend::Model => model::provenance(profile, cipher),
            Backend::Cpu => format!("cpu, sealing with {cipher}: measured on this host"),
            Backend::Rtl => {
                format!("rtl, sealing with {cipher}: simulated cycle by cycle, not run on a board")
            }
            Backend::Vfio => {
                format!(
                    "vfio, sealing with {cipher}: by the wall clock, on a card that may be emulated"
                )
            }
        }
    }

    fn setup_lines(&self) -> String {
        let Setup { trace, cores, .. } = &self.setup;
        let is_sender = self.real_time.as_ref().is_some_and(|real| real.sender_is_core);
        let card = self.real_time.as_ref().and_then(|real| real.card.as_ref());
        let crossover = |size| format!("requests below {size} stay on the CPU");
        fields([
            (
                "Trace",
                Some(format!("{trace}: {} requests, {}", thousands(self.requests), self.bytes)),
            ),
            ("Shaping", describe(&self.setup.shaping)),
            ("Back end", Some(self.backend_line())),
            ("Device", card.and_then(|card| card.device.clone())),
            ("Scheduled on", card.map(|card| format!("the {}", card.schedule))),
            ("Assumed link", card.and_then(|card| card.link).map(|link| link.to_string())),
            ("Crossover", card.and_then(|card| card.crossover_bytes).map(crossover)),
            (
                if self.adaptive.as_ref().is_some() { "Cores at the start" } else { "Cores" },
                Some(cores.join(",") + if is_sender { " (core 0 is the sender)" } else { "" }),
            ),
            ("Policy", Some(self.setup.policy_line())),
        ])
    }

    fn result_lines(&self) -> String {
        let load = match (self.offered, self.capacity) {
            (Some(offered), Some(capacity)) => {
                format!(
                    "{offered}, {} of a capacity of {capacity}",
                    percent(offered.0 / capacity.0)
                )
            }
            (Some(offered), None) => offered.to_string(),
            (None, _) => "all at one instant".into(),
        };
        let verdict = match self.load {
            Load::Light => " (nearly idle)",
            Load::Carried => "",
            Load::Overloaded => " (overloaded)",
        };
        let is_simulated = matches!(self.setup.backend, Backend::Rtl);
        let by_wall_clock = self.real_time.as_ref().filter(|_| !is_simulated);
        let card = self.real_time.as_ref().and_then(|real| real.card.as_ref());
        let keys = |card: &OnCard| {
            let [loads, switches] = [card.key_loads, card.key_switches].map(thousands);
            format!("{loads} into the card's table, and {switches} from there into a core")
        };
        let per_area = four_digits(self.resource_efficiency);
        let per_watt = |gbps| format!("{} per W", BitRate(gbps * 1e9));
        fields([
            ("Offered load", Some(load + verdict)),
            ("Link", self.link_line()),
            ("Throughput", Some(self.throughput.to_string())),
            ("Reorder peak", Some(self.reorder_peak_bytes.to_string())),
            ("Resource efficiency", Some(format!("{per_area} bit/s per {}", self.setup.area_unit))),
            ("Power efficiency", self.power_efficiency.map(per_watt)),
            ("Averaged over time", self.adaptive.as_ref().map(|_| self.means_line())),
            ("Sender", by_wall_clock.map(|real| self.pace_line(real))),
            ("Key loads", card.map(keys)),
            (
                "Results",
                self.real_time.as_ref().map(|real| {
                    format!("{} failed; {} checked on a reference path", self.failed, real.checked)
                }),
            ),
        ])
    }

    fn means_line(&self) -> String {
        let joules = self.modelled.as_ref().and_then(|modelled| modelled.core_joules);
        let energy = joules.map(|joules| format!("{} J in the cores", four_digits(joules)));
        [Some(self.area_text()), self.watts_text(), energy].into_iter().flatten().join(", ")
    }

    pub fn link_line(&self) -> Option<String> {
        let modelled = self.modelled.as_ref()?;
        let verdict = match modelled.bottleneck {
            Bottleneck::Cores => "",
            Bottleneck::Link => "; it limits the capacity, so more cores would not help",
            Bottleneck::Depth => "; its round trip limits the capacity, so raise --depth",
        };
        Some(format!("{} busy{verdict}", percent(modelled.link_utilisation?)))
    }

    fn pace_line(&self, real: &RealTime) -> String {
        let verdict = if real.kept_pace { "kept the pace" } else { "could not keep the pace" };
        let late = percent(real.sent_late as f64 / self.requests as f64);
        format!("{verdict}: {late} sent late, and the longest lag was {}", real.sender_lag_ns.0)
    }

    fn latency_table(&self) -> String {
        let row = |name: &str, Latency { p50, p99, p999, max, mean }| {
            [name.into()]
                .into_iter()
                .chain([p50, p99, p999, max, mean].map(|time| time.to_string()))
                .collect()
        };
        let header =
            ["Latency", "median", "p99", "p99.9", "max", "mean"].map(String::from).to_vec();
        columns([
            header,
            row("Finished", self.latency_ns.0),
            row("In order", self.in_order_latency_ns.0),
        ])
    }

    fn core_table(&self) -> String {
        let share = |part: u64, whole: u64| percent(part as f64 / whole.max(1) as f64);
        let rows = self.per_core.iter().enumerate().map(|(number, core)| {
            [
                format!("{number} {}", core.name),
                share(core.requests, self.requests),
                share(core.bytes.0, self.bytes.0),
                percent(core.utilisation),
            ]
        });
        let header = ["Core", "requests", "bytes", "utilisation"].map(String::from);
        columns([header].into_iter().chain(rows))
    }
}

impl Setup {
    /// The thresholds and the age, in few characters.
    pub fn tuning(&self) -> String {
        let thresholds = self.thresholds.as_ref().filter(|sizes| !sizes.is_empty());
        let thresholds = thresholds.map(|sizes| sizes.iter().map(|size| size.0).join(",") + " B");
        thresholds.into_iter().chain(self.age.as_ref().map(|age| age.0.to_string())).join(", ")
    }

    pub fn policy_line(&self) -> String {
        let thresholds = self.thresholds.as_ref().filter(|sizes| !sizes.is_empty()).map(|sizes| {
            let origin = if self.thresholds_given { "" } else { " (chosen to balance the cores)" };
            format!("threshold {} B{origin}", sizes.iter().map(|size| size.0).join(","))
        });
        let parts = [
            Some(self.policy.clone()),
            thresholds,
            self.age.as_ref().map(|age| format!("age {}", age.0)),
            self.window.map(|window| format!("window {window}")),
            (self.depth > 1).then(|| format!("depth {}", self.depth)),
        ];
        parts.into_iter().flatten().join(", ")
    }
}

/// What to do if the load makes the latencies meaningless.
pub fn load_advice(report: &Report) -> Option<String> {
    let (finding, carried) = match report.load {
        Load::Carried => return None,
        Load::Light => {
            ("the load is far below capacity, so the cores mostly idle", report.capacity?)
        }
        Load::Overloaded => (
            "the load is above what these cores carry, so latency only measures the backlog",
            report.throughput,
        ),
    };
    // Requests that all arrive at once have no rate to scale.
    let rate = BitRate(0.8 * carried.0).to_string().replace(' ', "").replace("bit/s", "");
    Some(report.offered.map_or(finding.into(), |_| format!("{finding}; try --rate {rate}")))
}
