//! Turns the rows of a delimited table into records.

mod calendar;
mod flows;
mod header;
mod number;
mod rows;
mod time;

use csv::ByteRecord;
use flows::FlowColumns;
use header::{Column, Header};
use rows::{Rows, Text};
use time::Clock;

use crate::{
    Batch, CellFault, Error, FileFault, ReadOptions, Record, SizeLayer, Source, TableFault,
    ahead::Supply, decoder::Format, input::Window,
};

pub struct Table {
    source: Source,
    rows: Rows,
    row: ByteRecord,
    width: usize,
    time: Column,
    size: Column,
    flows: FlowColumns,
    clock: Clock,
}

impl Table {
    pub fn open(source: &Source, bytes: Window, options: &ReadOptions) -> Result<Self, Error> {
        let mut text = Text::new(bytes);
        let header = Header::find(source, &mut text, &options.columns)?;
        if options.size != SizeLayer::Wire {
            return Err(FileFault::LayerOfTable(options.size).of(source));
        }
        let at_header = |fault: TableFault| fault.at(source, header.line);
        let (time, size) = header.time_and_size(&options.columns).map_err(at_header)?;
        Ok(Self {
            source: source.clone(),
            row: ByteRecord::new(),
            width: header.width(),
            flows: FlowColumns::new(&header, &options.columns.flow).map_err(at_header)?,
            clock: Clock::new(time.decimals_to_nanos(), header.separator),
            rows: Rows::new(text, &header),
            time,
            size,
        })
    }

    fn decode(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, TableFault> {
        while batch.records.len() < length {
            if !self.rows.read(&mut self.row)? {
                return Ok(Supply::Ended);
            }
            match self.record() {
                Ok(record) => batch.records.push(record),
                Err(_) if self.row.iter().all(is_blank) => continue,
                Err(fault) => return Err(fault),
            }
            if let Some(labels) = &mut batch.labels {
                labels.push_row(|label, text| self.flows.describe(&self.row, label, text));
            }
        }
        Ok(Supply::More)
    }

    #[inline]
    fn record(&mut self) -> Result<Record, TableFault> {
        let (found, expected) = (self.row.len(), self.width);
        if found < expected {
            return Err(TableFault::TooFewCells { found, expected });
        }
        if found > expected && !self.row.iter().skip(expected).all(is_blank) {
            return Err(TableFault::TooManyCells { found, expected });
        }
        let row = &self.row;
        let time = self
            .clock
            .read(cell(row, self.time.index))
            .map_err(|fault| bad_cell(row, &self.time, fault))?;
        let size = number::size(cell(row, self.size.index))
            .map_err(|fault| bad_cell(row, &self.size, fault))?;
        Ok(Record {
            time: Some(time),
            size,
            flow: self.flows.id(row),
        })
    }
}

impl Format for Table {
    fn fill(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, Error> {
        self.decode(batch, length)
            .map_err(|fault| fault.at(&self.source, self.rows.line_of(&self.row)))
    }
}

#[inline]
fn cell(row: &ByteRecord, index: usize) -> &[u8] {
    row[index].trim_ascii()
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

#[cold]
fn bad_cell(row: &ByteRecord, column: &Column, fault: CellFault) -> TableFault {
    let value = excerpt(&String::from_utf8_lossy(cell(row, column.index)));
    TableFault::Cell {
        column: excerpt(&column.name),
        value,
        fault,
    }
}

/// As much of a cell as suits a one-line message.
fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 48;
    match text.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
