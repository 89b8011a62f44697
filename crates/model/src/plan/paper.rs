//! The analytical model of the paper's Appendix C, as it is printed.

use flexmesh_scheduler::Policy;
use flexmesh_types::Bytes;
use itertools::Itertools;

use super::Planner;
use crate::{CoreKind, CoreSet, Design};

/// How far from the best a design may be, each between 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Tolerances {
    /// Above the least expected latency.
    pub latency: f64,
    /// Below the highest expected resource efficiency.
    pub efficiency: f64,
    /// Below the load of each bin.
    pub throughput: f64,
}

/// What the paper's model chooses.
#[derive(Clone, Debug)]
pub struct PaperChoice<'a> {
    /// The single cores and pairs that are within the tolerances.
    pub feasible: Vec<CoreSet<'a>>,
    /// The chosen instances of those together, under the paper's `priority` policy.
    pub design: Design<'a>,
    /// The load of the busiest bin as a share of the chosen capacity, which is all that the model
    /// checks.
    pub busiest_bin: f64,
    /// The sum of those shares over all bins, which is what the cores are asked for.
    pub all_bins: f64,
}

/// Why the paper's model chooses nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PaperError {
    /// The model needs a rate.
    #[error("the requests all arrive at once or carry no bytes, so the paper's model has no load")]
    NoLoad,
    /// The two filters leave nothing.
    #[error("no design is within the tolerances of both the least latency and the best efficiency")]
    NoneFeasible,
    /// The constraints need more cores than the goal allows.
    #[error("no combination of up to {0} cores meets the paper's constraint for every bin")]
    TooManyCores(usize),
}

/// One of the paper's designs: a core or a pair.
struct Variant<'a> {
    cores: CoreSet<'a>,
    /// Bits a second for each bin.
    throughput: Vec<f64>,
    latency: f64,
    efficiency: f64,
}

impl<'a> Variant<'a> {
    /// `bins` are the mean size and the count of each.
    fn new(cores: CoreSet<'a>, bins: &[(Bytes, u64)]) -> Self {
        let seconds = |kind: &CoreKind, size| kind.service_time(size).seconds().max(1e-12);
        let throughput =
            |size| cores.iter().map(|kind| bits(size) / seconds(kind, size)).sum::<f64>();
        let latency = |size| cores.iter().map(|kind| seconds(kind, size)).fold(f64::MAX, f64::min);
        let expected = |figure: &dyn Fn(Bytes) -> f64| {
            bins.iter().map(|&(size, count)| count as f64 * figure(size)).sum::<f64>()
                / bins.iter().map(|&(_, count)| count as f64).sum::<f64>()
        };
        Self {
            throughput: bins.iter().map(|&(size, _)| throughput(size)).collect(),
            latency: expected(&latency),
            efficiency: expected(&|size| throughput(size) / cores.area()),
            cores,
        }
    }
}

impl<'a> Planner<'a> {
    /// The paper's choice. Of the goal it knows only the most cores.
    pub fn as_paper(&self, tolerances: Tolerances) -> Result<PaperChoice<'a>, PaperError> {
        let ends = self.requests.first().zip(self.requests.last());
        let span = ends.map(|(first, last)| (last.arrival - first.arrival).seconds());
        let span = span.filter(|&span| span > 0.0 && self.sizes.bytes() > Bytes(0));
        let (span, bins) = (span.ok_or(PaperError::NoLoad)?, self.sizes.coarsened());
        let loads =
            bins.iter().map(|&(size, count)| count as f64 * bits(size) / span).collect_vec();

        let largest = self.profile.kinds.len() - 1;
        let kinds = ((0..=largest).map(|kind| vec![kind]))
            .chain((0..=largest).map(|kind| vec![kind; 2]))
            .chain((0..largest).map(|kind| vec![kind, largest]));
        let mut feasible =
            kinds.map(|kinds| Variant::new(CoreSet::of(self.profile, kinds), &bins)).collect_vec();
        let latency = feasible.iter().map(|variant| variant.latency).fold(f64::MAX, f64::min);
        let efficiency = feasible.iter().map(|variant| variant.efficiency).fold(0.0, f64::max);
        feasible.retain(|variant| {
            variant.latency <= (1.0 + tolerances.latency) * latency
                && variant.efficiency >= (1.0 - tolerances.efficiency) * efficiency
        });
        if feasible.is_empty() {
            return Err(PaperError::NoneFeasible);
        }

        let wanted = loads.iter().map(|load| (1.0 - tolerances.throughput) * load).collect_vec();
        let most = self.goal.max_cores.get();
        let mut program = Program { wanted, best: None };
        program.extend(&mut Vec::new(), &feasible, most);
        let (_, chosen) = program.best.ok_or(PaperError::TooManyCores(most))?;
        let shares = (loads.iter().enumerate().filter(|&(_, &load)| load > 0.0))
            .map(|(bin, load)| load / capacity(&chosen, bin))
            .collect_vec();
        let kinds = chosen.iter().flat_map(|variant| variant.cores.places()).copied().collect();
        let cores = CoreSet::of(self.profile, kinds);
        let policy = Policy::priority(cores.balanced_thresholds(self.sizes));
        Ok(PaperChoice {
            design: Design { cores, policy, depth: self.depth },
            busiest_bin: shares.iter().copied().fold(0.0, f64::max),
            all_bins: shares.iter().sum(),
            feasible: feasible.iter().map(|variant| variant.cores.clone()).collect(),
        })
    }
}

/// The integer program, solved by branch and bound.
struct Program<'v, 'a> {
    wanted: Vec<f64>,
    best: Option<(f64, Vec<&'v Variant<'a>>)>,
}

impl<'v, 'a> Program<'v, 'a> {
    fn extend(&mut self, chosen: &mut Vec<&'v Variant<'a>>, rest: &'v [Variant<'a>], room: usize) {
        // As in the paper, every instance pays the static watts.
        let power = |variant: &&Variant| variant.cores.watts().unwrap_or(variant.cores.area());
        let cost = chosen.iter().map(power).sum();
        if self.best.as_ref().is_some_and(|&(least, _)| cost >= least) {
            return;
        }
        let mut bins = self.wanted.iter().enumerate();
        if !chosen.is_empty() && bins.all(|(bin, &wanted)| capacity(chosen, bin) >= wanted) {
            self.best = Some((cost, chosen.clone()));
            return;
        }
        for (place, variant) in rest.iter().enumerate() {
            if let Some(room) = room.checked_sub(variant.cores.places().len()) {
                chosen.push(variant);
                self.extend(chosen, &rest[place..], room);
                chosen.pop();
            }
        }
    }
}

fn capacity(chosen: &[&Variant], bin: usize) -> f64 {
    chosen.iter().map(|variant| variant.throughput[bin]).sum()
}

fn bits(size: Bytes) -> f64 {
    8.0 * size.0 as f64
}
