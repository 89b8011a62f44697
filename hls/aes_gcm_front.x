// The front of an AES-GCM core: it checks each command, and cuts it into slots.

import aes;
import aes_gcm_slot;
import logic;
import stream;

type Block = aes::Block;
type Command = stream::Command;
type Expect = stream::Expect;
type Op = stream::Op;
type Slot = aes_gcm_slot::Slot;
type Work = aes_gcm_slot::Work;

const NONCE_BITS = stream::BitCount:96;
const BLOCK_BITS = aes_gcm_slot::BLOCK_BITS;

// Counter 1 is the tag's.
const FIRST_COUNTER = u33:2;

pub struct Front {
    command: Command,
    busy: bool,
    // Whether the command is in the second of two turns.
    second: bool,
    has_key: bool,
    key_is_new: bool,
    expect: Expect,
    opening: bool,
    first: bool,
    nonce: uN[96],
    // The top bit shows that the message has used up GCM's counters.
    counter: u33,
}

// Whether a command comes in its turn, with a length that the core supports.
fn is_allowed(f: Front) -> bool {
    let length = f.command.bit_count;
    let whole_bytes = length[0+:u3] == u3:0 && length <= stream::FULL;
    let takes_message = f.expect == Expect::ASSOCIATED || f.expect == Expect::MESSAGE;
    f.command.variant == u4:0 &&
    match f.command.op {
        Op::LOAD_KEY => length == BLOCK_BITS || length == stream::FULL,
        Op::SEAL | Op::OPEN => f.has_key && length == NONCE_BITS,
        Op::ASSOCIATED => whole_bytes && f.expect == Expect::ASSOCIATED,
        Op::MESSAGE => whole_bytes && takes_message && !f.counter[32+:u1],
        Op::FINISH => length == BLOCK_BITS && f.expect != Expect::NOTHING,
        _ => false,
    }
}

// Whether this turn loads the command's data as the key, which is zero for DESTROY_KEY.
pub fn loads_key(f: Front) -> bool {
    f.command.op == Op::LOAD_KEY || (f.command.op == Op::DESTROY_KEY && !f.second)
}

// Destroying takes the longer expansion, since that reaches every round key.
pub fn key_is_long(f: Front) -> bool {
    f.command.op == Op::DESTROY_KEY || f.command.bit_count[8+:u1]
}

// What this turn sends down the pipeline.
pub fn work(f: Front) -> Work {
    match f.command.op {
        Op::DESTROY_KEY => if f.second { Work::DESTROY } else { Work::NONE },
        Op::SEAL | Op::OPEN => if f.key_is_new { Work::KEY } else { Work::NONE },
        Op::ASSOCIATED => Work::ASSOCIATED,
        Op::MESSAGE => Work::MESSAGE,
        Op::FINISH => Work::FINISH,
        _ => Work::NONE,
    }
}

fn carries_data(op: Op) -> bool { op == Op::ASSOCIATED || op == Op::MESSAGE }

pub fn slot(f: Front) -> Slot {
    let command = f.command;
    let allowed = is_allowed(f);
    let keeps = allowed && (carries_data(command.op) || (command.op == Op::FINISH && f.opening));
    let bytes = logic::gate(keeps, aes_gcm_slot::block_bytes(command.bit_count, f.second));
    let data = if f.second { command.data[128+:Block] } else { command.data[0+:Block] };
    Slot {
        work: work(f),
        context: command.context,
        bit_count: command.bit_count,
        upper: f.second,
        first: f.first,
        opening: f.opening,
        allowed,
        data: data & aes_gcm_slot::byte_mask(bytes),
    }
}

// The block that AES encrypts for the slot.
pub fn counter_block(f: Front) -> Block {
    let finishes = f.command.op == Op::FINISH;
    let ciphers = f.command.op == Op::MESSAGE;
    let counter = logic::gate(ciphers, f.counter as u32) | finishes as u32;
    logic::swap_bytes(counter) ++ logic::gate(ciphers || finishes, f.nonce)
}

// The front once its command has had a turn.
pub fn take_turn(f: Front) -> Front {
    let (op, length) = (f.command.op, f.command.bit_count);
    let allowed = is_allowed(f);
    let starts = op == Op::SEAL || op == Op::OPEN;
    let restarts = starts || op == Op::DESTROY_KEY;
    let has_two_turns =
        op == Op::DESTROY_KEY || (carries_data(op) && aes_gcm_slot::has_two_blocks(length));
    let goes_on = has_two_turns && !f.second;
    let next = match op {
        Op::SEAL | Op::OPEN => Expect::ASSOCIATED,
        Op::ASSOCIATED => if length == stream::FULL { Expect::ASSOCIATED } else { Expect::MESSAGE },
        Op::MESSAGE => if length == stream::FULL { Expect::MESSAGE } else { Expect::FINISH },
        _ => Expect::NOTHING,
    };
    let is_block = carries_data(op) && length != stream::BitCount:0;
    Front {
        command: f.command,
        busy: goes_on,
        second: goes_on,
        has_key: if loads_key(f) { allowed } else { f.has_key },
        key_is_new: op == Op::LOAD_KEY || (f.key_is_new && !restarts),
        expect: if goes_on { f.expect } else if allowed { next } else { Expect::NOTHING },
        opening: if restarts { op == Op::OPEN } else { f.opening },
        first: restarts || (f.first && !is_block),
        nonce: if restarts { f.command.data[0+:uN[96]] } else { f.nonce },
        counter: if restarts { FIRST_COUNTER } else { f.counter + (op == Op::MESSAGE) as u33 },
    }
}
