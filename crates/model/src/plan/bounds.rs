//! Proofs that a mix fails under every policy. None of them ever rules out a mix that would pass.

use std::{
    collections::HashMap,
    sync::{Mutex, OnceLock, PoisonError},
};

use flexmesh_histogram::Sizes;
use flexmesh_types::{Bytes, Picos, Request};
use itertools::Itertools;

use super::{Goal, judge::may_be_late};
use crate::{CoreSet, Profile, balance::Work};

/// Keeps the rounding of long sums on the safe side.
const SLACK: f64 = 1.0 + 1e-6;

/// Why a goal is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// Not even one core is within the limits of area and watts.
    Limits,
    /// The link cannot carry the mean load.
    LinkCapacity,
    /// The cores cannot carry the mean load.
    CoreCapacity,
    /// The p99 would be this long even if no request ever waited.
    Service(Picos),
    /// The link cannot take the bursts in time.
    LinkBursts,
    /// The cores cannot take the bursts in time.
    CoreBursts,
}

pub(super) struct Bounds<'a> {
    profile: &'a Profile,
    requests: &'a [Request],
    sizes: &'a Sizes,
    late_after: Picos,
    max_cores: usize,
    span: f64,
    work: Work,
    /// For each kind, how many requests of the mean cost a core serves in a second.
    speeds: Vec<f64>,
    link: OnceLock<Option<Obstacle>>,
    /// Each request's place in `sizes`.
    places: OnceLock<Vec<u32>>,
    by_kinds: Mutex<HashMap<Vec<usize>, Needs>>,
}

/// What holds for every mix of some kinds.
#[derive(Clone, Copy)]
struct Needs {
    least_p99: Picos,
    /// Cores whose speeds add up to less than this fall behind in the bursts.
    least_speed: f64,
}

impl<'a> Bounds<'a> {
    pub fn new(
        profile: &'a Profile,
        requests: &'a [Request],
        sizes: &'a Sizes,
        goal: &Goal,
    ) -> Self {
        let work = Work::new(profile, sizes);
        let speed = |kind| sizes.requests() as f64 / work.total(kind).max(1e-12);
        let ends = requests.first().zip(requests.last());
        Self {
            profile,
            requests,
            sizes,
            late_after: goal.late_after(),
            max_cores: goal.max_cores.get(),
            span: ends.map_or(0.0, |(first, last)| (last.arrival - first.arrival).seconds()),
            speeds: (0..profile.kinds.len()).map(speed).collect(),
            work,
            link: OnceLock::new(),
            places: OnceLock::new(),
            by_kinds: Mutex::default(),
        }
    }

    pub fn rule_out(&self, cores: &CoreSet) -> Option<Obstacle> {
        let (counts, link) = (cores.counts(), *self.link.get_or_init(|| self.link_obstacle()));
        if link == Some(Obstacle::LinkCapacity) {
            return link;
        } else if self.has_rate() && !self.work.fits(&counts, self.span * SLACK) {
            return Some(Obstacle::CoreCapacity);
        } else if self.late_after == Picos::MAX {
            return None;
        }
        let kinds = counts.iter().positions(|&count| count > 0).collect_vec();
        let mut known = self.by_kinds.lock().unwrap_or_else(PoisonError::into_inner);
        let needs = *known.entry(kinds).or_insert_with_key(|kinds| self.needs(kinds));
        let speed: f64 = counts.iter().zip(&self.speeds).map(|(&n, speed)| n as f64 * speed).sum();
        if needs.least_p99 > self.late_after {
            Some(Obstacle::Service(needs.least_p99))
        } else {
            link.or((speed < needs.least_speed).then_some(Obstacle::CoreBursts))
        }
    }

    fn has_rate(&self) -> bool {
        self.span > 0.0 && self.sizes.bytes() > Bytes(0)
    }

    fn link_obstacle(&self) -> Option<Obstacle> {
        let link = self.profile.link.as_ref()?;
        if self.has_rate() && link.busy_seconds(self.sizes) > self.span * SLACK {
            return Some(Obstacle::LinkCapacity);
        }
        let weights = self.weights(|size| link.transfer_time(size).seconds());
        (self.late_after < Picos::MAX && self.overflows(&weights, 1.0))
            .then_some(Obstacle::LinkBursts)
    }

    fn needs(&self, kinds: &[usize]) -> Needs {
        let quickest = |size| {
            let lone = |&kind: &usize| self.profile.lone_latency(&self.profile.kinds[kind], size);
            kinds.iter().map(lone).min().unwrap_or_default()
        };
        let mut skipped = 0;
        let slowest_first = self.sizes.iter().map(|&(size, n)| (quickest(size), n)).sorted().rev();
        let least_p99 = (slowest_first.into_iter())
            .find_map(|(latency, count)| {
                skipped += count;
                (skipped > may_be_late(self.sizes.requests())).then_some(latency)
            })
            .unwrap_or_default();

        // A second of a core serves at most its speed in these weights, whichever sizes it gets.
        let weights = self.weights(|size| {
            let weight = |&kind: &usize| {
                self.profile.kinds[kind].service_time(size).seconds() * self.speeds[kind]
            };
            kinds.iter().map(weight).fold(f64::INFINITY, f64::min)
        });
        let fastest = kinds.iter().map(|&kind| self.speeds[kind]).fold(0.0, f64::max);
        let (mut too_slow, mut untested) = (0.0, fastest * (self.max_cores + 1) as f64);
        while least_p99 <= self.late_after && untested - too_slow > fastest / 16.0 {
            let speed = f64::midpoint(too_slow, untested);
            *(if self.overflows(&weights, speed) { &mut too_slow } else { &mut untested }) = speed;
        }
        Needs { least_p99, least_speed: too_slow }
    }

    fn weights(&self, weight: impl Fn(Bytes) -> f64) -> Vec<f64> {
        self.sizes.iter().map(|&(size, _)| weight(size)).collect()
    }

    /// Whether a server that gets through `speed` of `weights` a second must make too many late.
    ///
    /// The requests that are on time fit a leaky bucket which holds what the server does within the
    /// target. What spills is thus at most the weight of the late ones, even if those are the heaviest.
    fn overflows(&self, weights: &[f64], speed: f64) -> bool {
        let mut excused = may_be_late(self.sizes.requests());
        let heaviest_first =
            weights.iter().zip(self.sizes.iter()).sorted_by(|a, b| b.0.total_cmp(a.0));
        let excuse = |(weight, &(_, count)): (&f64, &(Bytes, u64))| {
            let taken = count.min(excused);
            excused -= taken;
            weight * taken as f64
        };
        let may_spill = heaviest_first.map(excuse).sum::<f64>() * SLACK;
        let places = self.places.get_or_init(|| {
            let place = |request: &Request| self.sizes.partition_point(|at| at.0 < request.size);
            self.requests.iter().map(|request| place(request) as u32).collect()
        });
        let (holds, leak) = (speed * self.late_after.seconds() * SLACK, speed * 1e-9 * SLACK);
        let (mut level, mut spilt, mut before) = (0.0_f64, 0.0, 0);
        self.requests.iter().zip(places).any(|(request, &place)| {
            let gap = request.arrival.0 - std::mem::replace(&mut before, request.arrival.0);
            let filled = (level - gap as f64 * leak).max(0.0) + weights[place as usize];
            level = filled.min(holds);
            spilt += filled - level;
            spilt > may_spill
        })
    }
}
