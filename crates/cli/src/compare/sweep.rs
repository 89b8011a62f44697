//! The settings that a comparison can vary.

use flexmesh_model::Design;
use flexmesh_scheduler::{Eligibility, Policy};
use flexmesh_types::{BitRate, Bytes, Picos};
use itertools::Itertools;

use crate::{
    html::{Axis, plots},
    replay::Report,
};

/// The one setting that a comparison varies, if any.
#[derive(clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Comparing")]
pub struct Sweep {
    /// Compare at each of these offered loads, such as 1G,2G,4G
    #[arg(long, value_name = "RATE,...", value_delimiter = ',', conflicts_with = "rate")]
    sweep_rate: Vec<BitRate>,
    /// Try each of these thresholds, on cores of two kinds
    #[arg(long, value_name = "BYTES,...", value_delimiter = ',')]
    sweep_threshold: Vec<Bytes>,
    /// Try each of these ages for priority, such as 0,1us,10us
    #[arg(long, value_name = "TIME,...", value_delimiter = ',')]
    sweep_age: Vec<Picos>,
}

impl Sweep {
    /// The loads to compare at; `None` is the trace's own.
    pub fn rates(&self) -> Vec<Option<BitRate>> {
        let rates = self.sweep_rate.iter().copied().sorted_by(|a, b| a.0.total_cmp(&b.0)).dedup();
        rates.map(Some).pad_using(1, |_| None).collect()
    }

    /// `design` with each swept value; nothing if it has no such setting.
    pub fn vary<'a>(&self, design: Design<'a>) -> Vec<Design<'a>> {
        if self.sweep_threshold.is_empty() && self.sweep_age.is_empty() {
            return vec![design];
        }
        let has_one_threshold = matches!(design.policy.thresholds(), Some([_]));
        let thresholds = (self.sweep_threshold.iter().unique().filter(|_| has_one_threshold))
            .map(|&size| design.policy.clone().with_thresholds(vec![size]));
        let ages = self.sweep_age.iter().unique().filter_map(|&age| {
            let mut policy = design.policy.clone();
            let Policy::Priority { eligibility, .. } = &mut policy else { return None };
            *eligibility = Eligibility::Age(age);
            Some(policy)
        });
        thresholds.chain(ages).map(|policy| Design { policy, ..design.clone() }).collect()
    }

    /// What a design must have for this sweep.
    pub fn needs(&self) -> &'static str {
        match self.sweep_age.is_empty() {
            true => "a threshold takes cores of two kinds, under size-split, steal or priority",
            false => "only priority has an age",
        }
    }

    /// The swept value in `run`, if it has one.
    pub fn value(&self, run: &Report) -> Option<f64> {
        let setup = &run.setup;
        match self {
            _ if !self.sweep_rate.is_empty() => Some(setup.shaping.rate?.0),
            _ if !self.sweep_age.is_empty() => Some(setup.age.as_ref()?.0.0 as f64),
            _ if self.sweep_threshold.is_empty() => None,
            _ => Some(setup.thresholds.as_ref()?.first()?.0 as f64),
        }
    }

    /// An axis for the swept `values`: logarithmic if they span much.
    pub fn axis(&self, values: &[f64]) -> Axis {
        let (title, label): (_, fn(f64) -> String) = match self {
            _ if !self.sweep_rate.is_empty() => ("Offered load", plots::rate_label),
            _ if !self.sweep_age.is_empty() => ("Age", plots::time_label),
            _ => ("Threshold", plots::size_label),
        };
        match values.iter().copied().minmax().into_option() {
            Some((least, most)) if least > 0.0 && most > 30.0 * least => {
                Axis::log(format!("{title} (log scale)"), [least, most], label)
            }
            _ => Axis::linear(title, values.iter().copied(), label).padded(0.02),
        }
    }
}
