// All that differs between the block ciphers. DSLX has no functions as parameters, so the frame
// names its cipher by one of these numbers.

import aes_block;
import block;
import sm4;
import stream;

type Block = block::Block;
type KeyIndex = block::KeyIndex;
type Schedule = block::Schedule;

pub const AES = u32:0;
pub const SM4 = u32:1;

pub fn takes_key<CIPHER: u32>(length: stream::BitCount) -> bool {
    length == u9:128 || (CIPHER == AES && (length == u9:192 || length == u9:256))
}

// How many turns follow a block's first.
pub fn last_turn<CIPHER: u32>(key_length: stream::BitCount) -> KeyIndex {
    if CIPHER == AES { key_length[5:] as KeyIndex + KeyIndex:5 } else { KeyIndex:31 }
}

// Whether one more key is added after the last turn.
pub fn has_final_key<CIPHER: u32>() -> bool { CIPHER == AES }

// A key's place in its unit's bank.
pub fn key_address<CIPHER: u32>(owner: u2, index: KeyIndex) -> u7 {
    if CIPHER == AES { u1:0 ++ owner ++ index[:4] } else { owner ++ index }
}

pub fn turn<CIPHER: u32>(t: block::Turn) -> Block {
    if CIPHER == AES { aes_block::turn(t) } else { sm4::turn(t) }
}

pub fn start_schedule<CIPHER: u32>(key: stream::Data, length: stream::BitCount) -> Schedule {
    if CIPHER == AES { aes_block::start(key, length[5:8] - u3:1) } else { sm4::start(key) }
}

pub struct Expansion {
    schedule: Schedule,
    is_last: bool,
    // Whether `key` is the round key at `index`.
    gives: bool,
    index: KeyIndex,
    key: Block,
}

pub fn expand<CIPHER: u32>(s: Schedule, step: u6) -> Expansion {
    if CIPHER == AES {
        let (schedule, key) = aes_block::expand(s);
        let (gives, index) = (step[:2] == u2:0, step[2:] as KeyIndex);
        Expansion { schedule, is_last: step == aes_block::LAST_STEP, gives, index, key }
    } else {
        let (schedule, key) = sm4::expand(s);
        Expansion { schedule, is_last: step == sm4::LAST_STEP, gives: true, index: step[:5], key }
    }
}
