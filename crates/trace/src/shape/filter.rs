//! Decides which records a [`Filter`] keeps.

use std::{net::IpAddr, ops::Range};

use flexmesh_types::Nanos;

use super::Filter;
use crate::{
    Batch, Label,
    label::{DIRECTION_MARK, LabelMemo, folded},
};

pub struct Sieve {
    tests: Vec<LabelTest>,
    times: Range<Nanos>,
    first: Option<Nanos>,
    latest: Nanos,
}

struct LabelTest {
    /// The part of the label that must be one of `wanted`.
    part: fn(&str) -> Option<&str>,
    wanted: Vec<String>,
    verdicts: LabelMemo<bool>,
}

impl Sieve {
    pub fn new(filter: &Filter) -> Self {
        let test = |label, part, wanted: &[String]| LabelTest {
            part,
            wanted: wanted.iter().map(|name| comparable(name)).collect(),
            verdicts: LabelMemo::new(label),
        };
        let tests = [
            test(Label::App, |app| Some(app), &filter.apps),
            test(Label::Protocol, |protocol| Some(protocol), &filter.protocols),
            test(
                Label::Direction,
                |hosts| Some(hosts.split_once(DIRECTION_MARK)?.0),
                &filter.sources,
            ),
            test(
                Label::Direction,
                |hosts| Some(hosts.split_once(DIRECTION_MARK)?.1),
                &filter.destinations,
            ),
        ];
        Self {
            tests: tests.into_iter().filter(|test| !test.wanted.is_empty()).collect(),
            times: filter.start.unwrap_or_default()..filter.end.unwrap_or(Nanos(u64::MAX)),
            first: None,
            latest: Nanos(0),
        }
    }

    /// Must see every record, in order.
    pub fn passes(&mut self, batch: &Batch, index: usize) -> bool {
        let time = batch.records[index].time;
        self.first = self.first.or(time);
        self.latest = self.latest.max(time.unwrap_or_default());
        self.times.contains(&(self.latest - self.first.unwrap_or_default()))
            && self.tests.iter_mut().all(|LabelTest { part, wanted, verdicts }| {
                verdicts.get(batch, index, |label| {
                    label.and_then(*part).is_some_and(|name| wanted.contains(&comparable(name)))
                })
            })
    }
}

/// An IPv6 address has many spellings, and so has a name.
fn comparable(name: &str) -> String {
    name.trim().parse::<IpAddr>().map_or_else(|_| folded(name), |address| address.to_string())
}
