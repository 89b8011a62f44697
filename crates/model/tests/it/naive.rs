//! The scheduling rules, written as plainly as possible: one list, searched again for each choice.

use flexmesh_model::{CoreSet, Served};
use flexmesh_scheduler::{Eligibility, Job, Policy, Rank};
use flexmesh_types::{Picos, Request};
use itertools::Itertools;

struct Model<'a> {
    policy: &'a Policy,
    tiers: Vec<usize>,
    waiting: Vec<Job>,
}

impl Model<'_> {
    fn own_queue(&self, core: usize) -> Vec<Job> {
        let is_own = |job: &&Job| match (self.policy, self.policy.thresholds()) {
            (Policy::RoundRobin, _) => job.number as usize % self.tiers.len() == core,
            (_, Some(thresholds)) => {
                let tier = thresholds.iter().position(|&most| job.size <= most);
                tier.unwrap_or(thresholds.len()) == self.tiers[core]
            }
            _ => true,
        };
        self.waiting.iter().filter(is_own).copied().collect()
    }

    fn pick(&self, core: usize, now: Picos) -> Option<Job> {
        let queue = self.own_queue(core);
        let head = *queue.first()?;
        let top = *self.tiers.last().unwrap();
        let best = match self.policy {
            Policy::Priority { window, rank, eligibility, .. } => (queue.iter().take(*window))
                .filter(|job| match eligibility {
                    Eligibility::Age(age) => now >= job.arrival + *age,
                    Eligibility::Custom(eligible) => eligible(job, now),
                })
                .min_by_key(|job| match rank {
                    Rank::SizeBin => (8000 - job.size.0 as i64).div_euclid(500).max(0) as u32,
                    Rank::Custom(rank) => rank(job),
                }),
            Policy::Match { window } if top > 0 => (queue.iter())
                .filter(|job| job.number < head.number + *window as u64)
                .min_by_key(|job| job.size.0 as i64 * if self.tiers[core] == top { -1 } else { 1 }),
            _ => None,
        };
        Some(best.copied().unwrap_or(head))
    }

    fn steal(&self) -> Option<Job> {
        let steals = matches!(self.policy, Policy::Steal { .. } | Policy::Priority { .. });
        self.waiting.first().copied().filter(|_| steals)
    }
}

/// Serves `trace`, and returns the requests by number.
pub fn serve(cores: &CoreSet, policy: &Policy, depth: usize, trace: &[Request]) -> Vec<Served> {
    let kinds = cores.iter().collect_vec();
    let names = kinds.iter().map(|kind| &kind.name).dedup().collect_vec();
    let tiers = kinds.iter().map(|kind| names.iter().position(|&name| *name == kind.name).unwrap());
    let mut model = Model { policy, tiers: tiers.collect(), waiting: Vec::new() };
    let jobs = (0..).zip(trace).map(|(number, &Request { arrival, size, flow })| Job {
        number,
        arrival: Picos((arrival - trace[0].arrival).0 * 1000),
        size,
        flow,
    });
    let jobs = jobs.collect_vec();
    let mut served = Vec::<Served>::new();
    let link = cores.profile().link.as_ref();
    let outbound = link.map_or(Picos(0), |link| link.outbound);
    let mut link_free = Picos(0);
    let mut instant = Some(Picos(0));
    while let Some(now) = instant {
        model.waiting.extend(jobs.iter().filter(|job| job.arrival == now));
        for limit in [1].into_iter().chain(vec![depth; depth]) {
            let mut picked = Vec::new();
            for (stealing, core) in
                [false, true].into_iter().cartesian_product((0..kinds.len()).rev())
            {
                let committed =
                    served.iter().filter(|s| s.core == core && s.finish > now).collect_vec();
                let choice = if stealing { model.steal() } else { model.pick(core, now) };
                if let Some(job) =
                    choice.filter(|_| committed.len() < limit && !picked.contains(&core))
                {
                    link_free = link.map_or(now, |link| {
                        let bytes = job.size.0.next_multiple_of(link.beat.0) + link.overhead.0;
                        let transfer = bytes * 8_000_000_000_000 / link.bandwidth.0 as u64;
                        link_free.max(now + link.inbound) + Picos(transfer)
                    });
                    let core_free = committed.last().map_or(now, |last| last.finish - outbound);
                    let start = core_free.max(link_free);
                    let finish = start + kinds[core].service_time(job.size) + outbound;
                    served.push(Served { job, core, start, finish });
                    model.waiting.retain(|other| *other != job);
                    picked.push(core);
                }
            }
        }
        let events = jobs.iter().map(|job| job.arrival).chain(served.iter().map(|s| s.finish));
        instant = events.filter(|&time| time > now).min();
    }
    served.sort_by_key(|served| served.job.number);
    served
}

/// When each request, by number, and all earlier ones of its flow have finished.
pub fn releases(served: &[Served]) -> Vec<Picos> {
    let release = |(number, this): (usize, &Served)| {
        let flow = served[..=number].iter().filter(|other| other.job.flow == this.job.flow);
        flow.map(|other| other.finish).max().unwrap()
    };
    served.iter().enumerate().map(release).collect()
}

pub fn reorder_peak(served: &[Served], releases: &[Picos]) -> u64 {
    let held_at = |now: Picos| {
        let held =
            served.iter().zip(releases).filter(|(s, release)| s.finish <= now && now < **release);
        held.map(|(served, _)| served.job.size.0).sum()
    };
    served.iter().map(|served| held_at(served.finish)).max().unwrap()
}
