//! Decides which records a [`Filter`] keeps.

use std::{net::IpAddr, ops::Range};

use flexmesh_types::{FlowId, Nanos};
use foldhash::HashMap;

use super::Filter;
use crate::{
    Batch, Label,
    label::{DIRECTION_MARK, Labels, folded},
};

const VERDICTS_KEPT: usize = 1 << 16;

pub struct Sieve {
    tests: Vec<Test>,
    times: Range<Nanos>,
    first: Option<Nanos>,
    /// From the first time to the latest.
    elapsed: Nanos,
}

impl Sieve {
    pub fn new(filter: &Filter) -> Self {
        let fields = [
            (Field::App, &filter.apps),
            (Field::Protocol, &filter.protocols),
            (Field::Source, &filter.sources),
            (Field::Destination, &filter.destinations),
        ];
        let set = fields.into_iter().filter(|(_, wanted)| !wanted.is_empty());
        Self {
            tests: set.map(|(field, wanted)| Test::new(field, wanted)).collect(),
            times: filter.start.unwrap_or_default()..filter.end.unwrap_or(Nanos(u64::MAX)),
            first: None,
            elapsed: Nanos(0),
        }
    }

    /// The labels that a batch must have.
    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.tests.iter().map(|test| test.field.label())
    }

    /// Must see every record, in order.
    pub fn passes(&mut self, batch: &Batch, index: usize) -> bool {
        let record = batch.records[index];
        if let Some(time) = record.time {
            let first = *self.first.get_or_insert(time);
            self.elapsed = self.elapsed.max(time.max(first) - first);
        }
        self.times.contains(&self.elapsed)
            && batch.labels.as_ref().is_none_or(|labels| {
                self.tests.iter_mut().all(|test| test.passes(labels, index, record.flow))
            })
    }

    /// Whether no later record can pass.
    pub fn is_closed(&self) -> bool {
        self.elapsed >= self.times.end
    }
}

#[derive(Clone, Copy)]
enum Field {
    App,
    Protocol,
    Source,
    Destination,
}

impl Field {
    fn label(self) -> Label {
        match self {
            Self::App => Label::App,
            Self::Protocol => Label::Protocol,
            Self::Source | Self::Destination => Label::Direction,
        }
    }

    fn within(self, label: &str) -> Option<&str> {
        match self {
            Self::App | Self::Protocol => Some(label),
            Self::Source => Some(label.split_once(DIRECTION_MARK)?.0),
            Self::Destination => Some(label.split_once(DIRECTION_MARK)?.1),
        }
    }
}

/// Whether a field has one of the wanted values.
struct Test {
    field: Field,
    names: Vec<String>,
    /// Those of the names that are addresses.
    addresses: Vec<IpAddr>,
    /// By [`Labels::key`], since names are slow to compare.
    verdicts: HashMap<u64, bool>,
}

impl Test {
    fn new(field: Field, wanted: &[String]) -> Self {
        let names: Vec<_> = wanted.iter().map(|name| comparable(name)).collect();
        let addresses = names.iter().filter_map(|name| name.parse().ok()).collect();
        Self { field, names, addresses, verdicts: HashMap::default() }
    }

    fn passes(&mut self, labels: &Labels, index: usize, flow: FlowId) -> bool {
        match (self.field, labels.packet(index)) {
            (Field::Source, Some(tuple)) => self.addresses.contains(&tuple.source),
            (Field::Destination, Some(tuple)) => self.addresses.contains(&tuple.destination),
            (field, _) => {
                if self.verdicts.len() == VERDICTS_KEPT {
                    self.verdicts.clear();
                }
                let key = labels.key(index, field.label(), flow);
                *self.verdicts.entry(key).or_insert_with(|| {
                    let label = labels.text(index, field.label());
                    let name = label.as_deref().and_then(|label| field.within(label));
                    name.is_some_and(|name| self.names.contains(&comparable(name)))
                })
            }
        }
    }
}

/// An IPv6 address has many spellings, and so has a name.
fn comparable(name: &str) -> String {
    name.trim().parse::<IpAddr>().map_or_else(|_| folded(name), |address| address.to_string())
}
