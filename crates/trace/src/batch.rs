//! Records as a trace has them.

use std::borrow::Cow;

use flexmesh_types::{Bytes, FlowId, Nanos};

use crate::{Anomalies, Anomaly, Label, label::Labels};

/// Enough to make the hand-over between threads cheap, and few enough to stay in the cache.
pub const BATCH_LENGTH: usize = 8192;

/// One packet or row, before any shaping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    /// Its time as written, from 1970 or from the file's own origin. Times may step backwards.
    pub time: Option<Nanos>,
    /// The length of the chosen layer.
    pub size: Bytes,
    /// The flow that it belongs to.
    pub flow: FlowId,
}

/// Consecutive records of a trace.
#[derive(Debug, Default)]
pub struct Batch {
    pub(crate) records: Vec<Record>,
    /// Absent unless labels were asked for.
    pub(crate) labels: Option<Labels>,
    pub(crate) anomalies: Anomalies,
}

impl Batch {
    /// The records, in file order.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// A label of the record at `index`, if it has one and the reader was opened by
    /// [`Reader::open_labelled`](crate::Reader::open_labelled).
    ///
    /// The text is made on each call, so ask for [`Label::Flow`] once for each [`FlowId`].
    pub fn label(&self, index: usize, label: Label) -> Option<Cow<'_, str>> {
        self.labels.as_ref()?.get(index, label)
    }

    pub(crate) fn clear(&mut self) {
        self.records.clear();
        self.anomalies = Anomalies::default();
        if let Some(labels) = &mut self.labels {
            labels.clear();
        }
    }

    /// Counts the odd times, given the `latest` one of earlier batches.
    pub(crate) fn check_times(&mut self, latest: &mut Nanos) {
        for record in &self.records {
            match record.time {
                Some(time) if time >= *latest => *latest = time,
                Some(_) => self.anomalies.note(Anomaly::BackwardsTimestamp),
                None => self.anomalies.note(Anomaly::MissingTimestamp),
            }
        }
    }
}
