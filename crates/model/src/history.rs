use flexmesh_histogram::Times;
use flexmesh_types::{BitRate, Bytes, Picos};

use crate::{Observer, Served};

const MOST_STEPS: u64 = 256;

/// An [`Observer`] that keeps what plots need, in the same memory however long the run.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Picoseconds from arrival to finish.
    pub latency: Times,
    /// Picoseconds from arrival to release.
    pub in_order_latency: Times,
    /// Each step lasts 2 to this power of picoseconds. It grows with the run.
    step_power: u32,
    /// What arrived and what finished in each step.
    steps: Vec<[Tally; 2]>,
    end: Picos,
}

/// One stretch of a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// When it starts.
    pub start: Picos,
    /// When it ends.
    pub end: Picos,
    /// The rate at which bits arrived.
    pub offered: BitRate,
    /// The rate at which bits finished.
    pub finished: BitRate,
    /// The bytes that had arrived and not finished, averaged over the stretch.
    pub backlog: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    bytes: u64,
    /// The sum of each size times its time, which gives the exact mean backlog.
    moment: u128,
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.moment += other.moment;
    }

    /// The integral of the bytes so far, up to `end`.
    fn area_until(self, end: Picos) -> u128 {
        u128::from(self.bytes) * u128::from(end.0) - self.moment
    }
}

impl History {
    /// The run in up to 256 stretches, of one length but for the last.
    pub fn steps(&self) -> Vec<Step> {
        let (mut totals, mut area_before) = ([Tally::default(); 2], 0);
        let step = |(number, tallies): (u64, &[Tally; 2])| {
            let start = Picos(number << self.step_power);
            let end = Picos(start.0.saturating_add(1 << self.step_power)).min(self.end);
            totals[0].add(tallies[0]);
            totals[1].add(tallies[1]);
            let area = totals[0].area_until(end) - totals[1].area_until(end);
            let gained = area - std::mem::replace(&mut area_before, area);
            let rate = |tally: Tally| BitRate::of(Bytes(tally.bytes), (end - start).seconds());
            Some(Step {
                start,
                end,
                offered: rate(tallies[0])?,
                finished: rate(tallies[1])?,
                backlog: gained as f64 / (end - start).0 as f64,
            })
        };
        (0..).zip(&self.steps).filter_map(step).collect()
    }

    #[cold]
    fn reach(&mut self, time: Picos) {
        while time.0 >> self.step_power >= MOST_STEPS {
            self.step_power += 1;
            let join = |pair: &[[Tally; 2]]| {
                let mut joined = pair[0];
                joined.iter_mut().zip(pair[1..].iter().flatten()).for_each(|(a, &b)| a.add(b));
                joined
            };
            self.steps = self.steps.chunks(2).map(join).collect();
        }
        self.steps.resize(1 + (time.0 >> self.step_power) as usize, Default::default());
    }
}

impl Observer for &mut History {
    #[inline]
    fn released(&mut self, &Served { job, finish, .. }: &Served, release: Picos) {
        self.latency.add((finish - job.arrival).0);
        self.in_order_latency.add((release - job.arrival).0);
        self.end = self.end.max(finish);
        if finish.0 >> self.step_power >= self.steps.len() as u64 {
            self.reach(finish);
        }
        for (side, time) in [job.arrival, finish].into_iter().enumerate() {
            let moment = u128::from(job.size.0) * u128::from(time.0);
            self.steps[(time.0 >> self.step_power) as usize][side]
                .add(Tally { bytes: job.size.0, moment });
        }
    }
}
