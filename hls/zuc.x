// The ZUC-128 keystream generator of 3GPP TS 35.222.

import logic;
import zuc_boxes;

pub const MIXING_STEPS = u32:32;

// What lies between a byte of the key and one of the IV, in each cell.
const FILLING = u15[16]:[
    0x44d7, 0x26bc, 0x626b, 0x135e, 0x5789, 0x35e2, 0x7135, 0x09af, 0x4d78, 0x2f13, 0x6bc4, 0x1af1,
    0x5e26, 0x3c4d, 0x789a, 0x47ac,
];

pub struct State { lfsr: u31[16], r1: u32, r2: u32 }

fn rotate_left<WIDTH: u32>(word: uN[WIDTH], places: u32) -> uN[WIDTH] {
    (word ++ word)[WIDTH - places+:uN[WIDTH]]
}

// L1 and L2: the word plus four of its rotations.
fn diffuse(word: u32, rotations: u32[4]) -> u32 {
    for (places, sum) in rotations { sum ^ rotate_left(word, places) }(word)
}

// The next cell, modulo 2^31 - 1. There a rotation multiplies by a power of two, and a carry out
// counts as 1. No cell is zero, so neither is the sum: it gives 2^31 - 1, as ZUC wants.
fn feedback(s: u31[16], extra: u31) -> u31 {
    let terms = [
        s[0], rotate_left(s[0], u32:8), rotate_left(s[4], u32:20), rotate_left(s[10], u32:21),
        rotate_left(s[13], u32:17), rotate_left(s[15], u32:15), extra,
    ];
    let sum = for (term, sum) in terms { sum + term as u34 }(u34:0);
    let folded = sum[:31] as u32 + sum[31:] as u32;
    folded[:31] + folded[31:] as u31
}

pub fn load(key: uN[128], iv: uN[128]) -> State {
    let lfsr = for (i, lfsr) in u32:0..u32:16 {
        let place = u32:120 - u32:8 * i;
        update(lfsr, i, key[place+:u8] ++ FILLING[i] ++ iv[place+:u8])
    }(zero!<u31[16]>());
    State { lfsr, ..zero!<State>() }
}

// The next state, and a word of keystream.
pub fn step(state: State, mixes: bool) -> (State, u32) {
    let s = state.lfsr;
    let w = ((s[15][15:] ++ s[14][:16]) ^ state.r1) + state.r2;
    let w1 = state.r1 + (s[11][:16] ++ s[9][15:]);
    let w2 = state.r2 ^ (s[7][:16] ++ s[5][15:]);
    let next = State {
        lfsr: array_slice(s ++ [feedback(s, logic::gate(mixes, w[1:]))], u32:1, s),
        r1: zuc_boxes::substitute(diffuse(w1[:16] ++ w2[16:], u32[4]:[2, 10, 18, 24])),
        r2: zuc_boxes::substitute(diffuse(w2[:16] ++ w1[16:], u32[4]:[8, 14, 22, 30])),
    };
    (next, w ^ (s[2][:16] ++ s[0][15:]))
}
