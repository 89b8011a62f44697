//! The S-boxes and linear maps of SNOW 3G, computed from their definitions.

/// The low bytes of the moduli of the three fields.
pub const FIELD_R: u8 = 0x1b;
pub const FIELD_Q: u8 = 0x69;
const FIELD_LFSR: u8 = 0xa9;

macro_rules! table {
    (|$byte:ident| $entry:expr) => {{
        let (mut table, mut index) = ([0; 256], 0);
        while index < 256 {
            let $byte = index as u8;
            table[index] = $entry;
            index += 1;
        }
        table
    }};
}

/// The S-box of AES.
pub const SR: [u8; 256] = table!(|byte| {
    let b = power(byte, 254, FIELD_R);
    b ^ b.rotate_left(1) ^ b.rotate_left(2) ^ b.rotate_left(3) ^ b.rotate_left(4) ^ 0x63
});

/// A Dickson polynomial.
pub const SQ: [u8; 256] = table!(|byte| {
    let (mut sum, mut exponents) = (0x25, [1, 9, 13, 15, 33, 41, 45, 47, 49].as_slice());
    while let [exponent, rest @ ..] = exponents {
        (sum, exponents) = (sum ^ power(byte, *exponent, FIELD_Q), rest);
    }
    sum
});

pub const MUL_ALPHA: [u32; 256] = table!(|byte| multiples(byte, [0xe1, 0x9f, 0xcf, 0x13]));
pub const DIV_ALPHA: [u32; 256] = table!(|byte| multiples(byte, [0x18, 0x0f, 0x40, 0xcd]));

const fn multiples(byte: u8, [a, b, c, d]: [u8; 4]) -> u32 {
    u32::from_be_bytes([
        multiply(byte, a, FIELD_LFSR),
        multiply(byte, b, FIELD_LFSR),
        multiply(byte, c, FIELD_LFSR),
        multiply(byte, d, FIELD_LFSR),
    ])
}

const fn multiply(mut a: u8, mut b: u8, field: u8) -> u8 {
    let mut product = 0;
    while b != 0 {
        product ^= a * (b & 1);
        (a, b) = (a << 1 ^ ((a >> 7) * field), b >> 1);
    }
    product
}

const fn power(base: u8, exponent: u8, field: u8) -> u8 {
    if exponent == 1 {
        return base;
    }
    let even = power(multiply(base, base, field), exponent / 2, field);
    if exponent.is_multiple_of(2) { even } else { multiply(even, base, field) }
}
