//! The engine's end of each queue.

use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::Waker,
};

use slab::Slab;

use super::Finished;
use crate::{Request, Service};

pub(crate) type PortId = u32;

#[derive(Default)]
pub(crate) struct Ports {
    /// A slot outlives its port until nothing refers to it, so that no result reaches a successor.
    slots: Slab<Slot>,
    /// The ports that hold requests back, whose turn comes round.
    turns: VecDeque<PortId>,
}

struct Slot {
    port: Option<Port>,
    /// The port while open, its requests in the scheduler or on a core, and its place in `turns`.
    references: usize,
}

pub(crate) struct Port {
    held_back: VecDeque<Request>,
    finished: Finished,
    has_finished: Arc<AtomicBool>,
    waker: Option<Waker>,
}

impl Ports {
    pub fn open(&mut self, has_finished: Arc<AtomicBool>) -> PortId {
        let port = Port {
            held_back: VecDeque::new(),
            finished: Finished::default(),
            has_finished,
            waker: None,
        };
        self.slots.insert(Slot { port: Some(port), references: 1 }) as PortId
    }

    /// Its held-back and finished requests go with it; the others are dropped when they finish.
    pub fn close(&mut self, id: PortId) -> Option<Port> {
        let port = self.slots[id as usize].port.take();
        self.release(id, 1);
        port
    }

    /// Moves the finished requests to `into`. If there are none, `waker` is woken at the next.
    pub fn collect(&mut self, id: PortId, into: &mut Finished, waker: Option<&Waker>) {
        let port = self.slots[id as usize].port.as_mut().expect("its queue keeps a port open");
        into.append(&mut port.finished);
        port.has_finished.store(false, Ordering::Relaxed);
        if into.is_empty() && waker.is_some() {
            port.waker = waker.cloned();
        }
    }

    /// Notes that a request of this port enters the scheduler.
    #[inline]
    pub fn refer_to(&mut self, id: PortId) {
        self.slots[id as usize].references += 1;
    }

    /// Hands each request of `batch` to its port, and adds to `wakers` whom to tell once the lock
    /// is released.
    pub fn deliver(&mut self, batch: &mut Vec<Request>, service: Service, wakers: &mut Vec<Waker>) {
        let (first, count) = (batch[0].particulars().stamp.port, batch.len());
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
        let waker = self.slots[id as usize].port.as_mut().and_then(|port| {
            push(&mut port.finished);
            port.has_finished.store(true, Ordering::Relaxed);
            port.waker.take()
        });
        self.release(id, count);
        waker
    }

    pub fn hold_back(&mut self, request: Request) {
        let Slot { port, references } = &mut self.slots[request.particulars().stamp.port as usize];
        let held_back = &mut port.as_mut().expect("its queue keeps a port open").held_back;
        if held_back.is_empty() {
            *references += 1;
            self.turns.push_back(request.particulars().stamp.port);
        }
        held_back.push_back(request);
    }

    /// The oldest held-back request of the port whose turn it is.
    pub fn next_held_back(&mut self) -> Option<Request> {
        loop {
            let id = self.turns.pop_front()?;
            let port = self.slots[id as usize].port.as_mut();
            let (request, has_more) = port.map_or((None, false), |port| {
                (port.held_back.pop_front(), !port.held_back.is_empty())
            });
            if has_more {
                self.turns.push_back(id);
            } else {
                self.release(id, 1);
            }
            if request.is_some() {
                return request;
            }
        }
    }

    pub fn held_back(&self) -> usize {
        let ports = self.turns.iter().filter_map(|&id| self.slots[id as usize].port.as_ref());
        ports.map(|port| port.held_back.len()).sum()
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
        self.slots.is_empty() && self.turns.is_empty()
    }
}
