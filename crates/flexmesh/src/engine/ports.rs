//! The engine's end of each queue.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::Waker,
};

use slab::Slab;

use super::Task;

pub(crate) type PortId = usize;

#[derive(Default)]
pub(crate) struct Ports {
    /// A slot outlives its port until nothing refers to it, so that no result reaches a successor.
    slots: Slab<Slot>,
    /// The ports that hold requests back, whose turn comes round.
    turns: VecDeque<PortId>,
}

struct Slot {
    port: Option<Port>,
    /// The port while open, its tasks in the scheduler or on a core, and its place in `turns`.
    references: usize,
}

pub(crate) struct Port {
    held_back: VecDeque<Task>,
    finished: Vec<Task>,
    has_finished: Arc<AtomicBool>,
    waker: Option<Waker>,
}

impl Ports {
    pub fn open(&mut self, has_finished: Arc<AtomicBool>) -> PortId {
        let port =
            Port { held_back: VecDeque::new(), finished: Vec::new(), has_finished, waker: None };
        self.slots.insert(Slot { port: Some(port), references: 1 })
    }

    /// Its held-back and finished tasks go with it; the others are dropped when they finish.
    pub fn close(&mut self, id: PortId) -> Option<Port> {
        let port = self.slots[id].port.take();
        self.release(id);
        port
    }

    /// Moves the finished tasks to `into`. If there are none, `waker` is woken at the next.
    pub fn collect(&mut self, id: PortId, into: &mut Vec<Task>, waker: Option<&Waker>) {
        let port = self.slots[id].port.as_mut().expect("its queue keeps a port open");
        if into.is_empty() {
            mem::swap(into, &mut port.finished);
        } else {
            into.append(&mut port.finished);
        }
        port.has_finished.store(false, Ordering::Relaxed);
        if into.is_empty() && waker.is_some() {
            port.waker = waker.cloned();
        }
    }

    /// Notes that a task of this port enters the scheduler.
    #[inline]
    pub fn refer_to(&mut self, id: PortId) {
        self.slots[id].references += 1;
    }

    /// Ends the reference that a task took. Gives the waker to wake once the lock is released.
    #[inline]
    pub fn deliver(&mut self, task: Task) -> Option<Waker> {
        let id = task.port;
        let waker = self.slots[id].port.as_mut().and_then(|port| {
            if port.finished.is_empty() {
                port.has_finished.store(true, Ordering::Relaxed);
            }
            port.finished.push(task);
            port.waker.take()
        });
        self.release(id);
        waker
    }

    pub fn hold_back(&mut self, task: Task) {
        let Slot { port, references } = &mut self.slots[task.port];
        let held_back = &mut port.as_mut().expect("its queue keeps a port open").held_back;
        if held_back.is_empty() {
            *references += 1;
            self.turns.push_back(task.port);
        }
        held_back.push_back(task);
    }

    /// The oldest held-back task of the port whose turn it is.
    pub fn next_held_back(&mut self) -> Option<Task> {
        loop {
            let id = self.turns.pop_front()?;
            let port = self.slots[id].port.as_mut();
            let (task, has_more) = port.map_or((None, false), |port| {
                (port.held_back.pop_front(), !port.held_back.is_empty())
            });
            if has_more {
                self.turns.push_back(id);
            } else {
                self.release(id);
            }
            if task.is_some() {
                return task;
            }
        }
    }

    pub fn held_back(&self) -> usize {
        let ports = self.turns.iter().filter_map(|&id| self.slots[id].port.as_ref());
        ports.map(|port| port.held_back.len()).sum()
    }

    #[inline]
    fn release(&mut self, id: PortId) {
        self.slots[id].references -= 1;
        if self.slots[id].references == 0 {
            self.slots.remove(id);
        }
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty() && self.turns.is_empty()
    }
}
