//! Reads a column of times, all of which must be written alike.

use flexmesh_types::Nanos;

use super::{
    calendar::{self, Form},
    number::Decimal,
};
use crate::CellFault;

const DAY: u64 = 86_400_000_000_000;

pub struct Clock {
    decimals_to_nanos: i32,
    /// The decimal mark that goes with the table's separator.
    customary_mark: u8,
    mark: Option<u8>,
    form: Option<Form>,
    /// The latest time of day, with the days that have passed.
    previous: Nanos,
    second: Option<Second>,
}

/// The second of the last clock time or date. Dates are slow to read, and most rows repeat it.
struct Second {
    start: Nanos,
    /// The text around the fraction.
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Clock {
    pub fn new(decimals_to_nanos: i32, separator: u8) -> Self {
        let customary_mark = if separator == b';' { b',' } else { b'.' };
        Self {
            decimals_to_nanos,
            customary_mark,
            mark: None,
            form: None,
            previous: Nanos(0),
            second: None,
        }
    }

    #[inline]
    pub fn read(&mut self, text: &[u8]) -> Result<Nanos, CellFault> {
        match Decimal::parse(text) {
            Ok(number) => self.read_number(&number),
            Err(CellFault::NotANumber) => self.read_calendar(text),
            Err(fault) => Err(fault),
        }
    }

    #[inline]
    fn read_number(&mut self, number: &Decimal) -> Result<Nanos, CellFault> {
        self.keep_to(Form::Number)?;
        if let Some(mark) = number.mark
            && number.mark != self.mark
        {
            if number.may_be_grouped() && mark != self.mark.unwrap_or(self.customary_mark) {
                return Err(CellFault::AmbiguousMark);
            }
            if self.mark.replace(mark).is_some() {
                return Err(CellFault::MixedTimes);
            }
        }
        number.shifted(self.decimals_to_nanos).map(Nanos).ok_or(CellFault::TimeOutOfRange)
    }

    fn read_calendar(&mut self, text: &[u8]) -> Result<Nanos, CellFault> {
        let (before, fraction, after) = calendar::split_at_fraction(text);
        let time = match &self.second {
            Some(second) if second.before == before && second.after == after => {
                Nanos(second.start.0.checked_add(fraction.0).ok_or(CellFault::TimeOutOfRange)?)
            }
            _ => {
                let (form, time) = calendar::parse(&String::from_utf8_lossy(text))?;
                self.keep_to(form)?;
                let start = time.0.checked_sub(fraction.0).map(Nanos);
                self.second =
                    start.map(|start| Second { start, before: before.into(), after: after.into() });
                time
            }
        };
        if self.form == Some(Form::TimeOfDay) { self.on_nearest_day(time) } else { Ok(time) }
    }

    /// A step back of over half a day crosses midnight. A row that is late by under a minute
    /// may cross it the other way.
    fn on_nearest_day(&mut self, time_of_day: Nanos) -> Result<Nanos, CellFault> {
        const MINUTE: u64 = 60_000_000_000;
        let forward = (DAY + time_of_day.0 - self.previous.0 % DAY) % DAY;
        let backward = DAY - forward;
        let crosses_midnight = backward > self.previous.0 % DAY;
        let tolerated = if crosses_midnight { MINUTE } else { DAY / 2 };
        let time = match self.previous.0.checked_sub(backward) {
            Some(earlier) if backward <= tolerated => earlier,
            _ => self.previous.0.checked_add(forward).ok_or(CellFault::TimeOutOfRange)?,
        };
        self.previous = Nanos(time);
        Ok(self.previous)
    }

    #[inline]
    fn keep_to(&mut self, form: Form) -> Result<(), CellFault> {
        match &self.form {
            Some(first) if *first != form => return Err(CellFault::MixedTimes),
            Some(_) => {}
            None => self.form = Some(form),
        }
        Ok(())
    }
}
