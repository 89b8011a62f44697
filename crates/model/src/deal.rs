//! Traffic of several ciphers, or of several tenants, from a trace that knows of neither.

use std::num::NonZeroU32;

use flexmesh_types::FlowId;

/// Deals flows among some takers by weight. It goes by a flow's number alone, modulo the sum of
/// the weights.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deal {
    /// The running sums of the weights; never empty.
    ends: Vec<u64>,
}

impl Deal {
    /// `None` if there are no takers.
    pub fn new(weights: impl IntoIterator<Item = NonZeroU32>) -> Option<Self> {
        let ends = weights.into_iter().scan(0, |sum, weight| {
            *sum += u64::from(weight.get());
            Some(*sum)
        });
        Some(Self { ends: ends.collect() }).filter(|deal| deal.takers() > 0)
    }

    /// How many takers there are.
    pub fn takers(&self) -> usize {
        self.ends.len()
    }

    /// Who gets `flow`, from 0.
    #[inline]
    pub fn of(&self, flow: FlowId) -> usize {
        match self.ends[..] {
            [_, .., sum] => self.ends.partition_point(|&end| end <= flow.0 % sum),
            _ => 0,
        }
    }
}

/// One taker gets all.
impl Default for Deal {
    fn default() -> Self {
        Self { ends: vec![1] }
    }
}

/// The tenants of a replay, each with its weight in the cores' time. Flows are dealt evenly.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tenants(pub Vec<NonZeroU32>);

impl Tenants {
    /// Whose `flow` is, if there are tenants.
    #[inline]
    pub fn of(&self, flow: FlowId) -> Option<usize> {
        Some(flow.0.checked_rem(self.0.len() as u64)? as usize)
    }
}
