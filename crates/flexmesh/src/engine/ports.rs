//! The engine's end of each queue.

use std::task::Waker;

use slab::Slab;

use super::Finished;
use crate::{
    Request, Service,
    sync::{Flag, Mailbox},
};

pub(crate) type PortId = u32;

#[derive(Default)]
pub(crate) struct Ports {
    /// A slot outlives its port until nothing refers to it, so that no result reaches a successor.
    slots: Slab<Slot>,
    /// How many requests of closed ports wait at a gate.
    pub abandoned: usize,
}

struct Slot {
    port: Option<Port>,
    /// The port while open, and its requests at a gate, in a scheduler or on a core.
    references: usize,
    held_back: usize,
}

pub(crate) type Port = Mailbox<Finished>;

impl Ports {
    pub fn open(&mut self, has_finished: Flag) -> PortId {
        let port = Port::new(has_finished);
        self.slots.insert(Slot { port: Some(port), references: 1, held_back: 0 }) as PortId
    }

    /// Its finished requests go with it; the others are dropped later.
    pub fn close(&mut self, id: PortId) -> Option<Port> {
        let port = self.slots[id as usize].port.take();
        self.abandoned += self.slots[id as usize].held_back;
        self.release(id, 1);
        port
    }

    /// Moves the finished requests to `into`. If there are none, `waker` is woken at the next.
    pub fn collect(&mut self, id: PortId, into: &mut Finished, waker: Option<&Waker>) {
        let port = self.slots[id as usize].port.as_mut().expect("its queue keeps a port open");
        let take_all = |finished: &mut Finished| {
            into.append(finished);
            !into.is_empty()
        };
        port.collect(take_all, waker);
    }

    /// Notes that a request of this port enters the engine.
    #[inline]
    pub fn refer_to(&mut self, id: PortId) {
        self.slots[id as usize].references += 1;
    }

    /// Hands each request of `batch` to its port, and adds to `wakers` whom to tell once the lock
    /// is released.
    pub fn deliver(&mut self, batch: &mut Vec<Request>, service: Service, wakers: &mut Vec<Waker>) {
        let Some(first) = batch.first().map(|it| it.particulars().stamp.port) else { return };
        let count = batch.len();
        if batch.iter().all(|request| request.particulars().stamp.port == first) {
            wakers
                .extend(self.hand_over(first, count, |finished| finished.push_all(batch, service)));
            // Only a closed port leaves any.
            return batch.clear();
        }
        for request in batch.drain(..) {
            let id = request.particulars().stamp.port;
            wakers.extend(
                self.hand_over(id, 1, |finished| finished.push([request].into_iter(), service)),
            );
        }
    }

    /// Lets `push` add `count` requests if the port is open, and ends the references that they took.
    fn hand_over(
        &mut self,
        id: PortId,
        count: usize,
        push: impl FnOnce(&mut Finished),
    ) -> Option<Waker> {
        let waker = self.slots[id as usize].port.as_mut().and_then(|port| port.deliver(push));
        self.release(id, count);
        waker
    }

    /// Notes that a request of this port waits at a gate.
    pub fn hold_back(&mut self, id: PortId) {
        self.slots[id as usize].held_back += 1;
        self.abandoned += usize::from(!self.is_open(id));
    }

    /// Notes that it waits no more. Says whether its port is still open; if not, it has to go.
    pub fn let_go(&mut self, id: PortId) -> bool {
        let slot = &mut self.slots[id as usize];
        slot.held_back -= 1;
        let is_open = slot.port.is_some();
        if !is_open {
            self.abandoned -= 1;
            self.release(id, 1);
        }
        is_open
    }

    pub fn is_open(&self, id: PortId) -> bool {
        self.slots[id as usize].port.is_some()
    }

    #[inline]
    fn release(&mut self, id: PortId, references: usize) {
        self.slots[id as usize].references -= references;
        if self.slots[id as usize].references == 0 {
            self.slots.remove(id as usize);
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }
}
