use std::{fmt, str::FromStr};

use derive_more::{Add, AddAssign, Sub, SubAssign, Sum};
use serde::{Deserialize, Serialize};

use crate::notation::{self, ParseUnitError};

macro_rules! integer_unit {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Add, AddAssign, Sub, SubAssign, Sum, Serialize, Deserialize)]
        pub struct $name(pub u64);
    };
}

integer_unit! {
    /// A size. Parses from `1500`, `16KiB` or `1.5MB`.
    Bytes
}
integer_unit! {
    /// A time or a duration in a trace; it reaches 584 years. Parses from `50us` or `2min`.
    Nanos
}
integer_unit! {
    /// A time or a duration in the scheduler; it reaches 213 days. Parses like [`Nanos`].
    Picos
}

/// Bits per second. Parses from `12.07G`, `100Mbit/s` or `9600`.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct BitRate(pub f64);

impl Bytes {
    /// How many values [`Self::rank_bin`] takes.
    pub const RANK_BINS: usize = 17;

    /// The paper's rank, `max(0, floor((8000 - size) / 500))`: the largest sizes are in bin 0.
    #[inline]
    pub fn rank_bin(self) -> usize {
        (8000_u64.saturating_sub(self.0) / 500) as usize
    }
}

impl Nanos {
    /// The same duration in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// The same duration in picoseconds, if that clock can hold it.
    #[inline]
    pub fn to_picos(self) -> Option<Picos> {
        self.0.checked_mul(1000).map(Picos)
    }
}

impl Picos {
    /// The end of the clock.
    pub const MAX: Self = Self(u64::MAX);

    /// The same duration in seconds.
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e12
    }

    /// The same duration in nanoseconds, with the fraction.
    pub fn nanos(self) -> f64 {
        self.0 as f64 / 1e3
    }
}

impl BitRate {
    /// The rate that carries `bytes` in `seconds`, or `None` if no time passed.
    pub fn of(bytes: Bytes, seconds: f64) -> Option<Self> {
        (seconds > 0.0).then(|| Self(bytes.0 as f64 * 8.0 / seconds))
    }

    /// The same rate in Gbit/s.
    pub fn gbps(self) -> f64 {
        self.0 / 1e9
    }
}

impl FromStr for Bytes {
    type Err = ParseUnitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        notation::SIZE.parse(text, 1).map(Self)
    }
}

impl FromStr for Nanos {
    type Err = ParseUnitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        notation::TIME.parse(text, 1000).map(Self)
    }
}

impl FromStr for Picos {
    type Err = ParseUnitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        notation::TIME.parse(text, 1).map(Self)
    }
}

impl FromStr for BitRate {
    type Err = ParseUnitError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let prefixed =
            ["bit/s", "b/s", "bps", "bit"].iter().find_map(|unit| text.trim().strip_suffix(unit));
        match notation::RATE.parse(prefixed.unwrap_or(text), 1)? {
            0 => Err(ParseUnitError::Expected("a rate of at least 1 bit/s")),
            bits => Ok(Self(bits as f64)),
        }
    }
}

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&notation::SIZE.print(self.0 as f64))
    }
}

impl fmt::Display for Nanos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&notation::TIME.print(self.0 as f64 * 1e3))
    }
}

impl fmt::Display for Picos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&notation::TIME.print(self.0 as f64))
    }
}

impl fmt::Display for BitRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&(notation::RATE.print(self.0) + "bit/s"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_parse_exactly() {
        assert_eq!("0.3us".parse(), Ok(Picos(300_000)));
        assert_eq!("1700000000.000000001 s".parse(), Ok(Nanos(1_700_000_000_000_000_001)));
        assert_eq!("1µs".parse(), Ok(Nanos(1000)));
        assert_eq!("0".parse(), Ok(Picos(0)));
        assert_eq!("16KiB".parse(), Ok(Bytes(16_384)));
        for rate in ["12.07G", "12.07g", "12.07 Gbit/s", "12070Mbps", "1.207e10"] {
            assert_eq!(rate.parse(), Ok(BitRate(12.07e9)), "{rate}");
        }
    }

    #[test]
    fn doubtful_quantities_are_refused() {
        for time in ["5", "-1us", "1 fortnight", "", "us", "300d", "1.2.3s"] {
            assert!(time.parse::<Picos>().is_err(), "{time}");
        }
        for rate in ["0", "nan", "inf", "5GB/s", "-5G", "1e99"] {
            assert!(rate.parse::<BitRate>().is_err(), "{rate}");
        }
    }

    #[test]
    fn quantities_print_with_four_digits() {
        assert_eq!(Bytes(1500).to_string(), "1500 B");
        assert_eq!(Bytes(157_040_000).to_string(), "157 MB");
        assert_eq!(Picos(2_190_800).to_string(), "2.191 us");
        assert_eq!(Nanos(7_200_000_000_000).to_string(), "2 h");
        assert_eq!(BitRate(950.0).to_string(), "950 bit/s");
    }
}
