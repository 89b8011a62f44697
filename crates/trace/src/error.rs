//! Why a trace cannot be read. Each message is one line and includes its cause.

use std::{io, sync::Arc};

use crate::{Label, SizeLayer, Source, limits};

/// A fault, with the file and the place where it was found.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file as a whole is unusable.
    #[error("{file}: {fault}")]
    File {
        /// The trace.
        file: Source,
        /// What is wrong.
        fault: FileFault,
    },
    /// A capture is unusable from some point on.
    #[error("{file}: at byte {offset}, after {packets} whole packets: {fault}")]
    Capture {
        /// The trace.
        file: Source,
        /// Where the faulty record starts, counted in decompressed bytes.
        offset: u64,
        /// How many packets precede it.
        packets: u64,
        /// What is wrong.
        fault: CaptureFault,
    },
    /// A table is unusable from some line on.
    #[error("{file}: line {line}: {fault}")]
    Table {
        /// The trace.
        file: Source,
        /// The line, counted from 1.
        line: u64,
        /// What is wrong.
        fault: TableFault,
    },
    /// The trace cannot be shaped as asked.
    #[error("{file}: {fault}")]
    Shaping {
        /// The trace.
        file: Source,
        /// What is wrong.
        fault: ShapingFault,
    },
}

/// Why the bytes stopped coming.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StreamFault {
    /// The file ends inside a record or a compressed stream.
    #[error("the file is cut short; copy or download it again")]
    CutShort,
    /// The system or the decompressor gave an error.
    #[error("cannot read: {0}")]
    Io(Arc<io::Error>),
}

impl From<io::Error> for StreamFault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => Self::CutShort,
            _ => Self::Io(Arc::new(error)),
        }
    }
}

/// What is wrong with a file as a whole.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// It cannot be opened, or its start cannot be read.
    #[error(transparent)]
    Stream(#[from] StreamFault),
    /// It has no content.
    #[error("the file is empty; give a capture or a table")]
    Empty,
    /// It is in a container that this crate does not open.
    #[error("this is {0}; unpack it, or save it as pcap, pcapng or CSV")]
    Packed(&'static str),
    /// It is neither a capture nor a table with a header.
    #[error(
        "unknown format: not pcap or pcapng, and none of the first {} lines names a time and a size \
         column; add a header such as `Time,Length`, or name the columns",
        limits::HEADER_LINES
    )]
    UnknownFormat,
    /// It is a table, and a layer of packets was asked for.
    #[error("a table has no `{0}` layer, only its size column; drop --size or give a capture")]
    LayerOfTable(SizeLayer),
    /// It is a capture, and columns were named.
    #[error("a capture has no columns to name; drop the column options")]
    ColumnsOfCapture,
    /// It is JSON, but not what `stats --json` writes.
    #[error("cannot read it as a distribution saved by `stats --json`: {0}")]
    Distribution(String),
    /// It is JSON of more than [`limits::DISTRIBUTION_BYTES`].
    #[error("a saved distribution is over the limit of {} GiB; save it without --by", limits::DISTRIBUTION_BYTES >> 30)]
    DistributionTooLong,
    /// It is a distribution of another layer than the one asked for.
    #[error("the distribution was saved with --size {0}; drop --size, or give the capture")]
    OtherLayer(SizeLayer),
    /// It is a distribution that lacks the groups asked for.
    #[error("the distribution was not saved with --by {0}; save it again with that")]
    NotGrouped(Label),
    /// It is a distribution, and its requests were to be filtered or grouped.
    #[error(
        "requests drawn from a distribution have no labels to filter or group by; give the trace"
    )]
    NoLabels,
    /// It is the distribution of a trace that was cut short.
    #[error("the distribution is of a trace that was cut short; save it again from a whole copy")]
    Partial,
}

/// What is wrong with a record of a capture.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureFault {
    /// It cannot be read to its end.
    #[error(transparent)]
    Stream(#[from] StreamFault),
    /// It breaks the format.
    #[error("{0}; the file is damaged, so keep only the packets before this (editcap -r)")]
    Damaged(&'static str),
    /// It uses a part of the format that this crate does not read.
    #[error("{0} is not supported; convert the file with editcap")]
    Unsupported(&'static str),
    /// It is longer than [`limits::RECORD_BYTES`].
    #[error("a record of {0} bytes is over the limit of {max} MiB; check the file for damage", max = limits::RECORD_BYTES >> 20)]
    RecordTooLong(u64),
    /// Its packet is larger than [`limits::REQUEST_BYTES`].
    #[error("a packet of {0} bytes is over the limit of {max} GiB; check the file for damage", max = limits::REQUEST_BYTES.0 >> 30)]
    PacketTooLarge(u64),
    /// It describes one interface more than [`limits::INTERFACES`].
    #[error("a section has more than {} interfaces; split the file", limits::INTERFACES)]
    TooManyInterfaces,
}

/// What is wrong with a line of a table.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TableFault {
    /// It cannot be read to its end.
    #[error(transparent)]
    Stream(#[from] StreamFault),
    /// The header lacks a column.
    #[error("no {wanted} among {found}; name the columns to read")]
    MissingColumn {
        /// The column that was looked for.
        wanted: String,
        /// The columns of the header.
        found: String,
    },
    /// The header has a needed column twice.
    #[error("two columns are named {0:?}; rename one")]
    DuplicateColumn(String),
    /// The row is longer than [`limits::ROW_BYTES`].
    #[error("the row is over the limit of {} MiB; look for an unclosed quote", limits::ROW_BYTES >> 20)]
    RowTooLong,
    /// The file ends inside a quoted cell.
    #[error("a quote is never closed; close it, or copy the file again if it is cut short")]
    UnclosedQuote,
    /// The row has fewer cells than the header.
    #[error("too few cells, {found} where the header has {expected}; complete or remove the row")]
    TooFewCells {
        /// The cells of the row.
        found: usize,
        /// The cells of the header.
        expected: usize,
    },
    /// The row has more cells than the header.
    #[error(
        "too many cells, {found} where the header has {expected}; quote cells that hold the separator, such as decimal commas"
    )]
    TooManyCells {
        /// The cells of the row.
        found: usize,
        /// The cells of the header.
        expected: usize,
    },
    /// The row sums up the others.
    #[error("this is a row of totals, not a request; remove it")]
    TotalsRow,
    /// A cell does not hold what its column needs.
    #[error("{value:?} in column {column:?} {fault}")]
    Cell {
        /// The name of the column.
        column: String,
        /// The start of the cell.
        value: String,
        /// What is wrong.
        fault: CellFault,
    },
}

/// What is wrong with a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CellFault {
    /// A size is not a number.
    #[error("is not a number; write plain digits, or remove the row")]
    NotANumber,
    /// A time has no known form.
    #[error(
        "is not a time; write seconds, 12:34:56.789 or 2024-01-31 12:34:56.789, or remove the row"
    )]
    NotATime,
    /// It is below zero.
    #[error("is negative; correct or remove the row")]
    Negative,
    /// A size has a fraction.
    #[error("is not a whole number of bytes; correct or remove the row")]
    Fraction,
    /// Its point or comma can be read in two ways.
    #[error(
        "may have a decimal mark or a thousands separator; save numbers without separators, and with a decimal point"
    )]
    AmbiguousMark,
    /// Its day and month can be read in two ways.
    #[error("may have the day or the month first; write dates as 2024-01-31")]
    AmbiguousDate,
    /// It is written in another way than the times above it.
    #[error("differs in form, decimal mark or zone from the times above it; write them all alike")]
    MixedTimes,
    /// A size is above [`limits::REQUEST_BYTES`].
    #[error("is over the limit of {} GiB for a request; correct or remove the row", limits::REQUEST_BYTES.0 >> 30)]
    SizeTooLarge,
    /// A time does not fit the clock.
    #[error(
        "is outside the clock's 584 years from 1970; if it is not in seconds, put the unit in the header, as in `Time (ms)`"
    )]
    TimeOutOfRange,
}

/// Why a trace cannot be shaped.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShapingFault {
    /// More users than [`limits::USERS`] were asked for.
    #[error("--users is over the limit of {}; ask for fewer", limits::USERS)]
    TooManyUsers,
    /// The trace is too long, in requests, bytes or time, to be copied for users or phases.
    #[error(
        "too long for --users or --phase, which take {} requests over 292 years at most; use a part of the trace",
        limits::COPIED_REQUESTS
    )]
    TooLongToCopy,
    /// Messages larger than [`limits::REQUEST_BYTES`] were asked for.
    #[error("--join is over the limit of {} GiB for a request; ask for less", limits::REQUEST_BYTES.0 >> 30)]
    MessageTooLarge,
    /// The loops outlast the clock.
    #[error("this many loops overflow the clock's 584 years; lower --loop, or add --max-gap")]
    TooManyLoops,
    /// The requests span no time or carry no bytes.
    #[error(
        "the requests all arrive at once or carry no bytes, so there is no rate to scale; drop --rate"
    )]
    NoRate,
    /// The rate is not positive, or so low that the trace outlasts the clock.
    #[error("at this rate the trace overflows the clock; raise --rate")]
    RateTooLow,
    /// The requests of a phase's trace span no time or carry no bytes.
    #[error("there are no requests with a rate to scale, so they cannot fill a --phase")]
    NoPhase,
    /// The phases outlast the clock, or have more requests than can be counted.
    #[error("the phases are too long; shorten --phase")]
    PhasesTooLong,
    /// The temporary file for the second pass failed.
    #[error("cannot keep a temporary copy: {0}; point TMPDIR at a folder with room")]
    Spool(Arc<io::Error>),
    /// A survey was asked for too late.
    #[error("the requests are already being handed out; take the survey before the first batch")]
    LateSurvey,
}

/// Why two distributions cannot be merged.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MergeError {
    /// These traces were counted at these different layers.
    #[error("{} counts {} sizes but {} counts {} sizes; use one --size for all", .0[0].0, .0[0].1, .0[1].0, .0[1].1)]
    Layers([(String, SizeLayer); 2]),
    /// With this trace, the totals overflow.
    #[error("{0}: the merged totals pass 2^64")]
    TooLarge(String),
}

impl Error {
    /// Whether the trace is sound as far as it goes, but ends too early.
    pub fn is_cut_short(&self) -> bool {
        matches!(
            self,
            Self::Capture { fault: CaptureFault::Stream(StreamFault::CutShort), .. }
                | Self::Table { fault: TableFault::Stream(StreamFault::CutShort), .. }
        )
    }
}

impl FileFault {
    pub(crate) fn of(self, file: &Source) -> Error {
        Error::File { file: file.clone(), fault: self }
    }

    pub(crate) fn io(error: io::Error) -> Self {
        Self::Stream(error.into())
    }
}

impl TableFault {
    pub(crate) fn at(self, file: &Source, line: u64) -> Error {
        Error::Table { file: file.clone(), line, fault: self }
    }
}

impl ShapingFault {
    pub(crate) fn of(self, file: &Source) -> Error {
        Error::Shaping { file: file.clone(), fault: self }
    }
}
