// AES encryption on a row of UNITS round units, which share a block's rounds among them.
//
// The blocks move on together, one unit at each tick, and each unit keeps the keys of its own
// rounds. A block that is marked `expands` replaces those keys as it passes. So blocks under the
// old key and the new are in the row at once, and a change of key never waits for it to drain.

import aes;
import aes_key;

type Block = aes::Block;

pub struct Job { valid: bool, long: bool, expands: bool }

pub struct Pipeline<UNITS: u32> {
    first_key: Block,
    schedule: aes_key::Schedule,
    // A ring for each unit, end to end. It turns once for each block, and starts with the key in
    // use.
    keys: Block[aes_key::LONG_ROUNDS],
    jobs: Job[UNITS],
    blocks: Block[UNITS],
    // The cycles before the next tick. A unit does its rounds in the last cycles that there are.
    countdown: u4,
}

fn rounds_before<UNITS: u32>(unit: u32, long: bool) -> u32 {
    if long {
        unit * aes_key::LONG_ROUNDS / UNITS
    } else {
        unit * aes_key::SHORT_ROUNDS / UNITS
    }
}

fn rounds_of<UNITS: u32>(unit: u32, long: bool) -> u32 {
    rounds_before<UNITS>(unit + u32:1, long) - rounds_before<UNITS>(unit, long)
}

// The cycles from one tick to the next while the row holds a block.
pub fn period<UNITS: u32>(long: bool) -> u32 { rounds_of<UNITS>(UNITS - u32:1, long) }

fn remaining<UNITS: u32>(p: Pipeline<UNITS>) -> u4 {
    // The mask lets synthesis drop the bits that this size does not use.
    const MASK = !(u4:0xf << (u32:32 - clz(period<UNITS>(true) - u32:1)));
    p.countdown & MASK
}

pub fn ticks<UNITS: u32>(p: Pipeline<UNITS>) -> bool { remaining(p) == u4:0 }

fn has_round_due<UNITS: u32>(p: Pipeline<UNITS>, unit: u32) -> bool {
    let long = rounds_of<UNITS>(unit, true) as u4;
    let short = rounds_of<UNITS>(unit, false) as u4;
    if p.jobs[unit].long { remaining(p) < long } else { remaining(p) < short }
}

// A unit's block at the end of this cycle, unless it is leaving the row.
fn worked<UNITS: u32>(p: Pipeline<UNITS>, unit: u32) -> Block {
    let block = p.blocks[unit];
    let key = p.keys[rounds_before<UNITS>(unit, true)];
    if has_round_due(p, unit) { aes::round(block) ^ key } else { block }
}

// The encrypted block that leaves at a tick.
pub fn output<UNITS: u32>(p: Pipeline<UNITS>) -> Block {
    let last = UNITS - u32:1;
    aes::last_round(p.blocks[last]) ^ p.keys[rounds_before<UNITS>(last, true)]
}

// No key may be loaded while this holds.
pub fn is_expanding<UNITS: u32>(p: Pipeline<UNITS>) -> bool {
    for (job, any) in p.jobs { any || job.expands }(false)
}

// The next block to enter must be one that expands.
pub fn load_key<UNITS: u32>(p: Pipeline<UNITS>, key: uN[256], long: bool) -> Pipeline<UNITS> {
    Pipeline { first_key: key[0+:Block], schedule: aes_key::start(key, long), ..p }
}

// Brings up the key of each round that is due.
fn turn_rings<UNITS: u32>(p: Pipeline<UNITS>) -> Pipeline<UNITS> {
    let advanced = aes_key::advance(p.schedule);
    for (unit, next) in u32:0..UNITS {
        let job = p.jobs[unit];
        let first = rounds_before<UNITS>(unit, true);
        let long_end = first + rounds_of<UNITS>(unit, true) - u32:1;
        let short_end = first + rounds_of<UNITS>(unit, false) - u32:1;
        let turns = job.valid && has_round_due(p, unit);
        let keys = if first == long_end {
            // A ring of one key has no need to turn.
            update(
                next.keys, first,
                if turns && job.expands { advanced.current } else { p.keys[first] })
        } else {
            let oldest = if job.long { p.keys[long_end] } else { p.keys[short_end] };
            let due = if job.expands { advanced.current } else { oldest };
            for (i, keys) in u32:0..aes_key::LONG_ROUNDS {
                let behind = if i == first { due } else { p.keys[i - u32:1] };
                update(keys, i, if turns && first <= i && i <= long_end { behind } else { keys[i] })
            }(next.keys)
        };
        let schedule = if turns && job.expands { advanced } else { next.schedule };
        Pipeline { keys, schedule, ..next }
    }(p)
}

// One cycle. If it is a tick, `block` enters, to be encrypted if `valid`.
pub fn cycle<UNITS: u32>(p: Pipeline<UNITS>, block: Block, valid: bool, expands: bool)
    -> Pipeline<UNITS> {
    let job = Job { valid, long: p.schedule.long, expands };
    let jobs = if ticks(p) { array_slice([job] ++ p.jobs, u32:0, p.jobs) } else { p.jobs };
    let blocks = for (unit, blocks) in u32:0..UNITS {
        let arriving = if unit == u32:0 { block ^ p.first_key } else { worked(p, unit - u32:1) };
        update(blocks, unit, if ticks(p) { arriving } else { worked(p, unit) })
    }(p.blocks);
    let (any, any_long) = for (job, (any, any_long)) in jobs {
        (any || job.valid, any_long || (job.valid && job.long))
    }((false, false));
    let cycles = if any_long {
        period<UNITS>(true) as u4
    } else if any {
        period<UNITS>(false) as u4
    } else {
        u4:1
    };
    let countdown = if ticks(p) { cycles } else { remaining(p) } - u4:1;
    turn_rings(Pipeline { jobs, blocks, countdown, ..p })
}
