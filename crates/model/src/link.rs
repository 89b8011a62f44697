use flexmesh_histogram::Sizes;
use flexmesh_types::{BitRate, Bytes, Picos};

use crate::curve::Curve;

/// The link between the host and the card, which all the cores share.
#[derive(Clone, Debug)]
pub struct Link {
    /// What it carries each way.
    pub bandwidth: BitRate,
    /// A request's size is rounded up to a multiple of this, which is above 0.
    pub beat: Bytes,
    /// What each request adds on the link.
    pub overhead: Bytes,
    /// From committing a request until its first byte can reach the card.
    pub inbound: Picos,
    /// From the core's finish until the host sees it.
    pub outbound: Picos,
    /// How many requests a core needs committed at once to hide the round trip.
    pub depth: usize,
    /// Whether the scheduler is behind it, on the card. Requests then cross it as they arrive, and
    /// a core needs no depth.
    pub schedules: bool,
    /// How far a core of a card that schedules may run ahead of the way back, if there is a limit.
    pub lead: Option<Picos>,
    /// The host's CPU time to submit a request and take its result, if known.
    pub host_time: Option<Curve>,
}

impl Link {
    /// How long a request occupies the link. It saturates at [`Picos::MAX`].
    #[inline]
    pub fn transfer_time(&self, size: Bytes) -> Picos {
        let bytes = size.0.div_ceil(self.beat.0) as f64 * self.beat.0 as f64;
        Picos(((bytes + self.overhead.0 as f64) * 8e12 / self.bandwidth.0 + 0.5) as u64)
    }

    /// What the link adds to the latency of a request that has it to itself.
    pub fn delay(&self, size: Bytes) -> Picos {
        Picos(self.transfer_time(size).0.saturating_add((self.inbound + self.outbound).0))
    }

    /// For how many seconds all of `sizes` occupy the link.
    pub fn busy_seconds(&self, sizes: &Sizes) -> f64 {
        sizes.iter().map(|&(size, count)| self.transfer_time(size).seconds() * count as f64).sum()
    }
}
