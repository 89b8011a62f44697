// The polynomial of NIA1 (3GPP TS 35.215), over GF(2^64). It takes a block of 64 bits whole, or
// in two halves.

import carryless;
import logic;

pub struct Mac {
    // P for the message, then Q for its length.
    factor: u64,
    sum: u64,
    // Whether the first half of a block has been taken, and its product.
    halfway: bool,
    partial: u64,
}

// Folds the terms from x^64 up into the rest, by x^64 = x^4 + x^3 + x + 1.
fn reduce(rest: u64, excess: u64) -> u64 {
    let excess = excess ^ (excess >> 60) ^ (excess >> 61) ^ (excess >> 63);
    rest ^ (excess << 4) ^ (excess << 3) ^ (excess << 1) ^ excess
}

// The part of a block that comes next.
pub fn part<WIDTH: u32>(mac: Mac, block: u64) -> uN[WIDTH] {
    (if mac.halfway { block } else { block >> (u32:64 - WIDTH) }) as uN[WIDTH]
}

// One step of Horner's rule towards (sum + block) * factor.
pub fn absorb<WIDTH: u32, WIDE: u32 = {WIDTH + u32:64}>(mac: Mac, data: uN[WIDTH]) -> Mac {
    let wide = carryless::schoolbook(part<WIDTH>(mac, mac.sum) ^ data, mac.factor as uN[WIDE]) ^
               (logic::gate(mac.halfway, mac.partial) ++ uN[WIDTH]:0);
    let product = reduce(wide[:64], wide[64:] as u64);
    if WIDTH == u32:64 || mac.halfway {
        Mac { sum: product, halfway: false, ..mac }
    } else {
        Mac { partial: product, halfway: true, ..mac }
    }
}

pub fn shift_into_factor<WIDTH: u32>(mac: Mac, keystream: uN[WIDTH]) -> Mac {
    Mac { factor: (mac.factor ++ keystream) as u64, ..mac }
}
