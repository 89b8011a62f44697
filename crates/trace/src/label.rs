//! Words that describe a record, kept raw until somebody asks for them.

use std::{borrow::Cow, ops::Range};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{Batch, flow, packet::FiveTuple};

/// What stands between the hosts in a [`Label::Direction`].
pub const DIRECTION_MARK: &str = " > ";

/// A way to describe a record.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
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
    packets: Vec<Option<FiveTuple>>,
    /// Places in `text`, by [`Label`].
    rows: Vec<[Range<usize>; 4]>,
    text: String,
}

impl Labels {
    pub fn push_packet(&mut self, tuple: Option<FiveTuple>) {
        self.packets.push(tuple);
    }

    /// Adds a row, each label of which `write` appends to the text that it is given.
    pub fn push_row(&mut self, mut write: impl FnMut(Label, &mut String)) {
        let places = [Label::App, Label::Protocol, Label::Direction, Label::Flow].map(|label| {
            let start = self.text.len();
            write(label, &mut self.text);
            start..self.text.len()
        });
        self.rows.push(places);
    }

    /// Whether the batch should end here, as rows with long cells would make it large.
    pub fn is_full(&self) -> bool {
        self.text.len() > 1 << 20
    }

    pub fn get(&self, index: usize, label: Label) -> Option<Cow<'_, str>> {
        if let Some(places) = self.rows.get(index) {
            let text = &self.text[places[label as usize].clone()];
            return (!text.is_empty()).then_some(text.into());
        }
        let tuple = self.packets.get(index)?.as_ref()?;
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

/// Remembers what was made of each value of a label, since its text is slow to make and compare.
pub struct LabelMemo<V> {
    label: Label,
    known: HashMap<u64, V>,
}

impl<V: Copy> LabelMemo<V> {
    const MOST: usize = 1 << 20;

    pub fn new(label: Label) -> Self {
        Self { label, known: HashMap::default() }
    }

    /// What `judge` makes, or made before, of the label of the record at `index`.
    pub fn get(&mut self, batch: &Batch, index: usize, judge: impl FnOnce(Option<&str>) -> V) -> V {
        let packet = batch.labels.as_ref().and_then(|labels| labels.packets.get(index));
        let key = match (packet, self.label) {
            (Some(_), Label::Direction | Label::Flow) => batch.records[index].flow,
            _ => flow::hashed(batch.label(index, self.label).unwrap_or_default().as_bytes(), 0),
        };
        if self.known.len() == Self::MOST {
            self.known.clear();
        }
        *self.known.entry(key.0).or_insert_with(|| judge(batch.label(index, self.label).as_deref()))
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
