//! Words that describe a record, kept raw until somebody asks for them.

use std::{borrow::Cow, hash::BuildHasher, ops::Range};

use flexmesh_types::FlowId;
use foldhash::quality::FixedState;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{flow, packet::FiveTuple};

/// What stands between the hosts in a [`Label::Direction`].
pub const DIRECTION_MARK: &str = " > ";

/// A way to describe a record.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Label {
    /// The application, where a table names it.
    App,
    /// The transport protocol of a packet, or a table's protocol column.
    Protocol,
    /// The two hosts, as `source > destination`.
    Direction,
    /// All that names the flow, as in `TCP 10.0.0.1:443 > 10.0.0.2:50000`.
    Flow,
}

/// The labels of a batch. A trace has either packets or rows, so one of the lists stays empty.
#[derive(Debug, Default)]
pub struct Labels {
    /// Those that rows are described by. The others stay empty.
    wanted: Vec<Label>,
    packets: Vec<Option<FiveTuple>>,
    /// Places in `text`, by [`Label`].
    rows: Vec<[Range<usize>; 4]>,
    text: String,
}

impl Labels {
    /// Room for the `wanted` labels, if there are any.
    pub fn of(wanted: impl Iterator<Item = Label>) -> Option<Self> {
        let wanted: Vec<_> = wanted.unique().collect();
        (!wanted.is_empty()).then(|| Self { wanted, ..Self::default() })
    }

    pub fn push_packet(&mut self, tuple: Option<FiveTuple>) {
        self.packets.push(tuple);
    }

    /// Adds a row, each label of which `write` appends to the text that it is given.
    pub fn push_row(&mut self, mut write: impl FnMut(Label, &mut String)) {
        let mut places = [const { 0..0 }; 4];
        for &label in &self.wanted {
            let start = self.text.len();
            write(label, &mut self.text);
            places[label as usize] = start..self.text.len();
        }
        self.rows.push(places);
    }

    /// Whether the batch should end here, as rows with long cells would make it large.
    pub fn is_full(&self) -> bool {
        self.text.len() > 1 << 20
    }

    /// The headers of the record at `index`, if it is an IP packet.
    pub fn packet(&self, index: usize) -> Option<&FiveTuple> {
        self.packets.get(index)?.as_ref()
    }

    /// A number that stands for the [`text`](Self::text) of a record of `flow`, which is slow to make.
    #[inline]
    pub fn key(&self, index: usize, label: Label, flow: FlowId) -> u64 {
        match (self.packet(index), label) {
            (Some(tuple), Label::Protocol) => tuple.protocol.into(),
            (Some(tuple), Label::Direction) => {
                FixedState::default().hash_one((tuple.source, tuple.destination))
            }
            (Some(_), Label::Flow) => flow.0,
            _ => flow::hashed(self.text(index, label).unwrap_or_default().as_bytes(), 0).0,
        }
    }

    pub fn text(&self, index: usize, label: Label) -> Option<Cow<'_, str>> {
        if let Some(places) = self.rows.get(index) {
            let text = &self.text[places[label as usize].clone()];
            return (!text.is_empty()).then_some(text.into());
        }
        let tuple = self.packet(index)?;
        match label {
            Label::App => None,
            Label::Protocol => Some(tuple.protocol_name()),
            Label::Direction => {
                Some(format!("{}{DIRECTION_MARK}{}", tuple.source, tuple.destination).into())
            }
            Label::Flow => Some(tuple.to_string().into()),
        }
    }

    pub fn clear(&mut self) {
        self.packets.clear();
        self.rows.clear();
        self.text.clear();
    }
}

/// The form in which names are compared. Unicode has several ways to write one letter or space.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        text.trim().to_ascii_lowercase()
    } else {
        text.trim().nfkc().collect::<String>().to_lowercase()
    }
}
