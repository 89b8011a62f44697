// The responses of a block core. It serves the contexts in turn, and reads a block at a time.

import block;
import block_front;
import block_unit;
import logic;
import stream;

type Place = block_unit::Place;
type Response = stream::Response;

enum Phase : u2 {
    IDLE = 0,
    FIRST_BLOCK = 1,
    SECOND_BLOCK = 2,
    OFFERING = 3,
}

pub struct Responder { phase: Phase, response: Response, place: Place }

// A beat of results that is being read.
pub struct Reading { starts: bool, context: stream::Context, place: Place, blocks: Place }

pub fn offers(r: Responder) -> bool { r.phase == Phase::OFFERING }

pub fn is_free(r: Responder, is_taken: bool) -> bool {
    r.phase == Phase::IDLE || (offers(r) && is_taken)
}

// Only a request's last beat may have one block.
fn has_beat(c: block_unit::Context) -> bool {
    let (p, is_whole) = (c.progress, c.expect == stream::Expect::FINISH);
    p.done - p.given > Place:1 || (is_whole && p.done != p.given && p.done == p.received)
}

pub fn reading<COUNT: u32>(r: Responder, contexts: block_unit::Context[COUNT], may_start: bool)
    -> Reading {
    let wants = map(contexts, has_beat);
    let chosen = block_unit::next_in_turn(wants, r.response.context);
    let p = contexts[chosen].progress;
    let blocks = if p.done - p.given == Place:1 { Place:1 } else { Place:2 };
    if r.phase == Phase::FIRST_BLOCK {
        Reading { starts: false, context: r.response.context, place: r.place + Place:1, blocks }
    } else {
        Reading { starts: may_start && wants[chosen], context: chosen, place: p.given, blocks }
    }
}

// `read` is the block that the last cycle asked for, and `commanded` the command's context.
pub fn advance
    (r: Responder, is_taken: bool, reading: Reading, read: block::Block,
     effect: block_front::Effect, commanded: stream::Context) -> Responder {
    let (response, data) = (r.response, r.response.data);
    if effect.responds {
        let (kind, bit_count) = (effect.kind, effect.bit_count);
        let response = Response { kind, context: commanded, bit_count, data: stream::Data:0 };
        Responder { phase: Phase::OFFERING, response, ..r }
    } else if reading.starts {
        let (kind, bit_count) = (stream::Kind::MESSAGE, reading.blocks[:2] ++ u7:0);
        let response = Response { kind, context: reading.context, bit_count, data };
        Responder { phase: Phase::FIRST_BLOCK, response, place: reading.place }
    } else if r.phase == Phase::FIRST_BLOCK {
        let response = Response { data: data[128:] ++ read, ..response };
        Responder { phase: Phase::SECOND_BLOCK, response, ..r }
    } else if r.phase == Phase::SECOND_BLOCK {
        let second = logic::gate(response.bit_count == stream::FULL, read);
        let response = Response { data: second ++ data[:128], ..response };
        Responder { phase: Phase::OFFERING, response, ..r }
    } else {
        Responder { phase: if is_taken { Phase::IDLE } else { r.phase }, ..r }
    }
}
