//! How quantities are typed and printed.

use rust_decimal::{Decimal, prelude::ToPrimitive};

/// Why a text is not a quantity.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseUnitError {
    /// The text has another form.
    #[error("expected {0}")]
    Expected(&'static str),
    /// The quantity does not fit its unit.
    #[error("too large")]
    TooLarge,
}

/// A suffix and how many of the smallest unit it stands for.
type Suffix = (&'static str, u64);

pub(crate) struct Notation {
    expected: &'static str,
    /// Ascending.
    printed: &'static [Suffix],
    also_accepted: &'static [Suffix],
    /// Values below this print in the first unit, so that packet sizes stay in bytes.
    first_unit_below: f64,
}

const SECOND: u64 = 1_000_000_000_000;

pub(crate) const TIME: Notation = Notation {
    expected: "a time with its unit, such as 500ns, 1us, 2.5ms or 10s",
    printed: &[
        ("ns", 1000),
        ("us", 1_000_000),
        ("ms", 1_000_000_000),
        ("s", SECOND),
        ("min", 60 * SECOND),
        ("h", 3600 * SECOND),
        ("d", 86_400 * SECOND),
    ],
    also_accepted: &[("ps", 1), ("µs", 1_000_000), ("μs", 1_000_000)],
    first_unit_below: 0.0,
};

pub(crate) const SIZE: Notation = Notation {
    expected: "a size in bytes, such as 1500 or 16KiB",
    printed: &[
        ("B", 1),
        ("KB", 1000),
        ("MB", 1_000_000),
        ("GB", 1_000_000_000),
        ("TB", 1_000_000_000_000),
    ],
    also_accepted: &[("", 1), ("KiB", 1 << 10), ("MiB", 1 << 20), ("GiB", 1 << 30)],
    first_unit_below: 100_000.0,
};

pub(crate) const RATE: Notation = Notation {
    expected: "a bit rate, such as 12.07G, 100M or 64k",
    printed: &[
        ("", 1),
        ("k", 1000),
        ("M", 1_000_000),
        ("G", 1_000_000_000),
        ("T", 1_000_000_000_000),
    ],
    also_accepted: &[],
    first_unit_below: 0.0,
};

impl Notation {
    /// Reads `text` as the nearest whole number of `unit`s.
    pub fn parse(&self, text: &str, unit: u64) -> Result<u64, ParseUnitError> {
        let malformed = ParseUnitError::Expected(self.expected);
        let text = text.trim();
        let (number, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let number = match number.trim_end().parse::<Decimal>() {
            Ok(number) if number.is_sign_positive() => number,
            _ => return Err(malformed),
        };
        if number.is_zero() && suffix.is_empty() {
            return Ok(0);
        }
        let mut suffixes = self.printed.iter().chain(self.also_accepted);
        let &(_, scale) =
            suffixes.find(|(known, _)| known.eq_ignore_ascii_case(suffix)).ok_or(malformed)?;
        number
            .checked_mul(scale.into())
            .and_then(|smallest| (smallest / Decimal::from(unit)).round().to_u64())
            .ok_or(ParseUnitError::TooLarge)
    }

    /// Prints four significant digits, without trailing zeros, and the largest suffix that fits.
    pub fn print(&self, value: f64) -> String {
        let fits = |&&(_, scale): &&Suffix| value >= self.first_unit_below.max(scale as f64);
        let (suffix, scale) = *self.printed.iter().rfind(fits).unwrap_or(&self.printed[0]);
        format!("{} {suffix}", four_digits(value / scale as f64))
    }
}

/// Rounds to four significant digits for printing, but keeps the whole part.
pub fn four_digits(value: f64) -> f64 {
    let shift = 10_f64.powf((3.0 - value.log10().floor()).clamp(0.0, 12.0));
    (value * shift).round() / shift
}
