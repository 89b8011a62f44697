// What the cores for 5G's NEA and NIA algorithms share: the rules of a request, and its responses.
//
// A command stays in a register until its steps are done. A beat of message turns once through
// that register, WIDTH bits at each step, and so becomes its own response.

import logic;
import stream;

type BitCount = stream::BitCount;
type Command = stream::Command;
type Expect = stream::Expect;
type Kind = stream::Kind;
type Op = stream::Op;
type Response = stream::Response;

const CIPHERING = u4:0;
const INTEGRITY = u4:1;
const KEY_BITS = BitCount:128;
const NONCE_BITS = BitCount:40;
const TAG_BITS = BitCount:32;

pub struct Frame {
    command: Command,
    busy: bool,
    step: u6,
    // Big-endian, as is every word that this module takes or gives.
    key: uN[128],
    has_key: bool,
    expect: Expect,
    opening: bool,
    integrity: bool,
    // Whether a word that was not full has passed.
    ended: bool,
}

// A step's part of the message. FINISH reads as words that are empty.
pub struct Word<WIDTH: u32> {
    count: BitCount,
    // Zero beyond the count.
    data: uN[WIDTH],
    // A one just after the message's last bit, if that place is in this word.
    padding: uN[WIDTH],
    ends_message: bool,
}

pub fn starts(f: Frame) -> bool { f.command.op == Op::SEAL || f.command.op == Op::OPEN }

// The first step of a request, which loads the cipher's state.
pub fn loads(f: Frame) -> bool { starts(f) && f.step == u6:0 }

pub fn carries_message(f: Frame) -> bool { f.command.op == Op::MESSAGE }

pub fn finishes(f: Frame) -> bool { f.command.op == Op::FINISH }

pub fn destroys_key(f: Frame) -> bool { f.command.op == Op::DESTROY_KEY }

// COUNT, BEARER, DIRECTION and 26 zeros.
pub fn nonce(f: Frame) -> u64 { logic::swap_bytes(f.command.data[0+:u40])[2:] ++ u26:0 }

// The IV of SNOW 3G and ZUC. For integrity, DIRECTION moves to two places in the second half.
pub fn iv(f: Frame) -> uN[128] {
    let nonce = nonce(f);
    let (count, bearer, direction) = (nonce[32:], nonce[27:32], nonce[26:27]);
    let integrity = f.command.variant[0+:u1];
    let (stays, moves) = (direction && !integrity, direction && integrity);
    count ++ bearer ++ stays ++ u26:0 ++ (count[31:] ^ moves) ++ count[:31] ++ bearer ++ stays ++
    u10:0 ++ moves ++ u15:0
}

// Whether a command comes in its turn, with a length that the core supports.
fn is_allowed(f: Frame) -> bool {
    let length = f.command.bit_count;
    (f.command.variant == CIPHERING || f.command.variant == INTEGRITY) &&
    match f.command.op {
        Op::LOAD_KEY => length == KEY_BITS,
        Op::SEAL | Op::OPEN => f.has_key && length == NONCE_BITS,
        Op::MESSAGE => length <= stream::FULL && f.expect == Expect::MESSAGE,
        Op::FINISH => length == logic::gate(f.integrity, TAG_BITS) && f.expect != Expect::NOTHING,
        _ => false,
    }
}

// Ones in the top `count` bits.
fn mask<WIDTH: u32>(count: BitCount) -> uN[WIDTH] { !(!uN[WIDTH]:0 >> count) }

pub fn word<WIDTH: u32>(f: Frame) -> Word<WIDTH> {
    const FULL = WIDTH as BitCount;
    let length = logic::gate(carries_message(f) && is_allowed(f), f.command.bit_count);
    let (step, full_words) = (f.step as BitCount, length / FULL);
    let rest = logic::gate(step == full_words, length % FULL);
    let count = if step < full_words { FULL } else { rest };
    let mask = mask<WIDTH>(count);
    Word<WIDTH> {
        count,
        data: logic::swap_bytes(f.command.data[0+:uN[WIDTH]]) & mask,
        padding: logic::gate(!f.ended, (u1:1 ++ mask[1:]) & !mask),
        ends_message: !f.ended && step >= full_words,
    }
}

// Only MESSAGE, FINISH and DESTROY_KEY have a response.
fn response(f: Frame, text: stream::Data, tag: u32) -> Response {
    let tag = logic::swap_bytes(tag);
    let gives_tag = finishes(f) && is_allowed(f) && !f.opening;
    let kind = if carries_message(f) {
        Kind::MESSAGE
    } else if destroys_key(f) {
        Kind::KEY_DESTROYED
    } else if gives_tag {
        Kind::TAG
    } else if is_allowed(f) && (!f.integrity || tag == f.command.data[0+:u32]) {
        Kind::PASS
    } else {
        Kind::FAIL
    };
    Response {
        kind,
        context: f.command.context,
        bit_count: logic::gate(carries_message(f) || gives_tag, f.command.bit_count),
        data: logic::gate(carries_message(f), text) |
              logic::gate(gives_tag && f.integrity, tag) as stream::Data,
    }
}

// What may follow the command.
fn next_expect(f: Frame) -> Expect {
    if !is_allowed(f) || !(starts(f) || carries_message(f)) {
        Expect::NOTHING
    } else if starts(f) || f.command.bit_count == stream::FULL {
        Expect::MESSAGE
    } else {
        Expect::FINISH
    }
}

// The frame after a step, and a response if one is due. The cipher says by `is_last` when a start
// or a FINISH is done, and only then does its tag count.
pub fn take_step<WIDTH: u32>(f: Frame, is_last: bool, keystream: uN[WIDTH], tag: u32)
    -> (Frame, bool, Response) {
    const LAST_WORD = (stream::FULL as u32 / WIDTH - u32:1) as u6;
    let word = word<WIDTH>(f);
    let text = word.data ^ logic::gate(!f.integrity, keystream & mask<WIDTH>(word.count));
    let turned = logic::swap_bytes(text) ++ f.command.data[WIDTH as s32:];
    let done = if carries_message(f) {
        f.step == LAST_WORD
    } else {
        is_last || !(starts(f) || finishes(f))
    };
    let loads_key = f.command.op == Op::LOAD_KEY;
    let next = Frame {
        command: Command {
            data: if carries_message(f) { turned } else { f.command.data },
            ..f.command
        },
        busy: !done,
        step: logic::gate(!done, f.step + u6:1),
        key: if loads_key { logic::swap_bytes(f.command.data[0+:uN[128]]) } else { f.key },
        has_key: if loads_key { is_allowed(f) } else { f.has_key },
        expect: if done { next_expect(f) } else { f.expect },
        opening: if starts(f) { f.command.op == Op::OPEN } else { f.opening },
        integrity: if starts(f) { f.command.variant[0+:u1] } else { f.integrity },
        ended: !starts(f) && (f.ended || word.ends_message),
    };
    let responds = done && (carries_message(f) || finishes(f) || destroys_key(f));
    (next, responds, response(f, turned, tag))
}

// The frame with the command that it holds from now on, which is new if `taken`.
pub fn receive(f: Frame, command: Command, taken: bool) -> Frame {
    Frame { command, busy: f.busy || taken, ..f }
}
