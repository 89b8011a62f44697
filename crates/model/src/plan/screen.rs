//! Rejects a design by replaying only a long trace's worst bursts.
//!
//! If too many requests are late when the bursts have the cores to themselves, the other requests
//! will hardly mend that. It is no proof, though: more load can by luck put a request on a faster core.

use std::ops::Range;

use flexmesh_types::{Bytes, Picos, Request};
use itertools::Itertools;

use super::judge::STRIDE;
use crate::{CoreSet, Design, Profile, SimulationError, service::ServiceTable};

/// Bursts are found in blocks of this many requests.
const BLOCK: usize = 64;
/// A shorter trace is quick to replay whole.
const SHORTEST_TRACE: usize = 50_000;

pub(super) struct Screen<'a> {
    requests: &'a [Request],
    late_after: Picos,
    /// A fiftieth more than may be late, to allow for luck.
    too_many: usize,
    /// For each block, the seconds until the next begins.
    spans: Vec<f64>,
    /// For each block, the seconds that one core of each kind takes over it.
    by_kind: Vec<Vec<f64>>,
    on_link: Vec<f64>,
}

/// Blocks from where a backlog starts to the last that seems late, and how many seem so.
type Burst = (Range<usize>, usize);

impl<'a> Screen<'a> {
    /// `None` if there is no target, or the trace is short.
    pub fn new(profile: &Profile, requests: &'a [Request], late_after: Picos) -> Option<Self> {
        if late_after == Picos::MAX || requests.len() < SHORTEST_TRACE {
            return None;
        }
        let blocks = |time: &mut dyn FnMut(Bytes) -> Picos| {
            let seconds = |block: &[Request]| block.iter().map(|it| time(it.size).seconds()).sum();
            requests.chunks(BLOCK).map(seconds).collect_vec()
        };
        let of_kind = |mut table: ServiceTable| blocks(&mut |size| table.time(size));
        let starts = requests.iter().step_by(BLOCK).chain(requests.last());
        Some(Self {
            requests,
            late_after,
            too_many: requests.len() / 100 * 51 / 50,
            spans: starts.tuple_windows().map(|(a, b)| (b.arrival - a.arrival).seconds()).collect(),
            by_kind: profile.kinds.iter().map(ServiceTable::new).map(of_kind).collect(),
            on_link: blocks(&mut |size| {
                profile.link.as_ref().map_or(Picos(0), |link| link.transfer_time(size))
            }),
        })
    }

    /// The stretches in which `cores` seem to be late most, in their order. There are none if too
    /// few seem late to fail a design.
    pub fn stretches(&self, cores: &CoreSet) -> Vec<&'a [Request]> {
        let density = |(blocks, late): &Burst| *late as f64 / blocks.len() as f64;
        let worst_first = self.bursts(cores).sorted_by(|a, b| density(b).total_cmp(&density(a)));
        let (mut chosen, mut seem_late) = (Vec::new(), 0);
        for (blocks, late) in worst_first {
            if seem_late < 3 * self.too_many {
                seem_late += late * BLOCK;
                chosen.push(blocks.start * BLOCK..self.requests.len().min(blocks.end * BLOCK));
            }
        }
        chosen.retain(|_| seem_late >= self.too_many);
        chosen.sort_by_key(|stretch| stretch.start);
        chosen.into_iter().map(|stretch| &self.requests[stretch]).collect()
    }

    /// Whether `design` makes too many requests late in `stretches` alone.
    pub fn rejects(
        &self,
        design: &Design,
        stretches: &[&[Request]],
    ) -> Result<bool, SimulationError> {
        let strides = stretches.iter().flat_map(|stretch| stretch.chunks(STRIDE));
        Ok(design.replay_unless_late(strides, self.late_after, self.too_many as u64)?.is_none())
    }

    /// Follows the backlog of one queue that all the cores serve as a fluid.
    fn bursts(&self, cores: &CoreSet) -> impl Iterator<Item = Burst> {
        let (counts, nearly_late) = (cores.counts(), 0.8 * self.late_after.seconds());
        let (mut bursts, mut start, mut wait) = (Vec::<Burst>::new(), 0, 0.0);
        for (block, span) in self.spans.iter().enumerate() {
            let pace =
                |(&count, seconds): (&usize, &Vec<f64>)| count as f64 / seconds[block].max(1e-12);
            let on_cores = counts.iter().zip(&self.by_kind).map(pace).sum::<f64>().recip();
            wait = f64::max(wait + on_cores.max(self.on_link[block]) - span, 0.0);
            if wait == 0.0 {
                start = block;
            } else if wait > nearly_late {
                let earlier = bursts.pop_if(|(blocks, _)| blocks.start == start);
                bursts.push((start..block + 1, earlier.map_or(1, |(_, late)| late + 1)));
            }
        }
        bursts.into_iter()
    }
}
