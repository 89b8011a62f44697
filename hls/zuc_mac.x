// The MAC of NIA3 (3GPP TS 35.221): for each one in the message, it adds the 32 bits of keystream
// that start there. Its two last terms are ones as well: one just after the message, and one a
// whole word after the message's last word.

import frame_3gpp;
import logic;

pub struct Mac {
    sum: u32,
    // Bit i says that the last term starts i words from here.
    last_term: u4,
}

// `keystream` starts where the word does, and is 32 bits longer.
pub fn absorb<WIDTH: u32, WIDE: u32>(mac: Mac, word: frame_3gpp::Word<WIDTH>, keystream: uN[WIDE])
    -> Mac {
    const WORDS = WIDTH / u32:32;
    let words_used = word.count[5:6] as u2 + or_reduce(word.count[:5]) as u2;
    let last_term = mac.last_term | logic::gate(word.ends_message, u4:2 << words_used);
    let ones = for (i, ones) in u32:0..WORDS {
        (ones ++ last_term[i+:u1] ++ u31:0) as uN[WIDTH]
    }(uN[WIDTH]:0);
    let ones = ones | word.data | word.padding;
    // `gate!` keeps the terms whole, as in carryless.x.
    let sum = for (i, sum) in u32:0..WIDTH {
        sum ^ gate!(ones[i+:u1], keystream[i + u32:1+:u32])
    }(mac.sum);
    Mac { sum, last_term: last_term >> WORDS }
}
