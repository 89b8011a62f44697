// The Rocca-S cipher of draft-nakano-rocca-s-05, apart from its AES rounds and its timing.
//
// The functions take the results of the rounds as an argument, so that a core may spread the
// rounds over as many cycles as it likes.

import aes;
import logic;

type Block = aes::Block;

// Two blocks, the first in the low half.
pub type Chunk = uN[256];
pub type State = Block[7];

pub const KEYSTREAM_ROUNDS = u32:2;
pub const ROUNDS = u32:8;

// The keystream's rounds, then the update's.
pub type Rounds = Block[ROUNDS];

// How many updates there are in initialisation, and again in finalisation.
pub const MIXING_UPDATES = u5:16;

const Z0 = Block:0x428a2f98d728ae227137449123ef65cd;
const Z1 = Block:0xb5c0fbcfec4d3b2fe9b5dba58189dbbc;

// What initialisation absorbs.
pub const CONSTANTS = Z1 ++ Z0;

fn halves(chunk: Chunk) -> (Block, Block) { (chunk[0+:Block], chunk[128+:Block]) }

pub fn round_inputs(s: State) -> Rounds {
    [s[3] ^ s[5], s[4] ^ s[6], s[0], s[1], s[2], s[3], s[4], s[5]]
}

pub fn keystream(s: State, r: Rounds) -> Chunk { (r[1] ^ s[2]) ++ (r[0] ^ s[0]) }

// Loading takes the nonce as its chunk, and the last update of initialisation also adds the key.
// An action that does nothing, with a zero chunk, clears the state.
pub struct Action { loads: bool, updates: bool, adds_key: bool }

// A sum of gated terms maps to fewer LUTs than a choice among whole states.
pub fn next_state(s: State, r: Rounds, key: Chunk, chunk: Chunk, action: Action) -> State {
    let (loads, updates, adds_key) = (action.loads, action.updates, action.adds_key);
    let (k0, k1) = halves(key);
    let (x0, x1) = halves(chunk);
    [
        logic::gate(updates, s[6] ^ s[1]) ^ logic::gate(adds_key, k0) ^ logic::gate(loads, k1),
        logic::gate(updates, r[2]) ^ x0 ^ logic::gate(adds_key, k0),
        logic::gate(updates, r[3] ^ s[0]) ^ logic::gate(adds_key, k1) ^ logic::gate(loads, Z0),
        logic::gate(updates, r[4] ^ s[6]) ^ logic::gate(adds_key || loads, k0),
        logic::gate(updates, r[5]) ^ x1 ^ logic::gate(adds_key, k0) ^ logic::gate(loads, Z1),
        logic::gate(updates, r[6] ^ s[3]) ^ logic::gate(adds_key || loads, k1) ^
        logic::gate(loads, x0),
        logic::gate(updates, r[7] ^ s[4]) ^ logic::gate(adds_key, k1),
    ]
}

// What finalisation absorbs.
pub fn lengths(associated_bits: u64, message_bits: u64) -> Chunk {
    (message_bits as Block) ++ (associated_bits as Block)
}

pub fn tag(s: State) -> Chunk { (s[4] ^ s[5] ^ s[6]) ++ (s[0] ^ s[1] ^ s[2] ^ s[3]) }
