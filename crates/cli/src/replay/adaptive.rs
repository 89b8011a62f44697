//! `--adaptive`: its options, and what it adds to a report.

use std::{fmt, num::NonZeroUsize, slice};

use flexmesh_histogram::Sizes;
use flexmesh_model::{Adaptation, Card, Metrics, Profile, Slot, Stage};
use flexmesh_types::{BitRate, Bytes, Picos, four_digits};
use itertools::Itertools;
use serde::Serialize;

use super::report::{InNanos, in_gbps};
use crate::{
    print::{columns, fields, percent, thousands},
    study::mix_name,
};

const CHANGES_SHOWN: usize = 24;

#[derive(clap::Args)]
#[command(next_help_heading = "Adapting")]
pub struct AdaptiveArgs {
    /// Change the cores as the load changes, starting from --cores
    #[arg(long)]
    adaptive: bool,
    /// How often to read the counts and plan again [default: 1s]
    #[arg(long, value_name = "TIME", requires = "adaptive")]
    interval: Option<Picos>,
    /// How long it takes to load a core into a slot [default: 100ms]
    #[arg(long, value_name = "TIME", requires = "adaptive")]
    switch_time: Option<Picos>,
    /// How many cores the card has room for [default: 16]
    #[arg(long, value_name = "N", requires = "adaptive")]
    slots: Option<usize>,
    /// Add capacity when the load takes more than this share of it [default: 0.7]
    #[arg(long, value_name = "SHARE", requires = "adaptive")]
    utilisation: Option<f64>,
    /// Change to cheaper cores only after they would have done for N intervals [default: 3]
    #[arg(long, value_name = "N", requires = "adaptive")]
    patience: Option<NonZeroUsize>,
    /// The card cannot be reconfigured: only park cores and retune the thresholds
    #[arg(long, requires = "adaptive", conflicts_with_all = ["slots", "switch_time"])]
    fixed_cores: bool,
}

impl AdaptiveArgs {
    pub fn settings(&self) -> Option<Adaptation> {
        let usual = Adaptation::default();
        let reconfigurable = Card::Reconfigurable {
            slots: self.slots.unwrap_or(Card::SLOTS),
            switch_time: self.switch_time.unwrap_or(Card::SWITCH_TIME),
        };
        self.adaptive.then_some(Adaptation {
            interval: self.interval.unwrap_or(usual.interval),
            utilisation: self.utilisation.unwrap_or(usual.utilisation),
            patience: self.patience.unwrap_or(usual.patience),
            card: if self.fixed_cores { Card::Fixed } else { reconfigurable },
        })
    }
}

/// What the orchestrator did.
#[derive(Serialize)]
pub struct Adapted {
    interval_ns: InNanos<Picos>,
    /// Absent if the card cannot be reconfigured.
    switch_time_ns: Option<InNanos<Picos>>,
    utilisation: f64,
    patience: NonZeroUsize,
    slots: usize,
    /// How many cores were loaded.
    pub reconfigurations: u64,
    pub stages: Vec<StageReport>,
}

/// How the card stood from one change to the next.
#[derive(Serialize)]
pub struct StageReport {
    pub start_ns: InNanos<Picos>,
    /// Up to the last that the run ever fills.
    pub slots: Vec<SlotReport>,
    pub serving: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thresholds: Option<Vec<Bytes>>,
    /// For the sizes of the whole run.
    #[serde(rename = "capacity_gbps", serialize_with = "in_gbps")]
    pub capacity: Option<BitRate>,
    pub area: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core_watts: Option<f64>,
}

#[derive(Serialize)]
pub struct SlotReport {
    pub state: &'static str,
    pub core: Option<String>,
}

impl Adapted {
    pub fn new(
        settings: Adaptation,
        stages: &[Stage],
        profile: &Profile,
        (metrics, depth): (&Metrics, usize),
    ) -> Self {
        if metrics.requests > 0 && metrics.last_arrival < settings.interval {
            let note = "the trace is shorter than --interval; lower that, or add --loop or --phase";
            crate::print::remark("note", note);
        }
        let filled = |stage: &Stage| stage.slots.iter().rposition(|&slot| slot != Slot::Empty);
        let used = stages.iter().filter_map(filled).max().map_or(0, |last| last + 1);
        let slot = |&slot: &Slot| SlotReport {
            state: slot.into(),
            core: slot.kind().map(|kind| profile.kinds[kind].name.clone()),
        };
        let by_class = if profile.is_mix() {
            metrics.sizes_by_class()
        } else {
            slice::from_ref(&metrics.sizes)
        };
        let sizes = by_class.iter().map(Sizes::coarsened).collect_vec();
        let stage = |stage: &Stage| {
            let serving = stage.serving(profile);
            StageReport {
                start_ns: InNanos(stage.start),
                slots: stage.slots[..used].iter().map(slot).collect(),
                serving: serving
                    .iter()
                    .flat_map(|set| set.iter())
                    .map(|k| k.name.clone())
                    .collect(),
                thresholds: stage.policy.thresholds().map(Vec::from),
                capacity: serving.and_then(|cores| cores.capacity_at(depth, &sizes).0),
                area: stage.area(profile),
                core_watts: stage.core_watts(profile),
            }
        };
        Self {
            interval_ns: InNanos(settings.interval),
            switch_time_ns: match settings.card {
                Card::Reconfigurable { switch_time, .. } => Some(InNanos(switch_time)),
                Card::Fixed => None,
            },
            utilisation: settings.utilisation,
            patience: settings.patience,
            slots: stages[0].slots.len(),
            reconfigurations: stages.iter().filter(|stage| stage.loads).count() as u64,
            stages: stages.iter().map(stage).collect(),
        }
    }

    /// For each slot in use, the kinds that it held.
    pub fn slot_names(&self) -> Vec<String> {
        let held = |slot: usize| {
            self.stages
                .iter()
                .filter_map(|stage| stage.slots[slot].core.as_ref())
                .unique()
                .join("/")
        };
        (0..self.stages[0].slots.len()).map(held).collect()
    }
}

impl fmt::Display for Adapted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let card = match &self.switch_time_ns {
            Some(time) => format!("{} slots, {} to load one", self.slots, time.0),
            None => "the cores are fixed, and can only be parked".into(),
        };
        let (interval, most) = (self.interval_ns.0, percent(self.utilisation));
        let heading = fields([
            (
                "Orchestrator",
                Some(format!("every {interval}, for at most {most} of capacity; {card}")),
            ),
            ("Reconfigurations", Some(thousands(self.reconfigurations))),
        ]);
        let is_same = |a: &&StageReport, b: &&StageReport| {
            a.serving == b.serving && a.thresholds == b.thresholds
        };
        let changes = self.stages.iter().dedup_by(is_same).collect_vec();
        let has_thresholds = changes[0].thresholds.is_some();
        let rows = changes.iter().take(CHANGES_SHOWN).map(|stage| {
            let thresholds = stage.thresholds.iter().flatten().map(|size| size.0).join(",");
            let serving =
                if stage.serving.is_empty() { "none".into() } else { mix_name(&stage.serving) };
            let capacity = stage.capacity.map_or(String::new(), |rate| rate.to_string());
            let start = format!("{} s", four_digits(stage.start_ns.0.seconds()));
            [start, serving, capacity, thresholds].into_iter().take(3 + usize::from(has_thresholds))
        });
        let header = ["From", "serving", "capacity", "thresholds"].map(String::from);
        let header = header.into_iter().take(3 + usize::from(has_thresholds));
        write!(f, "{heading}\n\n{}", columns([header].into_iter().chain(rows)))?;
        match changes.len().saturating_sub(CHANGES_SHOWN) {
            0 => Ok(()),
            more => write!(f, "\nand {} more, which --json lists", thousands(more as u64)),
        }
    }
}
