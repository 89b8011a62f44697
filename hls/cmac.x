// The blocks of AES-CMAC (NIST SP 800-38B) as NIA2 uses it: over 64 bits of nonce, then a message
// of any number of bits. Blocks here are big-endian.
//
// Each word of the message so ends one block and starts the next. A word that ends the last block
// is never full, so that block is known without looking ahead.

import frame_3gpp;
import logic;
import stream;

type Block = uN[128];
type Word = frame_3gpp::Word<u32:128>;

const HALF = stream::BitCount:64;

pub struct Cmac {
    // K1, which marks a last block that needs no padding.
    subkey: Block,
    // The first half of the next block.
    half: u64,
    // Whether the last block has been taken.
    closed: bool,
}

// Multiplies by x in GF(2^128).
fn double(block: Block) -> Block { (block << 1) ^ logic::gate(block[127+:u1], Block:0x87) }

pub fn start(nonce: u64) -> Cmac { Cmac { half: nonce, ..zero!<Cmac>() } }

pub fn with_subkey(c: Cmac, encrypted_zero: Block) -> Cmac {
    Cmac { subkey: double(encrypted_zero), ..c }
}

// The state after a word, and the block to add to the chain and encrypt.
pub fn take(c: Cmac, word: Word) -> (Cmac, Block) {
    let padded = word.data | word.padding;
    let subkey = logic::gate(word.count == HALF, c.subkey) |
                 logic::gate(word.count < HALF, double(c.subkey));
    let next = Cmac { half: padded[0+:u64], closed: word.count <= HALF, ..c };
    (next, (c.half ++ padded[64+:u64]) ^ subkey)
}
