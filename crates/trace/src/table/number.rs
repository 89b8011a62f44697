//! Reads decimal numbers exactly, without passing through floating point.

use flexmesh_types::Bytes;

use crate::{CellFault, limits};

/// A number as written, such as `12`, `0,5` or `1.2E+03`.
pub struct Decimal<'a> {
    whole: &'a [u8],
    pub mark: Option<u8>,
    fraction: &'a [u8],
    exponent: Option<i16>,
}

impl<'a> Decimal<'a> {
    #[inline]
    pub fn parse(text: &'a [u8]) -> Result<Self, CellFault> {
        let (is_negative, text) = match text {
            [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
            _ => (false, text),
        };
        let (whole, rest) = split_digits(text);
        let (mark, (fraction, rest)) = match rest {
            [mark @ (b'.' | b','), rest @ ..] => (Some(*mark), split_digits(rest)),
            _ => (None, (&[][..], rest)),
        };
        let exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return Err(CellFault::NotANumber),
            [] => None,
            [b'e' | b'E', exponent @ ..] => {
                Some(String::from_utf8_lossy(exponent).parse().map_err(|_| CellFault::NotANumber)?)
            }
            _ => return Err(CellFault::NotANumber),
        };
        let number = Self { whole, mark, fraction, exponent };
        if is_negative && number.digits().any(|digit| digit != 0) {
            return Err(CellFault::Negative);
        }
        Ok(number)
    }

    /// Whether the mark could as well separate thousands, as in `1,500`.
    #[inline]
    pub fn may_be_grouped(&self) -> bool {
        self.fraction.len() == 3
            && matches!(self.whole, [b'1'..=b'9', more @ ..] if more.len() < 3)
            && self.exponent.is_none()
    }

    /// The nearest integer after moving the mark `places` to the right, if it fits.
    #[inline]
    pub fn shifted(&self, places: i32) -> Option<u64> {
        let kept = self.digits_before_mark(places);
        let Ok(kept) = usize::try_from(kept) else {
            return Some(0);
        };
        let whole = &self.whole[..kept.min(self.whole.len())];
        let fraction = &self.fraction[..(kept - whole.len()).min(self.fraction.len())];
        let value = append_digits(append_digits(0, whole)?, fraction)?;
        match kept - whole.len() - fraction.len() {
            0 => value.checked_add(self.digits().nth(kept).is_some_and(|digit| digit >= 5).into()),
            _ if value == 0 => Some(0),
            zeros => value.checked_mul(*POWERS_OF_TEN.get(zeros)?),
        }
    }

    fn is_whole(&self) -> bool {
        self.digits().skip(self.digits_before_mark(0).max(0) as usize).all(|digit| digit == 0)
    }

    #[inline]
    fn digits_before_mark(&self, places: i32) -> i32 {
        self.whole.len() as i32 + i32::from(self.exponent.unwrap_or(0)) + places
    }

    fn digits(&self) -> impl Iterator<Item = u8> {
        self.whole.iter().chain(self.fraction).map(|digit| digit - b'0')
    }
}

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

#[inline]
fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

#[inline]
fn append_digits(value: u64, digits: &[u8]) -> Option<u64> {
    digits
        .iter()
        .try_fold(value, |value, digit| value.checked_mul(10)?.checked_add((digit - b'0').into()))
}

/// A whole number, which spreadsheets and pandas may write as `12.0` or `1.2E+01`.
#[inline]
pub fn whole(text: &[u8]) -> Result<u64, CellFault> {
    let number = Decimal::parse(text)?;
    if number.may_be_grouped() {
        return Err(CellFault::AmbiguousMark);
    }
    if !number.is_whole() {
        return Err(CellFault::Fraction);
    }
    number.shifted(0).ok_or(CellFault::SizeTooLarge)
}

#[inline]
pub fn size(text: &[u8]) -> Result<Bytes, CellFault> {
    Some(Bytes(whole(text)?))
        .filter(|&size| size <= limits::REQUEST_BYTES)
        .ok_or(CellFault::SizeTooLarge)
}
