use std::cell::Cell;

use flexmesh_histogram::Sizes;
use flexmesh_scheduler::Policy;
use flexmesh_types::{BitRate, Picos, Request};

use crate::{
    CoreSet, Load, Metrics, Observer, Recorder, Served, SimulationError, Simulator, Tenants,
};

/// Some cores, and how they are scheduled.
#[derive(Clone, Debug)]
pub struct Design<'a> {
    /// The cores.
    pub cores: CoreSet<'a>,
    /// The policy, whose thresholds must suit the cores.
    pub policy: Policy,
    /// How many requests may be committed to a core at once; at least 1.
    pub depth: usize,
}

/// A design, and what its replay came to.
#[derive(Clone, Debug)]
pub struct Trial<'a> {
    /// What was replayed.
    pub design: Design<'a>,
    /// The result.
    pub metrics: Metrics,
}

impl<'a> Design<'a> {
    /// `cores` under each policy that can serve them in an order of its own, with the thresholds
    /// that balance `sizes`. The simpler policies come first.
    pub fn each_policy(cores: &CoreSet<'a>, depth: usize, sizes: &Sizes) -> Vec<Self> {
        let policies = if cores.iter().count() == 1 {
            vec![Policy::Fifo, Policy::priority(Vec::new())]
        } else if cores.kind_count() == 1 {
            vec![Policy::Fifo, Policy::RoundRobin, Policy::priority(Vec::new())]
        } else {
            let thresholds = cores.balanced_thresholds(sizes);
            vec![
                Policy::Fifo,
                Policy::RoundRobin,
                Policy::default(),
                Policy::SizeSplit { thresholds: thresholds.clone() },
                Policy::Steal { thresholds: thresholds.clone() },
                Policy::priority(thresholds),
            ]
        };
        policies.into_iter().map(|policy| Self { cores: cores.clone(), policy, depth }).collect()
    }

    /// Replays `requests`, and shows each to `observer`.
    ///
    /// # Panics
    /// If the policy or the depth does not suit the cores.
    pub fn replay(
        self,
        requests: &[Request],
        observer: impl Observer,
    ) -> Result<Trial<'a>, SimulationError> {
        let mut simulator = self.simulator(observer);
        simulator.feed(requests)?;
        Ok(Trial { metrics: simulator.finish()?, design: self })
    }

    /// Replays `strides`, but gives up after one by whose end over `allowed` requests have been
    /// released later than `late_after`.
    pub(crate) fn replay_unless_late(
        &self,
        strides: impl Iterator<Item: AsRef<[Request]>>,
        late_after: Picos,
        allowed: u64,
    ) -> Result<Option<Metrics>, SimulationError> {
        let late = Cell::new(0);
        let mut simulator = self.simulator(|served: &Served, release: Picos| {
            late.set(late.get() + u64::from(release - served.job.arrival > late_after));
        });
        for stride in strides {
            simulator.feed(stride.as_ref())?;
            if late.get() > allowed {
                return Ok(None);
            }
        }
        let metrics = simulator.finish()?;
        Ok((late.get() <= allowed).then_some(metrics))
    }

    fn simulator<O: Observer>(&self, observer: O) -> Simulator<'a, Recorder<O>> {
        let recorder = Recorder::new(self.cores.iter().count(), observer)
            .grouped(self.cores.profile(), &Tenants::default());
        Simulator::with_sink(&self.cores, self.policy.clone(), self.depth, recorder)
            .expect("the policy and the depth suit the cores")
    }
}

impl Trial<'_> {
    /// What a goal judges it by: [`Metrics::worst_p99`].
    pub fn p99(&self) -> Picos {
        self.metrics.worst_p99()
    }

    /// What its cores could carry of the sizes that they had.
    pub fn capacity(&self) -> Option<BitRate> {
        self.design.cores.capacity_at(self.design.depth, self.metrics.sizes_by_class()).0
    }

    /// Whether the cores kept up: they are not [`Load::Overloaded`], and were done within 5% of the
    /// trace's span, plus the time of its largest request. A trace that spans no time has no rate
    /// to keep up with.
    pub fn carries_load(&self) -> bool {
        let (cores, metrics) = (&self.design.cores, &self.metrics);
        if metrics.offered().is_none() {
            return true;
        }
        let largest = metrics.sizes.max().unwrap_or_default();
        let slowest = cores.iter().map(|kind| cores.profile().lone_latency(kind, largest)).max();
        let allowed = metrics.last_arrival.seconds() / 0.95 + slowest.unwrap_or_default().seconds();
        metrics.last_finish.seconds() <= allowed
            && metrics.load(self.capacity()) != Load::Overloaded
    }
}
