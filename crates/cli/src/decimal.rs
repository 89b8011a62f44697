//! Exact numbers for CSV files, at several times the speed of `write!`.

/// Appends `value` / 10^`PLACES` without trailing zeros, and then `end`.
#[inline]
pub fn push<const PLACES: u32>(row: &mut Vec<u8>, value: u64, end: u8) {
    let one = 10_u64.pow(PLACES);
    let mut digits = itoa::Buffer::new();
    row.extend(digits.format(value / one).as_bytes());
    if !value.is_multiple_of(one) {
        row.push(b'.');
        // Adding one keeps the fraction's leading zeros.
        row.extend(digits.format(one + value % one)[1..].trim_end_matches('0').as_bytes());
    }
    row.push(end);
}
