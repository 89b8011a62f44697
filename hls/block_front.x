// The rules of a block core's commands. A command stays in a register until it is done.
//
// Blocks of message go to their context's ring, one in each step. Any other command first waits
// until its context has no block left, and is answered from here.

import block;
import block_cipher;
import block_unit;
import logic;
import stream;

type BitCount = stream::BitCount;
type Command = stream::Command;
type Context = block_unit::Context;
type Expect = stream::Expect;
type Kind = stream::Kind;
type Op = stream::Op;
type Place = block_unit::Place;

const CBC = u4:0;
const ECB = u4:1;
const BLOCK_BITS = BitCount:128;

// A wipe writes zeros to as many places as a context has round keys. It then goes on until they
// have flushed the RAMs' outputs and the round pipeline.
const WIPE_STEPS = u8:32;
const FLUSH_STEPS = u8:8;

pub struct Front {
    command: Command,
    is_busy: bool,
    step: u8,
    // RAM has no reset, so all the contexts are wiped before the first command.
    is_swept: bool,
}

// Whether each of the parts that the contexts share can serve the command in this cycle.
pub struct Room { expander: bool, result_port: bool, responder: bool }

// What a command does in a cycle.
pub struct Effect {
    context: Context,
    loads_key: bool,
    begins: bool,
    queues: bool,
    // These write `block` to a place in the context's rings.
    writes_text: bool,
    writes_result: bool,
    place: Place,
    block: block::Block,
    // This writes zero to the round key that the step counts.
    wipes: bool,
    wants_responder: bool,
    responds: bool,
    kind: Kind,
    bit_count: BitCount,
}

fn starts(command: Command) -> bool { command.op == Op::SEAL || command.op == Op::OPEN }

// Whether a command comes in its turn, with a length that the core supports.
fn is_allowed<CIPHER: u32>(command: Command, c: Context) -> bool {
    let length = command.bit_count;
    (command.variant == CBC || command.variant == ECB) &&
    match command.op {
        Op::LOAD_KEY => block_cipher::takes_key<CIPHER>(length),
        Op::SEAL | Op::OPEN =>
            c.has_key && length == logic::gate(command.variant == CBC, BLOCK_BITS),
        Op::MESSAGE =>
            c.expect == Expect::MESSAGE && length <= stream::FULL && length % BLOCK_BITS == u9:0,
        Op::FINISH => c.expect != Expect::NOTHING && length == u9:0,
        _ => false,
    }
}

// The context once the command is done.
fn concluded<CIPHER: u32>(command: Command, c: Context, is_allowed: bool) -> Context {
    let next_part = if !is_allowed || !(starts(command) || command.op == Op::MESSAGE) {
        Expect::NOTHING
    } else if starts(command) || command.bit_count == stream::FULL {
        Expect::MESSAGE
    } else {
        Expect::FINISH
    };
    let c = Context { expect: next_part, ..c };
    match command.op {
        Op::LOAD_KEY => {
            let last_turn = block_cipher::last_turn<CIPHER>(command.bit_count);
            Context { has_key: is_allowed, mode: block_unit::Mode { last_turn, ..c.mode }, ..c }
        },
        Op::DESTROY_KEY => Context { has_key: false, ..c },
        Op::SEAL | Op::OPEN => {
            let (opens, chains) = (command.op == Op::OPEN, command.variant == CBC);
            Context { mode: block_unit::Mode { opens, chains, ..c.mode }, ..c }
        },
        _ => c,
    }
}

fn kind(op: Op, is_allowed: bool, opens: bool) -> Kind {
    match (op, is_allowed, opens) {
        (Op::MESSAGE, _, _) => Kind::MESSAGE,
        (Op::DESTROY_KEY, _, _) => Kind::KEY_DESTROYED,
        (_, true, true) => Kind::PASS,
        (_, true, false) => Kind::TAG,
        _ => Kind::FAIL,
    }
}

// One cycle of the command, whose context is `c`. The effect's context has the progress of `c`.
pub fn work<CIPHER: u32>(f: Front, c: Context, room: Room) -> (Front, Effect) {
    let (command, p) = (f.command, c.progress);
    let is_allowed = is_allowed<CIPHER>(command, c);
    let (is_message, destroys) = (command.op == Op::MESSAGE, command.op == Op::DESTROY_KEY);

    // The place before the oldest block still holds its chain.
    let has_blocks = is_message && is_allowed && command.bit_count != u9:0;
    let queues = f.is_busy && has_blocks && p.received + Place:1 != p.given;
    let is_second = f.step[:1];
    let queues_last = queues && (is_second || command.bit_count == BLOCK_BITS);

    let acts = f.is_busy && !has_blocks && p.received == p.given;
    let loads_key = acts && command.op == Op::LOAD_KEY && room.expander;
    let begins = acts && starts(command) && room.result_port;
    let is_wiped = f.step == WIPE_STEPS + FLUSH_STEPS;
    let wipes = !f.is_swept || (acts && destroys && !is_wiped && room.expander && room.result_port);
    let wants_responder =
        acts && (is_message || command.op == Op::FINISH || (destroys && is_wiped));
    let responds = wants_responder && room.responder;
    let only_spoils = acts && (command.op == Op::ASSOCIATED || command.op as u4 > Op::FINISH as u4);
    let is_done = queues_last || loads_key || begins || responds || only_spoils;

    let ends_sweep = f.step == block_unit::CONTEXTS as u8 * WIPE_STEPS + FLUSH_STEPS;
    let next = Front {
        command,
        is_busy: f.is_busy && !is_done,
        step: logic::gate(!is_done && !ends_sweep, f.step + (queues || wipes) as u8),
        is_swept: f.is_swept || ends_sweep,
    };
    let effect = Effect {
        context: if is_done { concluded<CIPHER>(command, c, is_allowed) } else { c },
        loads_key,
        begins,
        queues,
        writes_text: queues || begins || wipes,
        writes_result: begins || wipes,
        place: if wipes {
            f.step as Place
        } else if begins {
            block_unit::IV_PLACE
        } else {
            p.received
        },
        block: logic::gate(!wipes, if is_second { command.data[128:] } else { command.data[:128] }),
        wipes,
        wants_responder,
        responds,
        kind: kind(command.op, is_allowed, c.mode.opens),
        bit_count: logic::gate(is_message, command.bit_count),
    };
    (next, effect)
}
