// The AES key expansion of FIPS 197 for 128- and 256-bit keys, one round key at a time.

import aes;

type Block = aes::Block;

pub const SHORT_ROUNDS = u32:10;
pub const LONG_ROUNDS = u32:14;

pub struct Schedule {
    // Whether the key has 256 bits.
    long: bool,
    // The round key given last, and the one after it, which only a long key uses.
    current: Block,
    following: Block,
    constant: u8,
    // A long key rotates, and uses up a constant, for every second round key only.
    rotates: bool,
}

// The low half of the key is round key 0. A short key's high half has no effect.
pub fn start(key: uN[256], long: bool) -> Schedule {
    Schedule {
        long,
        current: key[0+:Block],
        following: key[128+:Block],
        constant: u8:1,
        rotates: true,
    }
}

// Moves `current` on to the next round key.
pub fn advance(s: Schedule) -> Schedule {
    let latest = if s.long { s.following[96+:u32] } else { s.current[96+:u32] };
    let word = aes::substitute_word(latest);
    let word = if s.rotates { (word[:8] ++ word[8:]) ^ s.constant as u32 } else { word };
    let (fresh, _) = for (i, (fresh, word)) in u32:0..u32:4 {
        let word = word ^ s.current[u32:32 * i+:u32];
        (word ++ fresh[32:], word)
    }((Block:0, word));
    Schedule {
        long: s.long,
        current: if s.long { s.following } else { fresh },
        following: fresh,
        constant: if s.rotates { aes::double(s.constant) } else { s.constant },
        rotates: !(s.long && s.rotates),
    }
}
