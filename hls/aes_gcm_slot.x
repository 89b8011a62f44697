// What passes through an AES-GCM core: one block's worth of a command.

import aes;
import stream;

pub enum Work : u3 {
    NONE = 0,
    // Expands a new key, and encrypts the zero block, which gives GHASH its key.
    KEY = 1,
    // The same for the zero key. It overwrites every register on its way.
    DESTROY = 2,
    ASSOCIATED = 3,
    MESSAGE = 4,
    FINISH = 5,
}

pub struct Slot {
    work: Work,
    context: stream::Context,
    // That of the whole beat.
    bit_count: stream::BitCount,
    // Whether this is the beat's second block.
    upper: bool,
    // Whether this is the request's first block.
    first: bool,
    opening: bool,
    // Whether the request has kept the rules so far.
    allowed: bool,
    // Zero beyond the bit count.
    data: aes::Block,
}

pub const BLOCK_BITS = stream::BitCount:128;

pub fn has_two_blocks(bit_count: stream::BitCount) -> bool { bit_count > BLOCK_BITS }

pub fn replaces_key(work: Work) -> bool { work == Work::KEY || work == Work::DESTROY }

// How many bytes of a beat lie in one of its blocks.
pub fn block_bytes(bit_count: stream::BitCount, upper: bool) -> u5 {
    let ends_here = bit_count[7+:u2] == upper as u2;
    if ends_here { bit_count[3+:u4] as u5 } else { u5:16 }
}

// Ones in the first `count` bytes.
pub fn byte_mask(count: u5) -> aes::Block { stream::byte_mask(count as u6) as aes::Block }
