// A Rocca-S core with UNITS AES round units, which may be 1, 2, 4 or 8.
//
// A command stays in a register until its work is done. That work is a series of passes. A pass
// that updates the cipher's state takes one step, a cycle long, for every UNITS rounds.

import aes;
import logic;
import rocca_s;
import stream;

type Chunk = rocca_s::Chunk;
type Command = stream::Command;
type Expect = stream::Expect;
type Kind = stream::Kind;
type Op = stream::Op;
type Response = stream::Response;

const NONCE_BITS = stream::BitCount:128;

struct Request { expect: Expect, opening: bool, associated_bits: u64, message_bits: u64 }

struct Registers {
    command: Command,
    busy: bool,
    pass: u5,
    step: u3,
    key: Chunk,
    has_key: bool,
    request: Request,
    state: rocca_s::State,
    // The latest results of the round units, oldest first.
    earlier: rocca_s::Rounds,
}

// Where a cycle lies in its command's work. It depends on the op alone, never on any data.
struct Timing { step: u3, updates: bool, ends_pass: bool, ends_command: bool }

fn starts_request(op: Op) -> bool { op == Op::SEAL || op == Op::OPEN }

// Only a message needs the keystream's rounds. Destroying a key takes every step too, which
// flushes `earlier`.
fn first_step<UNITS: u32>(op: Op) -> u3 {
    let takes_every_step = op == Op::MESSAGE || op == Op::DESTROY_KEY;
    if takes_every_step { u3:0 } else { (rocca_s::KEYSTREAM_ROUNDS / UNITS) as u3 }
}

fn timing<UNITS: u32>(op: Op, pass: u5, step: u3) -> Timing {
    const LAST_STEP = (rocca_s::ROUNDS / UNITS - u32:1) as u3;

    // A start has one pass before its updates, to load the state; a finish has one after, for the
    // tag.
    let mixes = starts_request(op) || op == Op::FINISH;
    let last_pass = !mixes || pass == rocca_s::MIXING_UPDATES;
    let updates = op == Op::ASSOCIATED || op == Op::MESSAGE ||
                  (starts_request(op) && pass != u5:0) || (op == Op::FINISH && !last_pass);
    // The mask lets synthesis drop the bits of the counter that this size does not use.
    let step = step & LAST_STEP;
    let ends_pass = step == LAST_STEP || !(updates || op == Op::DESTROY_KEY);
    Timing { step, updates, ends_pass, ends_command: ends_pass && last_pass }
}

// Runs one step's rounds, and shifts their results in behind the earlier ones.
fn run_units<UNITS: u32>(state: rocca_s::State, earlier: rocca_s::Rounds, step: u3)
    -> rocca_s::Rounds {
    let inputs = rocca_s::round_inputs(state);
    let results = for (unit, results) in u32:0..UNITS {
        let input = for (other, input) in u32:1..rocca_s::ROUNDS / UNITS {
            if step == other as u3 { inputs[other * UNITS + unit] } else { input }
        }(inputs[unit]);
        update(results, unit, aes::round(input))
    }(zero!<aes::Block[UNITS]>());
    array_slice(earlier ++ results, UNITS, zero!<rocca_s::Rounds>())
}

// The next step shifts out the oldest results unread, so they need no register.
fn still_needed<UNITS: u32>(rounds: rocca_s::Rounds) -> rocca_s::Rounds {
    for (i, rounds) in u32:0..UNITS { update(rounds, i, aes::Block:0) }(rounds)
}

// Whether a command comes in its turn, with a length that Rocca-S allows.
fn is_allowed(command: Command, expect: Expect, has_key: bool) -> bool {
    let length = command.bit_count;
    let whole_bytes = length[0+:u3] == u3:0 && length <= stream::FULL;
    command.variant == u4:0 &&
    match command.op {
        Op::LOAD_KEY => length == stream::FULL,
        Op::SEAL | Op::OPEN => has_key && length == NONCE_BITS,
        Op::ASSOCIATED => whole_bytes && expect == Expect::ASSOCIATED,
        Op::MESSAGE => whole_bytes && (expect == Expect::ASSOCIATED || expect == Expect::MESSAGE),
        Op::FINISH => length == stream::FULL && expect != Expect::NOTHING,
        _ => false,
    }
}

// The request once a command is done.
fn advance(request: Request, command: Command, allowed: bool) -> Request {
    let length = command.bit_count as u64;
    let fills_beat = command.bit_count == stream::FULL;
    let next = match command.op {
        Op::LOAD_KEY => request,
        Op::SEAL | Op::OPEN => Request {
            expect: Expect::ASSOCIATED,
            opening: command.op == Op::OPEN,
            ..zero!<Request>()
        },
        Op::ASSOCIATED => Request {
            expect: if fills_beat { Expect::ASSOCIATED } else { Expect::MESSAGE },
            associated_bits: request.associated_bits + length,
            ..request
        },
        Op::MESSAGE => Request {
            expect: if fills_beat { Expect::MESSAGE } else { Expect::FINISH },
            message_bits: request.message_bits + length,
            ..request
        },
        _ => zero!<Request>(),
    };
    Request { expect: if allowed { next.expect } else { Expect::NOTHING }, ..next }
}

// The command's data with the keystream added if `ciphers`, and zero beyond its length.
fn masked(command: Command, keystream: Chunk, ciphers: bool, keeps: bool) -> Chunk {
    let bytes = if keeps { command.bit_count[3+:u6] } else { u6:0 };
    (command.data ^ logic::gate(ciphers, keystream)) & stream::byte_mask(bytes)
}

// What a cycle brings into the core: a key, a nonce, the chunk that an update absorbs, or zero.
fn intake(r: Registers, now: Timing, rounds: rocca_s::Rounds) -> Chunk {
    let op = r.command.op;
    let initialises = starts_request(op) && now.updates;
    let finalises = op == Op::FINISH && now.updates;
    let takes_data = !initialises && op != Op::FINISH && op != Op::DESTROY_KEY;
    let lengths = rocca_s::lengths(r.request.associated_bits, r.request.message_bits);
    // It is the plaintext that enters the state.
    let deciphers = op == Op::MESSAGE && r.request.opening;
    masked(r.command, rocca_s::keystream(r.state, rounds), deciphers, takes_data) |
    logic::gate(initialises, rocca_s::CONSTANTS) |
    logic::gate(finalises, lengths)
}

// Only MESSAGE, FINISH and DESTROY_KEY have a response.
fn response(r: Registers, rounds: rocca_s::Rounds, allowed: bool) -> Response {
    let command = r.command;
    let tag = rocca_s::tag(r.state);
    let is_message = command.op == Op::MESSAGE;
    let gives_tag = command.op == Op::FINISH && allowed && !r.request.opening;
    let kind = if is_message {
        Kind::MESSAGE
    } else if command.op == Op::DESTROY_KEY {
        Kind::KEY_DESTROYED
    } else if gives_tag {
        Kind::TAG
    } else if allowed && tag == command.data {
        Kind::PASS
    } else {
        Kind::FAIL
    };
    let text = masked(command, rocca_s::keystream(r.state, rounds), true, is_message && allowed);
    Response {
        kind,
        context: command.context,
        bit_count: if is_message || gives_tag { command.bit_count } else { stream::BitCount:0 },
        data: text | logic::gate(gives_tag, tag),
    }
}

// One cycle of a busy core: its next registers, and a response if one is due.
fn work<UNITS: u32>(r: Registers) -> (Registers, bool, Response) {
    let op = r.command.op;
    let now = timing<UNITS>(op, r.pass, r.step);
    let allowed = is_allowed(r.command, r.request.expect, r.has_key);
    let rounds = run_units<UNITS>(r.state, r.earlier, now.step);
    let intake = intake(r, now, rounds);
    let loads_key = op == Op::LOAD_KEY;
    let destroys_key = op == Op::DESTROY_KEY;
    let writes_state = destroys_key || (now.ends_pass && !loads_key);
    let action = rocca_s::Action {
        loads: starts_request(op) && !now.updates,
        updates: now.updates,
        adds_key: starts_request(op) && now.ends_command,
    };
    let state = rocca_s::next_state(r.state, rounds, r.key, intake, action);
    let next = Registers {
        command: r.command,
        busy: !now.ends_command,
        pass: if now.ends_command { u5:0 } else { r.pass + now.ends_pass as u5 },
        step: if now.ends_pass { first_step<UNITS>(op) } else { now.step + u3:1 },
        key: if loads_key || destroys_key { intake } else { r.key },
        has_key: if loads_key || destroys_key { allowed } else { r.has_key },
        request: if now.ends_command { advance(r.request, r.command, allowed) } else { r.request },
        state: if writes_state { state } else { r.state },
        earlier: still_needed<UNITS>(rounds),
    };
    let responds = now.ends_command && (op == Op::MESSAGE || op == Op::FINISH || destroys_key);
    (next, responds, response(r, rounds, allowed))
}

pub proc Core<UNITS: u32> {
    commands: chan<Command> in;
    responses: chan<Response> out;

    config(commands: chan<Command> in, responses: chan<Response> out) { (commands, responses) }

    init { zero!<Registers>() }

    next(r: Registers) {
        let (worked, responds, response) = work<UNITS>(r);
        send_if(join(), responses, r.busy && responds, response);
        let r = if r.busy { worked } else { r };
        // Taking a command in the last cycle of the one before leaves no gap between them.
        let (_, command, taken) = recv_if_non_blocking(join(), commands, !r.busy, r.command);
        // Choosing the step now keeps that choice off the path through the round units.
        let step = if taken { first_step<UNITS>(command.op) } else { r.step };
        Registers { command, busy: r.busy || taken, step, ..r }
    }
}
