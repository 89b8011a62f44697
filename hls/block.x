// What a block cipher gives to the frame of block_core.x, and gets from it.

// Byte i is in bits 8i to 8i + 7, as on the streams.
pub type Block = uN[128];

// A place among a context's round keys.
pub type KeyIndex = u5;

// One pass through a unit's round pipeline. It starts by adding the key.
pub struct Turn { block: Block, key: Block, opens: bool, is_first: bool, is_last: bool }

// A key on its way to round keys, a word in each step.
pub struct Schedule {
    // The latest words, with the oldest at the bottom.
    words: uN[256],
    // One less than the number of words in the key.
    top: u3,
    // The step, modulo the number of words.
    position: u3,
    constant: u8,
}
