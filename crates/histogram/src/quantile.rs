/// A share of all values, in thousandths, so that ranks are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantile(pub u16);

impl Quantile {
    /// The 50th percentile.
    pub const MEDIAN: Self = Self(500);
    /// The 90th percentile.
    pub const P90: Self = Self(900);
    /// The 99th percentile.
    pub const P99: Self = Self(990);
    /// The 99.9th percentile.
    pub const P999: Self = Self(999);

    /// The first of the ascending `counted` values at which this share of `total` is reached.
    pub(crate) fn among<T>(
        self,
        total: u64,
        mut counted: impl Iterator<Item = (T, u64)>,
    ) -> Option<T> {
        let rank = (u128::from(total) * u128::from(self.0)).div_ceil(1000);
        let mut seen = 0;
        counted.find_map(|(value, count)| {
            seen += u128::from(count);
            (seen >= rank).then_some(value)
        })
    }
}
