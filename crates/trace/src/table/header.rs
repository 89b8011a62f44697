//! Finds a table's header, its separator and the columns of time and size.

use super::{excerpt, text::Text};
use crate::{Columns, Error, FileFault, Source, TableFault, limits};

const SEPARATORS: [u8; 5] = *b",;\t| ";

/// Usual names, best first, as [`simplified`] leaves them. Those with `frame` or `wscol` are tshark's.
const TIME_NAMES: &[&str] = &[
    "time",
    "frametimeepoch",
    "frametimerelative",
    "timestamp",
    "frametime",
    "frametimeutc",
    "wscoltime",
];
const SIZE_NAMES: &[&str] =
    &["length", "framelen", "wscollength", "packetlength", "packetsize", "size", "len", "bytes"];

/// Units that may end the name of a time column, with the decimal places from each to nanoseconds.
const TIME_UNITS: [(&[&str], i32); 4] = [
    (&["s", "sec", "secs", "seconds"], 9),
    (&["ms", "msec", "millis", "milliseconds"], 6),
    (&["us", "µs", "μs", "usec", "micros", "microseconds"], 3),
    (&["ns", "nsec", "nanos", "nanoseconds"], 0),
];
const SIZE_UNITS: &[&str] = &["b", "bytes", "octets"];

pub struct Header {
    pub line: u64,
    pub separator: u8,
    names: Vec<String>,
}

pub struct Column {
    pub index: usize,
    pub name: String,
}

impl Header {
    /// Reads up to and including the first line that names a time and a size.
    pub fn find(source: &Source, text: &mut Text, columns: &Columns) -> Result<Self, Error> {
        let mut near_miss = None;
        for line in 1..=limits::HEADER_LINES {
            let content =
                text.line().map_err(|error| TableFault::Stream(error.into()).at(source, line))?;
            let Some(content) = content else { break };
            for separator in SEPARATORS {
                let header = Self::split(&content, separator, line);
                match (header.time(columns), header.size(columns)) {
                    (Ok(None), Ok(None)) => {}
                    // Titles have words such as "time" too, but rarely as one of several cells.
                    (Ok(None), _) | (_, Ok(None)) if separator == b' ' || header.width() < 2 => {}
                    (Ok(None), _) | (_, Ok(None)) => near_miss = Some(header),
                    _ if separator == b' '
                        && content.iter().any(|byte| SEPARATORS[..4].contains(byte)) => {}
                    _ => return Ok(header),
                }
            }
        }
        near_miss.ok_or_else(|| FileFault::UnknownFormat.of(source))
    }

    fn split(content: &[u8], separator: u8, line: u64) -> Self {
        let mut cells = csv::ReaderBuilder::new().delimiter(separator).from_reader(content);
        let cells = cells.byte_headers().into_iter().flatten();
        let mut names: Vec<_> =
            cells.map(|name| String::from_utf8_lossy(name).trim().to_owned()).collect();
        while names.pop_if(|name| name.is_empty()).is_some() {}
        Self { line, separator, names }
    }

    /// How many cells a row needs.
    pub fn width(&self) -> usize {
        self.names.len()
    }

    /// Some versions of Wireshark put a backslash before the quotes in their `Info` column.
    pub fn escape(&self) -> Option<u8> {
        self.names.iter().any(|name| name == "Info").then_some(b'\\')
    }

    pub fn time_and_size(&self, columns: &Columns) -> Result<(Column, Column), TableFault> {
        let time =
            self.time(columns)?.ok_or_else(|| self.lacks(columns.time.as_deref(), "time"))?;
        let size =
            self.size(columns)?.ok_or_else(|| self.lacks(columns.size.as_deref(), "size"))?;
        Ok((time, size))
    }

    fn time(&self, columns: &Columns) -> Result<Option<Column>, TableFault> {
        let is_unit = |word: &str| decimals_to_nanos(word).is_some();
        columns
            .time
            .as_ref()
            .map_or_else(|| self.first_of(TIME_NAMES, is_unit), |name| self.named(name))
    }

    fn size(&self, columns: &Columns) -> Result<Option<Column>, TableFault> {
        let is_unit = |word: &str| SIZE_UNITS.contains(&word);
        columns
            .size
            .as_ref()
            .map_or_else(|| self.first_of(SIZE_NAMES, is_unit), |name| self.named(name))
    }

    /// The column of exactly this name, or else the one that differs only in case and punctuation.
    pub fn named(&self, wanted: &str) -> Result<Option<Column>, TableFault> {
        match self.only(|name| name == wanted)? {
            None => self.first_of(&[&simplified(wanted)], |_| false),
            exact => Ok(exact),
        }
    }

    /// The column with the earliest of the `usual` names, with or without a unit after it.
    pub fn first_of(
        &self,
        usual: &[&str],
        is_unit: impl Fn(&str) -> bool,
    ) -> Result<Option<Column>, TableFault> {
        let column = |usual: &&str| {
            self.only(|name| {
                simplified(name) == *usual
                    || split_unit(name)
                        .is_some_and(|(stem, unit)| is_unit(&unit) && simplified(stem) == *usual)
            })
        };
        usual.iter().find_map(|usual| column(usual).transpose()).transpose()
    }

    fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Option<Column>, TableFault> {
        let mut matches = self.names.iter().enumerate().filter(|(_, name)| is_wanted(name));
        match (matches.next(), matches.next()) {
            (_, Some((_, name))) => Err(TableFault::DuplicateColumn(excerpt(name))),
            (first, None) => Ok(first.map(|(index, name)| Column { index, name: name.clone() })),
        }
    }

    pub fn lacks(&self, name: Option<&str>, role: &str) -> TableFault {
        const LISTED: usize = 16;
        let listed = self.names.iter().take(LISTED).map(|name| format!("{:?}", excerpt(name)));
        let more = (self.width() > LISTED).then(|| "...".to_owned());
        TableFault::MissingColumn {
            wanted: name.map_or(format!("{role} column"), |name| format!("{role} column {name:?}")),
            found: listed.chain(more).collect::<Vec<_>>().join(", "),
        }
    }
}

impl Column {
    /// The decimal places from this time column's unit, seconds unless it says so, to nanoseconds.
    pub fn decimals_to_nanos(&self) -> i32 {
        split_unit(&self.name).and_then(|(_, unit)| decimals_to_nanos(&unit)).unwrap_or(9)
    }
}

fn decimals_to_nanos(unit: &str) -> Option<i32> {
    TIME_UNITS.iter().find(|(names, _)| names.contains(&unit)).map(|&(_, decimals)| decimals)
}

/// Lower-case letters and digits only.
fn simplified(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Splits `Time (ms)` or `time_ms` before its last word.
fn split_unit(name: &str) -> Option<(&str, String)> {
    let is_break = |letter: char| !letter.is_alphanumeric();
    let (stem, unit) = name.trim_end_matches(is_break).rsplit_once(is_break)?;
    Some((stem, unit.to_lowercase()))
}
