// The SNOW 3G keystream generator of 3GPP TS 35.216.

import aes;
import logic;

// The low bytes of the moduli of its three fields of 256 elements.
const AES_FIELD = u8:0x1b;
const DICKSON_FIELD = u8:0x69;
const LFSR_FIELD = u8:0xa9;

pub const MIXING_STEPS = u32:32;

pub struct State { lfsr: u32[16], r1: u32, r2: u32, r3: u32 }

// Multiplies by x.
fn double(byte: u8, field: u8) -> u8 { (byte << 1) ^ logic::gate(byte[7+:u1], field) }

// A Dickson polynomial, plus 0x25. The powers of x are all the bytes but zero.
fn dickson_table() -> u8[256] {
    let powers = for (i, powers) in u32:0..u32:254 {
        update(powers, i + u32:1, double(powers[i], DICKSON_FIELD))
    }(u8[255]:[1, ...]);
    for (i, table) in u32:0..u32:255 {
        let value = for (exponent, sum) in u32[9]:[1, 9, 13, 15, 33, 41, 45, 47, 49] {
            sum ^ powers[i * exponent % u32:255]
        }(u8:0x25);
        update(table, powers[i], value)
    }(u8[256]:[0x25, ...])
}

const SQ = dickson_table();

fn mix(word: u32, field: u8) -> u32 {
    let (p, q, r, s) = (word[24:], word[16:24], word[8:16], word[:8]);
    (double(p ^ s, field) ^ q ^ r ^ s) ++ (double(q ^ p, field) ^ r ^ s ^ p) ++
    (double(r ^ q, field) ^ s ^ p ^ q) ++ (double(s ^ r, field) ^ p ^ q ^ r)
}

fn box_1(word: u32) -> u32 { mix(aes::substitute_word(word), AES_FIELD) }

fn box_2(word: u32) -> u32 {
    mix(SQ[word[24:]] ++ SQ[word[16:24]] ++ SQ[word[8:16]] ++ SQ[word[:8]], DICKSON_FIELD)
}

// Multiplies each of the four bytes of `factors` by `byte`.
fn scale(factors: u32, byte: u8) -> u32 {
    let (sum, _) = for (i, (sum, row)) in u32:0..u32:8 {
        let doubled = double(row[24:], LFSR_FIELD) ++ double(row[16:24], LFSR_FIELD) ++
                      double(row[8:16], LFSR_FIELD) ++ double(row[:8], LFSR_FIELD);
        (sum ^ gate!(byte[i+:u1], row), doubled)
    }((u32:0, factors));
    sum
}

fn times_alpha(word: u32) -> u32 { (word << 8) ^ scale(u32:0xe19f_cf13, word[24:]) }

fn over_alpha(word: u32) -> u32 { (word >> 8) ^ scale(u32:0x180f_40cd, word[:8]) }

pub fn load(key: uN[128], iv: uN[128]) -> State {
    let (k0, k1, k2, k3) = (key[:32], key[32:64], key[64:96], key[96:]);
    let (iv0, iv1, iv2, iv3) = (iv[:32], iv[32:64], iv[64:96], iv[96:]);
    let lfsr = [
        !k0, !k1, !k2, !k3, k0, k1, k2, k3, !k0, !k1 ^ iv3, !k2 ^ iv2, !k3, k0 ^ iv1, k1, k2,
        k3 ^ iv0,
    ];
    State { lfsr, ..zero!<State>() }
}

// The next state, and a word of keystream.
pub fn step(state: State, mixes: bool) -> (State, u32) {
    let s = state.lfsr;
    let f = (s[15] + state.r1) ^ state.r2;
    let fresh = times_alpha(s[0]) ^ s[2] ^ over_alpha(s[11]) ^ logic::gate(mixes, f);
    let next = State {
        lfsr: array_slice(s ++ [fresh], u32:1, s),
        r1: state.r2 + (state.r3 ^ s[5]),
        r2: box_1(state.r1),
        r3: box_2(state.r2),
    };
    (next, f ^ s[0])
}
