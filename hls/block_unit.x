// A unit of a block core: four contexts that share a round pipeline of four stages.
//
// Each stage holds a block, of any context. A context has a ring of places in two RAMs, for its
// texts and its results, and its round keys in a third. The IV is the block before the first.

import block;
import block_cipher;
import logic;
import stream;

type Block = block::Block;
type KeyIndex = block::KeyIndex;

pub const CONTEXTS = u32:4;
const STAGES = u32:4;

// A place in a ring.
pub type Place = u3;
pub const IV_PLACE = Place:7;

pub struct Mode { opens: bool, chains: bool, last_turn: KeyIndex }

// How far round the ring its blocks have come, in each step of their way.
pub struct Progress { received: Place, started: Place, done: Place, given: Place }

pub struct Context { has_key: bool, expect: stream::Expect, mode: Mode, progress: Progress }

// What is known of the block in a stage.
struct Lane { is_used: bool, context: u2, place: Place, turn: KeyIndex, mode: Mode }

pub struct Unit {
    contexts: Context[CONTEXTS],
    // The block of the first is entering the pipeline. That of the last comes out in the next
    // cycle, so its reads are asked for now.
    lanes: Lane[STAGES],
    // The block that is coming out for good.
    leaving: Lane,
    // Whether the entering block chains to that one, which is not in the RAM yet.
    forwards: bool,
    // The context that started a block last.
    latest: u2,
}

// From the round pipeline, and from the RAMs for the last cycle's addresses.
pub struct Inputs {
    turned: Block,
    round_key: Block,
    final_key: Block,
    text: Block,
    previous_text: Block,
    previous_result: Block,
    given_result: Block,
}

pub struct Addresses {
    round_key: u7,
    final_key: u7,
    text: u5,
    previous_text: u5,
    previous_result: u5,
}

pub struct Write<BITS: u32> { enable: bool, address: uN[BITS], data: Block }

// The first of the set bits after `latest`, going round.
pub fn next_in_turn<COUNT: u32, BITS: u32>(wants: bool[COUNT], latest: uN[BITS]) -> uN[BITS] {
    let (first, first_after, any_after) = for (i, (first, first_after, any)) in u32:0..COUNT {
        let index = (COUNT - u32:1 - i) as uN[BITS];
        let is_after = wants[index] && index > latest;
        (
            if wants[index] { index } else { first }, if is_after { index } else { first_after },
            any || is_after,
        )
    }((uN[BITS]:0, uN[BITS]:0, false));
    if any_after { first_after } else { first }
}

// Only CBC encryption needs a block's result before it can start the next.
fn is_serial(mode: Mode) -> bool { mode.chains && !mode.opens }

fn is_on_last_turn(lane: Lane) -> bool { lane.turn == lane.mode.last_turn }

// Decryption takes the keys backwards.
fn key_address<CIPHER: u32>(lane: Lane, turn: KeyIndex) -> u7 {
    let last = lane.mode.last_turn + block_cipher::has_final_key<CIPHER>() as KeyIndex;
    block_cipher::key_address<CIPHER>(
        lane.context, if lane.mode.opens { last - turn } else { turn })
}

// The block that enters the pipeline in this cycle, and the result of the one that leaves.
pub fn move_blocks<CIPHER: u32>(u: Unit, inputs: Inputs) -> (block::Turn, Write<u32:5>) {
    let (entering, leaving) = (u.lanes[0], u.leaving);
    let output = inputs.turned ^
                 logic::gate(block_cipher::has_final_key<CIPHER>(), inputs.final_key);
    let result =
        output ^ logic::gate(leaving.mode.chains && leaving.mode.opens, inputs.previous_text);
    let chain = if u.forwards { output } else { inputs.previous_result };
    // An unused lane is always on its first turn, so nothing old goes round in it.
    let is_first = entering.turn == KeyIndex:0;
    let fresh = inputs.text ^ logic::gate(is_serial(entering.mode), chain);
    let turn = block::Turn {
        block: if is_first { fresh } else { inputs.turned },
        key: inputs.round_key,
        opens: entering.mode.opens,
        is_first,
        is_last: is_on_last_turn(entering),
    };
    let address = leaving.context ++ leaving.place;
    (turn, Write<u32:5> { enable: leaving.is_used, address, data: result })
}

// Moves the lanes on, and gives one that falls free to the contexts in turn. A context that
// `awaits_keys` starts no block.
pub fn advance<CIPHER: u32>(u: Unit, awaits_keys: bool[CONTEXTS]) -> (Unit, Addresses) {
    let last = u.lanes[STAGES - u32:1];
    let ends = last.is_used && is_on_last_turn(last);
    let (wants, any_wants) = for (i, (wants, any)) in u32:0..CONTEXTS {
        let (mode, p) = (u.contexts[i].mode, u.contexts[i].progress);
        let has_chain =
            !is_serial(mode) || p.done == p.started || (ends && last.context == i as u2);
        let can_start = p.started != p.received && has_chain && !awaits_keys[i];
        (update(wants, i, can_start), any || can_start)
    }((zero!<bool[CONTEXTS]>(), false));
    let goes_on = last.is_used && !ends;
    let starts = any_wants && !goes_on;
    let chosen = next_in_turn(wants, u.latest);
    let (mode, place) = (u.contexts[chosen].mode, u.contexts[chosen].progress.started);
    let entering = if goes_on {
        Lane { turn: last.turn + KeyIndex:1, ..last }
    } else {
        Lane { is_used: starts, context: chosen, place, turn: KeyIndex:0, mode }
    };

    let contexts = for (i, contexts) in u32:0..CONTEXTS {
        let (c, p) = (u.contexts[i], u.contexts[i].progress);
        let started = p.started + (starts && chosen == i as u2) as Place;
        let done = p.done + (u.leaving.is_used && u.leaving.context == i as u2) as Place;
        update(contexts, i, Context { progress: Progress { started, done, ..p }, ..c })
    }(u.contexts);
    let next = Unit {
        contexts,
        lanes: [entering, u.lanes[0], u.lanes[1], u.lanes[2]],
        leaving: Lane { is_used: ends, ..last },
        forwards: ends && last.context == chosen,
        latest: if starts { chosen } else { u.latest },
    };
    let addresses = Addresses {
        round_key: key_address<CIPHER>(entering, entering.turn),
        final_key: key_address<CIPHER>(last, last.mode.last_turn + KeyIndex:1),
        text: chosen ++ place,
        previous_text: last.context ++ (last.place - Place:1),
        previous_result: chosen ++ (place - Place:1),
    };
    (next, addresses)
}
