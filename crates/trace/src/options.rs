//! What to take from a trace.

use serde::{Deserialize, Serialize};

/// How to turn packets and rows into records.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ReadOptions {
    /// Which part of a packet is the request.
    pub size: SizeLayer,
    /// Which columns of a table to read.
    pub columns: Columns,
}

/// The part of a packet whose length is the size of the request.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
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
#[strum(parse_err_ty = String, parse_err_fn = expected_layers)]
pub enum SizeLayer {
    /// The whole packet at its original length, however little of it was captured.
    #[default]
    Wire,
    /// The outermost IP packet.
    Ip,
    /// What follows the outermost TCP or UDP header.
    Payload,
    /// The IP packet inside GTP-U.
    Tunnel,
}

fn expected_layers(_: &str) -> String {
    "expected wire, ip, payload or tunnel".to_owned()
}

/// Names of a table's columns. Those left out are found by their usual names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Columns {
    /// The column of times.
    pub time: Option<String>,
    /// The column of sizes in bytes.
    pub size: Option<String>,
    /// The columns that together name a flow.
    pub flow: Vec<String>,
}
