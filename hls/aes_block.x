// AES in both directions and for all three lengths of key (FIPS 197), for block_core.x.

import aes;
import block;
import logic;

type Block = block::Block;
type Schedule = block::Schedule;

// Four for each of the 15 round keys but the last.
pub const LAST_STEP = u6:56;

fn byte_of(block: Block, index: u32) -> u8 { block[u32:8 * (index % u32:16)+:u8] }

fn undo_affine(byte: u8) -> u8 {
    let twice = byte ++ byte;
    twice[7+:u8] ^ twice[5+:u8] ^ twice[2+:u8] ^ u8:0x05
}

// ShiftRows and SubBytes, or their inverses. The S-box is an inversion and then an affine map, so
// undoing that map on both sides of it gives the inverse S-box from the same table.
fn shift_and_substitute(block: Block, opens: bool) -> Block {
    for (i, result) in u32:0..u32:16 {
        let (forward, backward) = (byte_of(block, u32:5 * i), byte_of(block, u32:13 * i));
        let byte = aes::SBOX[if opens { undo_affine(backward) } else { forward }];
        (if opens { undo_affine(byte) } else { byte }) ++ result[8:]
    }(Block:0)
}

fn mix_columns(block: Block) -> Block {
    for (i, result) in u32:0..u32:4 {
        let column = block[u32:32 * i+:u32];
        aes::mix_column(column[0:8], column[8:16], column[16:24], column[24:32]) ++ result[32:]
    }(Block:0)
}

// InvMixColumns is this and then MixColumns: a column is multiplied by 4x^2 + 5.
fn prepare_unmixing(block: Block) -> Block {
    for (i, result) in u32:0..u32:16 {
        let (byte, opposite) = (byte_of(block, i), byte_of(block, i ^ u32:2));
        (byte ^ aes::double(aes::double(byte ^ opposite))) ++ result[8:]
    }(Block:0)
}

// A turn runs from one round's mixing to the next round's S-boxes, so that both directions use
// them in the same order. The caller adds the final key.
pub fn turn(t: block::Turn) -> Block {
    let keyed = t.block ^ t.key;
    let to_mix = if t.opens { prepare_unmixing(keyed) } else { t.block };
    let mixed = mix_columns(to_mix) ^ logic::gate(!t.opens, t.key);
    shift_and_substitute(if t.is_first { keyed } else { mixed }, t.opens)
}

pub fn start(key: uN[256], top: u3) -> Schedule {
    Schedule { words: key, top, position: u3:0, constant: u8:1 }
}

// The schedule after a step, and the round key that is whole at every fourth one.
pub fn expand(s: Schedule) -> (Schedule, Block) {
    let (is_short, is_long) = (s.top == u3:3, s.top == u3:7);
    let latest = if is_short {
        s.words[96:128]
    } else if is_long {
        s.words[224:]
    } else {
        s.words[160:192]
    };
    let substituted = aes::substitute_word(latest);
    let fresh = s.words[:32] ^
                if s.position == u3:0 {
                    (substituted[:8] ++ substituted[8:]) ^ s.constant as u32
                } else if is_long && s.position == u3:4 {
                    substituted
                } else {
                    latest
                };
    let words = fresh ++ s.words[224:] ++ (if is_long { s.words[192:224] } else { fresh }) ++
                s.words[160:192] ++ (if is_short { fresh } else { s.words[128:160] }) ++
                s.words[32:128];
    let wraps = s.position == s.top;
    let position = logic::gate(!wraps, s.position + u3:1);
    let constant = if wraps { aes::double(s.constant) } else { s.constant };
    (Schedule { words, position, constant, ..s }, s.words[:128])
}
