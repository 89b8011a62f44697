//! Numbers the values of a label, so that requests can carry them through the stages.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use crate::{
    Batch, Label,
    label::{LabelMemo, folded},
    limits,
};

/// A place in [`Groups::names`].
pub type Group = u32;

/// The names met so far. Clones share them across threads and passes.
#[derive(Clone)]
pub struct Groups {
    label: Label,
    names: Arc<Mutex<Names>>,
}

#[derive(Default)]
struct Names {
    /// As first spelt.
    in_order: Vec<String>,
    by_folded_name: HashMap<String, Group>,
}

impl Groups {
    pub fn new(label: Label) -> Self {
        Self { label, names: Arc::default() }
    }

    pub fn names(&self) -> Vec<String> {
        self.lock().in_order.clone()
    }

    fn number(&self, name: Option<&str>) -> Group {
        let Names { in_order, by_folded_name } = &mut *self.lock();
        let mut name = name.unwrap_or("(none)");
        name = &name[..name.floor_char_boundary(limits::LABEL_BYTES)];
        if in_order.len() >= limits::GROUPS && !by_folded_name.contains_key(&folded(name)) {
            name = "(others)";
        }
        *by_folded_name.entry(folded(name)).or_insert_with(|| {
            in_order.push(name.into());
            in_order.len() as Group - 1
        })
    }

    fn lock(&self) -> MutexGuard<'_, Names> {
        self.names.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Grouper {
    groups: Groups,
    known: LabelMemo<Group>,
}

impl Grouper {
    pub fn new(groups: &Groups) -> Self {
        Self { groups: groups.clone(), known: LabelMemo::new(groups.label) }
    }

    pub fn group(&mut self, batch: &Batch, index: usize) -> Group {
        self.known.get(batch, index, |name| self.groups.number(name))
    }
}
