//! Numbers the values of a label, so that requests can carry them through the stages.

use std::{
    mem,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use flexmesh_types::FlowId;
use foldhash::HashMap;

use crate::{Label, label::Labels, limits};

/// A place in [`Groups::into_names`].
pub type Group = u32;

const OTHERS: Group = limits::GROUPS as Group;

/// The names met so far. Clones share them across threads and passes.
#[derive(Clone)]
pub struct Groups {
    pub label: Label,
    names: Arc<Mutex<Names>>,
}

#[derive(Default)]
struct Names {
    in_order: Vec<String>,
    by_key: HashMap<u64, Group>,
}

impl Groups {
    pub fn new(label: Label) -> Self {
        Self { label, names: Arc::default() }
    }

    /// The name of each group. Two spellings of one name are still two groups.
    pub fn into_names(self) -> Vec<String> {
        let mut names = mem::take(&mut *self.lock()).in_order;
        names.push("(others)".into());
        names
    }

    /// Appends the group of each of `records`, given as its place in `labels` and its flow.
    pub fn number(
        &self,
        labels: &Labels,
        records: impl Iterator<Item = (usize, FlowId)>,
        groups: &mut Vec<Group>,
    ) {
        let Names { in_order, by_key } = &mut *self.lock();
        groups.extend(records.map(|(index, flow)| {
            let key = labels.key(index, self.label, flow);
            if let Some(&group) = by_key.get(&key) {
                return group;
            }
            let group = in_order.len() as Group;
            if group < OTHERS {
                let name = labels.text(index, self.label).unwrap_or("(none)".into());
                in_order.push(name[..name.floor_char_boundary(limits::LABEL_BYTES)].into());
                by_key.insert(key, group);
            }
            group
        }));
    }

    fn lock(&self) -> MutexGuard<'_, Names> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
