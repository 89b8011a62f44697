// GHASH of NIST SP 800-38D, which takes STEPS cycles over each block.

import aes;
import carryless;
import logic;

type Block = aes::Block;

// A block read as a big-endian number. Its top bit is the coefficient of x^0.
type Element = uN[128];

pub struct Hash {
    key: Element,
    // The hash of the blocks that are done.
    sum: Element,
    // The product so far, which is zero between blocks.
    partial: Element,
}

// Folds the terms from x^128 up into the rest, by x^128 = 1 + x + x^2 + x^7.
fn reduce(rest: Element, excess: Element) -> Element {
    let excess = excess ^ (excess << 127) ^ (excess << 126) ^ (excess << 121);
    rest ^ excess ^ (excess >> 1) ^ (excess >> 2) ^ (excess >> 7)
}

// One step of Horner's rule: partial * x^DIGIT + digit * key.
fn multiply_add<DIGIT: u32, WIDE: u32 = {DIGIT + u32:128}>
    (partial: Element, digit: uN[DIGIT], key: Element) -> Element {
    // Mirrored operands give a mirrored product, but one bit short of the top.
    let product = if DIGIT == u32:128 {
        carryless::karatsuba(digit as Element, key) as uN[WIDE] << 1
    } else {
        carryless::schoolbook(digit, key as uN[WIDE] << 1)
    };
    let wide = product ^ partial as uN[WIDE];
    reduce(wide[DIGIT+:Element], wide[0+:uN[DIGIT]] as Element << (u32:128 - DIGIT))
}

// Does one of the steps that absorb `block`. It starts a new hash if `first`.
pub fn absorb<STEPS: u32, DIGIT: u32 = {(u32:127 + STEPS) / STEPS}, PADDED: u32 = {STEPS * DIGIT}>
    (hash: Hash, block: Block, first: bool, step: u4) -> Hash {
    let operand = logic::gate(!first, hash.sum) ^ logic::swap_bytes(block);
    let padded = operand as uN[PADDED] << (PADDED - u32:128);
    let digit = for (i, digit) in u32:1..STEPS {
        if step == i as u4 { padded[i * DIGIT+:uN[DIGIT]] } else { digit }
    }(padded[0+:uN[DIGIT]]);
    let product = multiply_add(logic::gate(STEPS > u32:1, hash.partial), digit, hash.key);
    if step == (STEPS - u32:1) as u4 {
        Hash { sum: product, partial: Element:0, ..hash }
    } else {
        Hash { partial: product, ..hash }
    }
}

pub fn with_key(hash: Hash, key: Block) -> Hash {
    Hash { key: logic::swap_bytes(key), ..hash }
}

pub fn digest(hash: Hash) -> Block { logic::swap_bytes(hash.sum) }
