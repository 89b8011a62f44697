//! Turns the rows of a delimited table into records.

mod calendar;
mod flows;
mod header;
mod number;
mod rows;
mod text;
mod time;

use csv::ByteRecord;
use flows::FlowColumns;
use header::{Column, Header};
use rows::Rows;
pub use text::Text;
use time::Clock;

use crate::{
    Batch, CellFault, Columns, Error, FileFault, ReadOptions, Record, SizeLayer, Source,
    TableFault, ahead::Supply, decoder::Format, input::Window,
};

pub struct Table {
    source: Source,
    rows: Rows,
    layout: Layout,
}

impl Table {
    pub fn open(source: &Source, bytes: Window, options: &ReadOptions) -> Result<Self, Error> {
        let mut text = Text::new(bytes);
        let header = Header::find(source, &mut text, &options.columns)?;
        let layout = Layout::new(&header, &options.columns)
            .map_err(|fault| fault.at(source, header.line))?;
        if options.size != SizeLayer::Wire {
            return Err(FileFault::LayerOfTable(options.size).of(source));
        }
        Ok(Self { source: source.clone(), rows: Rows::new(source, text, &header), layout })
    }
}

impl Format for Table {
    fn fill(&mut self, batch: &mut Batch, length: usize) -> Result<Supply, Error> {
        while batch.records.len() < length {
            let Some(row) = self.rows.next()? else {
                return Ok(Supply::Ended);
            };
            match self.layout.record(&row.cells) {
                Ok(record) => batch.records.push(record),
                Err(_) if row.cells.iter().all(is_blank) => continue,
                Err(fault) => return Err(fault.at(&self.source, row.line())),
            }
            if let Some(labels) = &mut batch.labels {
                labels.push_row(|label, text| self.layout.flows.describe(&row.cells, label, text));
                if labels.is_full() {
                    break;
                }
            }
        }
        Ok(Supply::More)
    }
}

/// Where a row keeps the parts of a record.
struct Layout {
    width: usize,
    time: Column,
    size: Column,
    flows: FlowColumns,
    clock: Clock,
}

impl Layout {
    fn new(header: &Header, columns: &Columns) -> Result<Self, TableFault> {
        let (time, size) = header.time_and_size(columns)?;
        Ok(Self {
            width: header.width(),
            flows: FlowColumns::new(header, &columns.flow)?,
            clock: Clock::new(time.decimals_to_nanos(), header.separator),
            time,
            size,
        })
    }

    #[inline]
    fn record(&mut self, row: &ByteRecord) -> Result<Record, TableFault> {
        let (found, expected) = (row.len(), self.width);
        if found < expected {
            return Err(TableFault::TooFewCells { found, expected });
        }
        if found > expected && !row.iter().skip(expected).all(is_blank) {
            return Err(TableFault::TooManyCells { found, expected });
        }
        if is_totals_label(cell(row, 0)) {
            return Err(TableFault::TotalsRow);
        }
        let time = self
            .clock
            .read(cell(row, self.time.index))
            .map_err(|fault| bad_cell(row, &self.time, fault))?;
        let size = number::size(cell(row, self.size.index))
            .map_err(|fault| bad_cell(row, &self.size, fault))?;
        Ok(Record { time: Some(time), size, flow: self.flows.id(row) })
    }
}

/// A spreadsheet's sums would pass for one large, late request.
#[inline]
fn is_totals_label(cell: &[u8]) -> bool {
    ["total", "totals", "sum", "grand total"]
        .iter()
        .any(|label| cell.eq_ignore_ascii_case(label.as_bytes()))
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
    TableFault::Cell { column: excerpt(&column.name), value, fault }
}

/// As much of a cell as suits a one-line message.
fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 48;
    match text.char_indices().nth(CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
