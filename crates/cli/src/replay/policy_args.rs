use flexmesh_scheduler::{Eligibility, Policy, PolicyName, Rank};
use flexmesh_types::{Bytes, Picos};
use itertools::Itertools;

use crate::usage::{one_of, wrong_usage};

#[derive(clap::Args)]
#[command(next_help_heading = "Scheduling")]
pub struct PolicyArgs {
    /// Which waiting request an idle core takes
    #[arg(long, default_value_t = Policy::default().name())]
    #[arg(value_parser = one_of::<PolicyName>(), ignore_case = true)]
    policy: PolicyName,
    /// The largest size for each kind of core but the last (size-split, steal, priority)
    /// [default: those that balance the cores]
    #[arg(long, value_name = "BYTES,...", value_delimiter = ',')]
    pub threshold: Option<Vec<Bytes>>,
    /// How long a request waits before its rank counts (priority) [default: 1us]
    #[arg(long, value_name = "TIME")]
    age: Option<Picos>,
    /// How many requests compete for a core [default: 256 for priority, 32 for match]
    #[arg(long, value_name = "N")]
    window: Option<usize>,
}

impl PolicyArgs {
    /// Refuses an option that would have no effect, rather than let it seem to have one.
    pub fn refuse_unused(&self) -> anyhow::Result<()> {
        use PolicyName::{Match, Priority, SizeSplit, Steal};
        for (option, given, users) in [
            ("--threshold", self.threshold.is_some(), &[SizeSplit, Steal, Priority][..]),
            ("--age", self.age.is_some(), &[Priority]),
            ("--window", self.window.is_some(), &[Priority, Match]),
        ] {
            if given && !users.contains(&self.policy) {
                let (policy, users) = (self.policy, users.iter().join(" or "));
                return Err(wrong_usage(format!(
                    "the policy {policy} does not use {option}; drop it, or choose --policy {users}"
                )));
            }
        }
        Ok(())
    }

    /// The policy. `balanced` is asked only for thresholds that are needed and not given.
    pub fn build(
        &self,
        balanced: impl FnOnce() -> anyhow::Result<Vec<Bytes>>,
    ) -> anyhow::Result<Policy> {
        let thresholds = || self.threshold.clone().map_or_else(balanced, Ok);
        Ok(match self.policy {
            PolicyName::RoundRobin => Policy::RoundRobin,
            PolicyName::Fifo => Policy::Fifo,
            PolicyName::SizeSplit => Policy::SizeSplit { thresholds: thresholds()? },
            PolicyName::Steal => Policy::Steal { thresholds: thresholds()? },
            PolicyName::Priority => Policy::Priority {
                thresholds: thresholds()?,
                window: self.window.unwrap_or(Policy::PRIORITY_WINDOW),
                rank: Rank::default(),
                eligibility: self.age.map(Eligibility::Age).unwrap_or_default(),
            },
            PolicyName::Match => {
                Policy::Match { window: self.window.unwrap_or(Policy::MATCH_WINDOW) }
            }
        })
    }
}
