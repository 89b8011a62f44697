// A core for NEA2 and NIA2 with UNITS AES round units, which may be 1, 2, 5 or 10.
//
// The row of units stands still between commands. For ciphering it is kept full of counter blocks,
// ahead of the message. For integrity it holds one block, since each needs the one before.

import aes_key;
import aes_pipeline;
import cmac;
import frame_3gpp;
import logic;
import stream;

type Block = uN[128];
type Command = stream::Command;
type Response = stream::Response;

// The steps of a start, after the one that loads. The first block expands the key as it goes. For
// integrity it is zero, and one more step waits for it, to make the subkey.
const FIRST_BLOCK_STEP = u6:1;
const SUBKEY_STEP = u6:2;

struct Registers<UNITS: u32> {
    frame: frame_3gpp::Frame,
    aes: aes_pipeline::Pipeline<UNITS>,
    // Ciphering uses only the nonce in it.
    cmac: cmac::Cmac,
    counter: u64,
}

// What a cycle does.
struct Plan {
    // Whether the frame's step is done.
    steps: bool,
    is_last: bool,
    // Whether the row moves, and whether a block enters if that move is a tick.
    runs: bool,
    feeds: bool,
}

// `gives` says that a block is about to leave the row.
fn plan(f: frame_3gpp::Frame, has_bits: bool, closed: bool, gives: bool, is_empty: bool) -> Plan {
    let (in_message, finishes) = (frame_3gpp::carries_message(f), frame_3gpp::finishes(f));
    let rests = Plan { steps: true, is_last: true, runs: false, feeds: false };
    let awaits_block = Plan { steps: gives, runs: true, ..rests };
    let chains = gives || is_empty;
    if frame_3gpp::loads(f) {
        Plan { is_last: false, ..rests }
    } else if frame_3gpp::starts(f) && f.step == FIRST_BLOCK_STEP {
        Plan { steps: true, is_last: !f.integrity, runs: true, feeds: true }
    } else if frame_3gpp::starts(f) {
        awaits_block
    } else if !f.integrity {
        if has_bits { Plan { feeds: true, ..awaits_block } } else { rests }
    } else if f.expect == stream::Expect::NOTHING {
        rests
    } else if (in_message || finishes) && !closed {
        Plan { steps: chains, is_last: false, runs: true, feeds: chains }
    } else if finishes {
        awaits_block
    } else {
        rests
    }
}

// One cycle of a busy core: its next registers, and a response if one is due.
fn work<UNITS: u32>(r: Registers<UNITS>) -> (Registers<UNITS>, bool, Response) {
    let f = r.frame;
    let (starts, word) = (frame_3gpp::starts(f), frame_3gpp::word<u32:128>(f));
    let ticks = aes_pipeline::ticks(r.aes);
    let gives = ticks && r.aes.jobs[UNITS - u32:1].valid;
    let is_empty = for (job, none) in r.aes.jobs { none && !job.valid }(true);
    let now = plan(f, word.count != stream::BitCount:0, r.cmac.closed, gives, is_empty);
    let output = logic::swap_bytes(aes_pipeline::output(r.aes));

    let (taken, to_chain) = cmac::take(r.cmac, word);
    let input = if f.integrity {
        logic::gate(!starts, to_chain ^ logic::gate(gives, output))
    } else {
        r.cmac.half ++ r.counter
    };
    let aes = aes_pipeline::cycle(r.aes, logic::swap_bytes(input), now.feeds, starts && now.feeds);
    // This lets synthesis see that a row with a unit for each round ticks in every cycle.
    let countdown = logic::gate(UNITS < aes_key::SHORT_ROUNDS, aes.countdown);
    let chained = if starts && f.step == SUBKEY_STEP {
        cmac::with_subkey(r.cmac, output)
    } else if f.integrity && !starts && now.feeds {
        taken
    } else {
        r.cmac
    };

    let (stepped, responds, response) = frame_3gpp::take_step(f, now.is_last, output, output[96:]);
    let frame = if now.steps { stepped } else { f };
    let next = if frame_3gpp::loads(f) {
        let key = logic::swap_bytes(f.key) as uN[256];
        Registers {
            frame,
            aes: aes_pipeline::load_key(zero!<aes_pipeline::Pipeline<UNITS>>(), key, false),
            cmac: cmac::start(frame_3gpp::nonce(f)),
            counter: u64:0,
        }
    } else {
        Registers {
            frame,
            aes: if now.runs { aes_pipeline::Pipeline { countdown, ..aes } } else { r.aes },
            cmac: chained,
            counter: if now.feeds && ticks { r.counter + u64:1 } else { r.counter },
        }
    };
    (next, now.steps && responds, response)
}

pub proc Core<UNITS: u32> {
    commands: chan<Command> in;
    responses: chan<Response> out;

    config(commands: chan<Command> in, responses: chan<Response> out) { (commands, responses) }

    init { zero!<Registers<UNITS>>() }

    next(r: Registers<UNITS>) {
        let (worked, responds, response) = work<UNITS>(r);
        send_if(join(), responses, r.frame.busy && responds, response);
        let worked =
            if frame_3gpp::destroys_key(r.frame) { zero!<Registers<UNITS>>() } else { worked };
        let r = if r.frame.busy { worked } else { r };
        let (_, command, taken) =
            recv_if_non_blocking(join(), commands, !r.frame.busy, r.frame.command);
        Registers { frame: frame_3gpp::receive(r.frame, command, taken), ..r }
    }
}
