//! Records as a trace has them.

use flexmesh_types::{Bytes, FlowId, Nanos};

use crate::{Anomalies, Anomaly, label::Labels};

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
    pub records: Vec<Record>,
    /// Absent unless labels were asked for.
    pub labels: Option<Labels>,
    pub anomalies: Anomalies,
}

impl Batch {
    pub fn clear(&mut self) {
        self.records.clear();
        self.anomalies = Anomalies::default();
        if let Some(labels) = &mut self.labels {
            labels.clear();
        }
    }

    /// Counts the odd times, given the `latest` one of earlier batches.
    pub fn check_times(&mut self, latest: &mut Nanos) {
        for record in &self.records {
            match record.time {
                Some(time) if time >= *latest => *latest = time,
                Some(_) => self.anomalies.note(Anomaly::BackwardsTimestamp),
                None => self.anomalies.note(Anomaly::MissingTimestamp),
            }
        }
    }
}
