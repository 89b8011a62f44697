//! The columns of a table that name a row's flow.

use std::borrow::Cow;

use csv::ByteRecord;
use flexmesh_types::FlowId;

use super::{cell, header::Header, number};
use crate::{
    Label, TableFault, flow,
    label::{DIRECTION_MARK, folded},
};

const FLOW_NAMES: &[&str] = &["flowid", "flow"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    App,
    Protocol,
    Source,
    SourcePort,
    Destination,
    DestinationPort,
}

/// Usual names of the parts of a flow. tshark has a column for each protocol, so roles repeat.
const PARTS: [(Role, &[&str]); 13] = [
    (Role::App, &["appname", "app", "application"]),
    (Role::Protocol, &["protocol", "proto", "ipproto", "wscolprotocol"]),
    (Role::Protocol, &["ipv6nxt"]),
    (Role::Source, &["source", "src", "srcip", "sourceip", "ipsrc", "wscolsource", "wscoldefsrc"]),
    (Role::Source, &["ipv6src"]),
    (Role::SourcePort, &["sourceport", "srcport", "sport"]),
    (Role::SourcePort, &["tcpsrcport"]),
    (Role::SourcePort, &["udpsrcport"]),
    (
        Role::Destination,
        &[
            "destination",
            "dst",
            "dstip",
            "destinationip",
            "ipdst",
            "wscoldestination",
            "wscoldefdst",
        ],
    ),
    (Role::Destination, &["ipv6dst"]),
    (Role::DestinationPort, &["destinationport", "destport", "dstport", "dport"]),
    (Role::DestinationPort, &["tcpdstport"]),
    (Role::DestinationPort, &["udpdstport"]),
];

pub struct FlowColumns {
    /// The columns that name the flow, in an order that does not depend on the file's.
    key: Vec<usize>,
    /// Whether the key is one column of identifiers, whose integers are kept as they are.
    is_identifier: bool,
    parts: Vec<(Role, usize)>,
    scratch: Vec<u8>,
}

impl FlowColumns {
    pub fn new(header: &Header, named: &[String]) -> Result<Self, TableFault> {
        let mut key = Vec::new();
        for name in named {
            key.push(header.named(name)?.ok_or_else(|| header.lacks(Some(name), "flow"))?.index);
        }
        if key.is_empty() {
            key.extend(header.first_of(FLOW_NAMES, |_| false)?.map(|column| column.index));
        }
        let is_identifier = key.len() == 1;
        let mut parts = Vec::new();
        for (role, names) in PARTS {
            parts.extend(header.first_of(names, |_| false)?.map(|column| (role, column.index)));
        }
        if key.is_empty() {
            key.extend(parts.iter().map(|&(_, index)| index));
        }
        Ok(Self { key, is_identifier, parts, scratch: Vec::new() })
    }

    #[inline]
    pub fn id(&mut self, row: &ByteRecord) -> FlowId {
        if self.key.is_empty() {
            return FlowId(0);
        }
        if self.is_identifier
            && let Ok(id) = number::whole(cell(row, self.key[0]))
        {
            return FlowId(id);
        }
        self.scratch.clear();
        for &index in &self.key {
            self.scratch.extend_from_slice(cell(row, index));
            self.scratch.push(0);
        }
        if !self.scratch.is_ascii()
            && let Ok(text) = str::from_utf8(&self.scratch)
        {
            let cells = text.split('\0').map(folded);
            self.scratch = cells.collect::<Vec<_>>().join("\0").into_bytes();
        }
        self.scratch.make_ascii_lowercase();
        flow::hashed(&self.scratch, 0)
    }

    /// Appends a label of `row` to `text`, or nothing if the table lacks its columns.
    pub fn describe(&self, row: &ByteRecord, label: Label, text: &mut String) {
        let part = |role| {
            let columns = self.parts.iter().filter(move |part| part.0 == role);
            columns.map(|&(_, index)| words(row, index)).find(|words| !words.is_empty())
        };
        match label {
            Label::App => text.extend(part(Role::App)),
            Label::Protocol => text.extend(part(Role::Protocol)),
            Label::Direction => {
                if let (Some(source), Some(destination)) =
                    (part(Role::Source), part(Role::Destination))
                {
                    text.extend([&source, DIRECTION_MARK, &destination]);
                }
            }
            Label::Flow => {
                let cells = self.key.iter().map(|&index| words(row, index));
                for (position, words) in cells.filter(|words| !words.is_empty()).enumerate() {
                    text.extend([if position == 0 { "" } else { " " }, &words]);
                }
            }
        }
    }
}

fn words(row: &ByteRecord, index: usize) -> Cow<'_, str> {
    let text = String::from_utf8_lossy(cell(row, index));
    if text.is_ascii() { text } else { text.trim().to_owned().into() }
}
