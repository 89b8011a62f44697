//! Reads clock times and dates.

use flexmesh_types::Nanos;
use jiff::{
    civil::{Date, DateTime, Time},
    fmt::{strtime, temporal::Pieces},
    tz::Offset,
};

use super::number::Decimal;
use crate::CellFault;

/// Spellings of a date that leave no doubt about the day and the month.
const DATES: [&str; 7] =
    ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%b %d, %Y", "%d %b %Y", "%B %d, %Y", "%d %B %Y"];
const DOUBTFUL_DATES: [&str; 4] = ["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"];
/// Seconds are required, because spreadsheets write `12:34` for minutes and seconds too.
const TIMES: [&str; 2] = ["%I:%M:%S%.f %p", "%H:%M:%S%.f"];

/// How a time is written, and so what it counts from.
#[derive(PartialEq, Eq)]
pub enum Form {
    Number,
    /// From midnight.
    TimeOfDay,
    /// From 1970 on the writer's own clock, with the name of its zone or an empty one. Names do not
    /// tell their offsets.
    LocalDate(String),
    /// From 1970 in UTC.
    DateWithOffset,
}

/// The text before the fraction of the seconds, that fraction, and the text after it.
pub fn split_at_fraction(text: &[u8]) -> (&[u8], Nanos, &[u8]) {
    let split = || {
        let (before, rest) = text.split_at_checked(memchr::memchr(b':', text)? + ":00:00".len())?;
        let ([.., b':', _, _], [b'.' | b',', digits @ ..]) = (before, rest) else { return None };
        let count = digits.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
        let (fraction, after) = rest.split_at(1 + count);
        Some((before, Nanos(Decimal::parse(fraction).ok()?.shifted(9)?), after))
    };
    split().unwrap_or((text, Nanos(0), &[]))
}

pub fn parse(text: &str) -> Result<(Form, Nanos), CellFault> {
    if let Ok(iso) = Pieces::parse(text) {
        let moment = iso.date().to_datetime(iso.time().unwrap_or_default());
        return dated(moment, iso.to_numeric_offset(), "");
    }
    // The hour is the last word before the first colon.
    let before_colon = &text[..text.find(':').unwrap_or(text.len())];
    let (date, time) = match before_colon.rsplit_once([' ', 'T']) {
        Some((date, _)) => (date, &text[date.len() + 1..]),
        None => ("", text),
    };
    if is_doubtful(date) || is_doubtful(text) {
        return Err(CellFault::AmbiguousDate);
    }
    let time = time.replacen(',', ".", 1);
    let (time, zone) = split_time(&time).ok_or(CellFault::NotATime)?;
    if date.is_empty() && zone.is_empty() {
        let since_midnight = time.duration_since(Time::midnight());
        return Ok((Form::TimeOfDay, Nanos(since_midnight.as_nanos() as u64)));
    }
    let date = DATES
        .iter()
        .find_map(|format| Date::strptime(format, date.trim_end_matches([' ', ','])).ok());
    let offset = ["%z", "%:z", "%:::z"]
        .iter()
        .find_map(|format| strtime::parse(format, zone).ok()?.offset());
    dated(date.ok_or(CellFault::NotATime)?.to_datetime(time), offset, zone)
}

fn is_doubtful(date: &str) -> bool {
    DOUBTFUL_DATES.iter().any(|format| Date::strptime(format, date).is_ok())
}

/// The time at the start of `text`, and the rest.
fn split_time(text: &str) -> Option<(Time, &str)> {
    TIMES.iter().find_map(|format| {
        let (fields, length) = strtime::BrokenDownTime::parse_prefix(format, text).ok()?;
        Some((fields.to_time().ok()?, text.get(length..)?.trim()))
    })
}

fn dated(moment: DateTime, offset: Option<Offset>, zone: &str) -> Result<(Form, Nanos), CellFault> {
    let timestamp = offset.unwrap_or(Offset::UTC).to_timestamp(moment).ok();
    let time = timestamp.and_then(|timestamp| timestamp.as_nanosecond().try_into().ok());
    let time = Nanos(time.ok_or(CellFault::TimeOutOfRange)?);
    Ok((offset.map_or_else(|| Form::LocalDate(zone.to_owned()), |_| Form::DateWithOffset), time))
}
