//! Runs the crate on bytes that a test has made.

use std::io::Write;

use flexmesh_trace::{Anomalies, Error, Progress, ReadOptions, Reader, Record, Source};
use proptest::test_runner::{Config, RngSeed};
use tempfile::NamedTempFile;

/// A file that lasts as long as this value.
pub struct Trace(NamedTempFile);

impl Trace {
    pub fn new(bytes: impl AsRef<[u8]>) -> Self {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(bytes.as_ref()).unwrap();
        Self(file)
    }

    pub fn source(&self) -> Source {
        self.0.path().to_owned().into()
    }
}

/// All that a reader gives.
#[derive(Default)]
pub struct Outcome {
    pub records: Vec<Record>,
    pub anomalies: Anomalies,
    pub error: Option<Error>,
}

impl Outcome {
    pub fn of(source: &Source, options: &ReadOptions) -> Self {
        let mut outcome = Self::default();
        outcome.error = outcome.collect(source, options).err();
        if let Some(message) = outcome.error.as_ref().map(Error::to_string) {
            assert!(
                message.starts_with(&format!("{source}: ")) && !message.contains('\n'),
                "{message}"
            );
        }
        outcome
    }

    fn collect(&mut self, source: &Source, options: &ReadOptions) -> Result<(), Error> {
        let mut reader = Reader::open(source, options, &Progress::new())?;
        while let Some(batch) = reader.next_batch()? {
            self.records.extend(batch);
        }
        self.anomalies = *reader.anomalies();
        Ok(())
    }

    #[track_caller]
    pub fn whole(self) -> Vec<Record> {
        assert!(self.error.is_none(), "{}", self.message());
        self.records
    }

    /// The time in nanoseconds and the size of each record of a whole trace.
    #[track_caller]
    pub fn times_and_sizes(self) -> Vec<(u64, u64)> {
        self.whole().iter().map(|record| (record.time.unwrap().0, record.size.0)).collect()
    }

    #[track_caller]
    pub fn message(&self) -> String {
        self.error.as_ref().expect("the trace should be refused").to_string()
    }

    #[track_caller]
    pub fn assert_refused(&self, words: &str) {
        assert!(self.message().contains(words), "{words:?} is not in: {}", self.message());
    }
}

pub fn read(bytes: impl AsRef<[u8]>) -> Outcome {
    read_with(bytes, &ReadOptions::default())
}

pub fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Outcome {
    Outcome::of(&Trace::new(bytes).source(), options)
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
