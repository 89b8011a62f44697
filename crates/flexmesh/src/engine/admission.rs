//! Takes requests in, through the gate of their class.

use flexmesh_scheduler::Claim;
use flexmesh_types::{Nanos, Picos};

use super::{PortId, ports::Port, state::State};
use crate::{Error, Request, Service, request::Particulars, tenant::Tenant};

impl State {
    pub fn accept(&mut self, requests: impl Iterator<Item = Request>, now: Nanos) {
        let time = self.scheduler_time(now);
        self.adapt_without_card();
        for request in requests {
            self.ports.refer_to(request.particulars().stamp.port);
            if self.is_closed {
                self.refuse(request, Error::ShutDown);
            } else {
                self.enter(request, time, true);
            }
        }
        self.dispatch(time);
    }

    /// Takes out the pairs of which a card has done the first step, and queues them for the second.
    #[inline]
    pub(super) fn send_pairs_on(&mut self, batch: &mut Vec<Request>, now: Nanos) {
        for request in batch.extract_if(.., Request::take_second_step) {
            let time = self.scheduler_time(now);
            self.enter(request, time, false);
        }
    }

    /// Withdraws the port's waiting requests, though only once that is worth a walk through all.
    pub fn close_port(&mut self, id: PortId) -> Option<Port> {
        let port = self.ports.close(id);
        if self.ports.abandoned > 0 && 2 * self.ports.abandoned > self.classes.held_back() {
            let mut is_wanted = |request: &Request| {
                let port = request.particulars().stamp.port;
                self.ports.is_open(port) || self.ports.let_go(port)
            };
            self.classes.all.iter_mut().for_each(|class| class.gate.retain(&mut is_wanted));
        }
        port
    }

    #[inline]
    pub(super) fn admit_held(&mut self, class: usize, time: Picos) {
        while let Some((request, toll)) = self.classes.all[class].gate.release() {
            if self.ports.let_go(request.particulars().stamp.port) {
                self.admit(class, request, toll, time);
            } else {
                self.classes.all[class].gate.finish(1, toll);
            }
        }
    }

    #[inline(always)]
    fn enter(&mut self, request: Request, time: Picos, is_new: bool) {
        let (class, work) = self.classes.route(&request);
        match self.classes.all[class].gate.try_pass(work) {
            Some(toll) => self.admit(class, request, toll, time),
            None => self.hold_back(class, request, work, is_new),
        }
    }

    #[inline(never)]
    fn hold_back(&mut self, class: usize, request: Request, work: Picos, is_new: bool) {
        let (gate, Tenant { number, quota }) =
            (&mut self.classes.all[class].gate, request.tenant());
        if is_new && quota.queue_limit < usize::MAX && gate.held_by(number) >= quota.queue_limit {
            return self.refuse(request, Error::QueueFull);
        }
        self.ports.hold_back(request.particulars().stamp.port);
        gate.hold(Claim { tenant: number, weight: quota.weight, work }, request);
    }

    #[cold]
    fn refuse(&mut self, mut request: Request, error: Error) {
        request.refuse(error);
        let now = request.particulars().stamp.submitted;
        let (mut burst, service) = (vec![request], Service { core: None, start: now, finish: now });
        self.record(&burst, now, service);
        // The queue's owner is here, so nobody needs waking.
        self.ports.deliver(&mut burst, service, &mut Vec::new());
    }

    #[inline(always)]
    fn admit(&mut self, class: usize, mut request: Request, toll: Picos, time: Picos) {
        self.admitted += 1;
        (request.particulars_mut().class, request.particulars_mut().toll) = (class as u8, toll);
        let Particulars { size, flow, .. } = *request.particulars();
        if self.classes.is_spare(class) {
            self.cores.give(None, request, self.latest);
        } else if let Some(card) = self.cores.card.as_mut().filter(|card| card.is_scheduling) {
            card.give_unassigned(request, self.latest);
        } else {
            if self.adapter.is_some() {
                self.counted[class].add(size);
            }
            self.classes.all[class].scheduler.arrive(time, size, flow, request);
        }
    }
}
