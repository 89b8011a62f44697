//! Unshaped records, decoded ahead on another thread.

use crate::{
    Anomalies, Batch, Error, Progress, ReadOptions, Record, Shaping, Source, ahead::Ahead,
    decoder::Decoder,
};

/// Reads the records of a trace in file order, with their times as written.
pub struct Reader {
    batches: Ahead<Batch, Error>,
    anomalies: Anomalies,
}

impl Reader {
    /// Opens a trace of any format that this crate knows.
    pub fn open(
        source: &Source,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut decoder = Decoder::open(source, options, &Shaping::default(), progress)?;
        let batches = Ahead::spawn(move |batch| decoder.refill(batch));
        Ok(Self { batches, anomalies: Anomalies::default() })
    }

    /// The next records, at least one, or `None` at the end of a whole trace.
    ///
    /// Every record before a fault is given before the error, which then repeats.
    pub fn next_batch(&mut self) -> Result<Option<&[Record]>, Error> {
        while self.batches.advance()? {
            self.anomalies += self.batches.current().anomalies;
            if !self.batches.current().records.is_empty() {
                return Ok(Some(&self.batches.current().records));
            }
        }
        Ok(None)
    }

    /// What was odd in the batches so far.
    pub fn anomalies(&self) -> &Anomalies {
        &self.anomalies
    }
}
