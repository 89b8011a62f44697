//! The simulator's queues where ciphers or tenants share a card: a gate and a scheduler for each cipher.

use std::{collections::VecDeque, num::NonZeroU32};

use flexmesh_scheduler::{
    Allowance, Arrangement, Claim, ConfigError, Core, Gate, Job, Policy, Scheduler,
};
use flexmesh_types::{Bytes, FlowId, Picos};

use crate::{Profile, Tariff, Tenants};

pub(crate) struct Shared<'a> {
    profile: &'a Profile,
    tenants: Tenants,
    classes: Vec<Class>,
    arrived: u64,
    /// For each slot, the tolls of its requests in their order.
    tolls: Vec<VecDeque<Picos>>,
}

struct Class {
    tariff: Tariff,
    gate: Gate<Job>,
    scheduler: Scheduler<(Job, Picos)>,
}

impl<'a> Shared<'a> {
    pub fn new(profile: &'a Profile, tenants: Tenants) -> Self {
        let class = |tariff| Class {
            tariff,
            gate: Gate::new(Allowance::of_requests(1)),
            scheduler: Scheduler::default(),
        };
        let classes = profile.tariffs().into_iter().map(class).collect();
        Self { profile, tenants, classes, arrived: 0, tolls: Vec::new() }
    }

    pub fn rearrange(
        &mut self,
        policy: &Policy,
        slots: &[Option<Core>],
    ) -> Result<(), ConfigError> {
        let kinds = &self.profile.kinds;
        let classed: Vec<_> =
            slots.iter().map(|&slot| slot.map(|core| (kinds[core.kind].class, core))).collect();
        let arrangements = Arrangement::of_each(self.classes.len(), policy, &classed)?;
        for (class, Arrangement { policy, slots }) in self.classes.iter_mut().zip(arrangements) {
            class.scheduler.rearrange(policy, &slots)?;
            let cores = slots.iter().flatten().map(|core| (Tariff::of(&kinds[core.kind]), 1));
            class.gate.allow(class.tariff.allowance(cores));
        }
        self.tolls.resize_with(slots.len(), Default::default);
        Ok(())
    }

    pub fn arrive(&mut self, arrival: Picos, size: Bytes, flow: FlowId) {
        let (class, tenant) =
            (&mut self.classes[self.profile.deal.of(flow)], self.tenants.of(flow));
        let job = Job { number: self.arrived, arrival, size, flow };
        self.arrived += 1;
        let work = class.tariff.work(size);
        if let Some(toll) = class.gate.try_pass(work) {
            class.scheduler.arrive(arrival, size, flow, (job, toll));
        } else {
            let weight = tenant.map_or(NonZeroU32::MIN, |tenant| self.tenants.0[tenant]);
            class.gate.hold(Claim { tenant: tenant.unwrap_or(0) as u64, weight, work }, job);
        }
    }

    pub fn dispatch(&mut self, now: Picos, start: &mut dyn FnMut(usize, Job)) {
        for Class { gate, scheduler, .. } in &mut self.classes {
            while let Some((job, toll)) = gate.release() {
                scheduler.arrive(now, job.size, job.flow, (job, toll));
            }
            scheduler.dispatch(now, |dispatch| {
                self.tolls[dispatch.core].push_back(dispatch.payload.1);
                start(dispatch.core, dispatch.payload.0);
            });
        }
    }

    pub fn finish(&mut self, core: usize, flow: FlowId) {
        let class = &mut self.classes[self.profile.deal.of(flow)];
        class.scheduler.finish(core);
        class.gate.finish(1, self.tolls[core].pop_front().expect("the core has a request"));
    }

    pub fn waiting(&self, class: usize) -> usize {
        self.classes[class].gate.held() + self.classes[class].scheduler.waiting()
    }
}
