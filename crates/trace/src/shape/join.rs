//! Joins a flow's packets into messages, as a TLS sender fills records. A message arrives when it
//! is complete, and no packet is split.

use std::{
    collections::{VecDeque, hash_map::Entry},
    mem,
};

use flexmesh_types::{Bytes, FlowId, Nanos, Request};
use foldhash::HashMap;

use super::{Group, Joining, Pipeline, Requests, Stage};
use crate::{Error, ahead::Supply};

pub struct Join {
    earlier: Pipeline,
    packets: Requests,
    joining: Joining,
    open: HashMap<FlowId, Message>,
    /// Ascending. A message that filled up early leaves its deadline behind.
    deadlines: VecDeque<(Nanos, FlowId)>,
    origin: Option<Nanos>,
}

struct Message {
    size: Bytes,
    group: Group,
    deadline: Nanos,
}

impl Join {
    pub fn new(earlier: Pipeline, joining: Joining) -> Self {
        Self {
            earlier,
            packets: Requests::default(),
            joining,
            open: HashMap::default(),
            deadlines: VecDeque::new(),
            origin: None,
        }
    }

    fn add(&mut self, Request { arrival, size, flow }: Request, group: Group, out: &mut Requests) {
        if self.open.get(&flow).is_some_and(|message| message.size + size > self.joining.size) {
            self.close(flow, arrival, out);
        }
        let message = self.open.entry(flow).or_insert_with(|| {
            let deadline = Nanos(arrival.0.saturating_add(self.joining.wait.0));
            self.deadlines.push_back((deadline, flow));
            Message { size: Bytes(0), group, deadline }
        });
        message.size += size;
        if message.size >= self.joining.size {
            self.close(flow, arrival, out);
        }
    }

    fn close_due(&mut self, is_due: impl Fn(Nanos) -> bool, out: &mut Requests) {
        while let Some((deadline, flow)) = self.deadlines.pop_front_if(|next| is_due(next.0)) {
            if self.open.get(&flow).is_some_and(|message| message.deadline == deadline) {
                self.close(flow, deadline, out);
            }
        }
    }

    fn close(&mut self, flow: FlowId, now: Nanos, out: &mut Requests) {
        if let Entry::Occupied(entry) = self.open.entry(flow) {
            let Message { size, group, .. } = entry.remove();
            out.push(Request { arrival: now - *self.origin.get_or_insert(now), size, flow }, group);
        }
    }
}

impl Stage for Join {
    fn fill(&mut self, messages: &mut Requests) -> Result<Supply, Error> {
        let mut packets = mem::take(&mut self.packets);
        packets.clear();
        let supply = self.earlier.fill(&mut packets);
        for (packet, group) in packets.iter() {
            self.close_due(|deadline| deadline < packet.arrival, messages);
            self.add(packet, group, messages);
        }
        if !matches!(supply, Ok(Supply::More)) {
            self.close_due(|_| true, messages);
        }
        messages.notes = packets.notes;
        self.packets = packets;
        supply
    }
}
