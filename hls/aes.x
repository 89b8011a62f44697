// The AES rounds of FIPS 197.

// Byte i of a block is in bits 8i to 8i + 7, as on the streams.
pub type Block = uN[128];

// Multiplies by x in GF(2^8).
pub fn double(byte: u8) -> u8 { (byte << 1) ^ if byte[7+:u1] { u8:0x1b } else { u8:0 } }

fn affine(byte: u8) -> u8 {
    let twice = byte ++ byte;
    byte ^ twice[7+:u8] ^ twice[6+:u8] ^ twice[5+:u8] ^ twice[4+:u8] ^ u8:0x63
}

// The powers of 3 are all the bytes but zero, and the inverse of 3^i is 3^(255 - i).
fn substitution_table() -> u8[256] {
    let powers = for (i, powers) in u32:0..u32:255 {
        update(powers, i + u32:1, powers[i] ^ double(powers[i]))
    }(u8[256]:[1, ...]);
    for (i, table) in u32:0..u32:255 {
        update(table, powers[i], affine(powers[u32:255 - i]))
    }(u8[256]:[affine(u8:0), ...])
}

pub const SBOX = substitution_table();

fn substitute(block: Block, index: u32) -> u8 { SBOX[block[u32:8 * (index % u32:16)+:u8]] }

pub fn mix_column(p: u8, q: u8, r: u8, s: u8) -> u32 {
    (double(s ^ p) ^ p ^ q ^ r) ++ (double(r ^ s) ^ s ^ p ^ q) ++ (double(q ^ r) ^ r ^ s ^ p) ++
    (double(p ^ q) ^ q ^ r ^ s)
}

// ShiftRows gathers each column from a diagonal: every fifth byte.
fn column(block: Block, first: u32) -> u32 {
    mix_column(
        substitute(block, first), substitute(block, first + u32:5),
        substitute(block, first + u32:10), substitute(block, first + u32:15))
}

// SubBytes, ShiftRows and MixColumns. The caller adds the round key, if it has one.
pub fn round(block: Block) -> Block {
    column(block, u32:12) ++ column(block, u32:8) ++ column(block, u32:4) ++ column(block, u32:0)
}

// The last round has no MixColumns.
pub fn last_round(block: Block) -> Block {
    for (i, result) in u32:0..u32:16 {
        substitute(block, u32:5 * i) ++ result[8:]
    }(Block:0)
}

pub fn substitute_word(word: u32) -> u32 {
    SBOX[word[24+:u8]] ++ SBOX[word[16+:u8]] ++ SBOX[word[8+:u8]] ++ SBOX[word[0+:u8]]
}
