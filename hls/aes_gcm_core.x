// An AES-GCM core with UNITS AES round units, whose GHASH takes HASH_STEPS cycles over a block.
//
// Each block of a command waits in a slot that moves along beside its counter block. The pipeline
// so holds several requests and keys at once, and none waits for the one before to finish.

import aes_gcm_back;
import aes_gcm_front;
import aes_gcm_slot;
import aes_pipeline;
import stream;

type Command = stream::Command;
type Front = aes_gcm_front::Front;
type Response = stream::Response;
type Slot = aes_gcm_slot::Slot;
type Work = aes_gcm_slot::Work;

struct Registers<UNITS: u32> {
    front: Front,
    aes: aes_pipeline::Pipeline<UNITS>,
    slots: Slot[UNITS],
    back: aes_gcm_back::Back,
}

fn cycle<UNITS: u32, HASH_STEPS: u32>(r: Registers<UNITS>) -> Registers<UNITS> {
    // Nothing makes the pipeline wait for GHASH.
    const_assert!(HASH_STEPS <= aes_pipeline::period<UNITS>(false));

    let ticks = aes_pipeline::ticks(r.aes);
    let loads_key = aes_gcm_front::loads_key(r.front);
    let slot = aes_gcm_front::slot(r.front);
    let has_turn = r.front.busy &&
                   if loads_key {
                       !aes_pipeline::is_expanding(r.aes)
                   } else {
                       ticks || slot.work == Work::NONE
                   };
    let slot = Slot { work: if has_turn { slot.work } else { Work::NONE }, ..slot };

    let aes = aes_pipeline::cycle(
        r.aes, aes_gcm_front::counter_block(r.front), slot.work != Work::NONE,
        aes_gcm_slot::replaces_key(slot.work));
    let rekeyed =
        aes_pipeline::load_key(aes, r.front.command.data, aes_gcm_front::key_is_long(r.front));

    let leaving = r.slots[UNITS - u32:1];
    let back = aes_gcm_back::cycle<HASH_STEPS>(r.back);
    let refilled = aes_gcm_back::accept(back, leaving, aes_pipeline::output(r.aes));
    Registers {
        front: if has_turn { aes_gcm_front::take_turn(r.front) } else { r.front },
        aes: if has_turn && loads_key { rekeyed } else { aes },
        slots: if ticks { array_slice([slot] ++ r.slots, u32:0, r.slots) } else { r.slots },
        back: if ticks && leaving.work != Work::NONE { refilled } else { back },
    }
}

pub proc Core<UNITS: u32, HASH_STEPS: u32> {
    commands: chan<Command> in;
    responses: chan<Response> out;

    config(commands: chan<Command> in, responses: chan<Response> out) { (commands, responses) }

    init { zero!<Registers<UNITS>>() }

    next(r: Registers<UNITS>) {
        let (responds, response) = aes_gcm_back::response(r.back);
        send_if(join(), responses, responds, response);
        let r = cycle<UNITS, HASH_STEPS>(r);
        // Taking a command in the last cycle of the one before leaves no gap between them.
        let (_, command, taken) =
            recv_if_non_blocking(join(), commands, !r.front.busy, r.front.command);
        Registers { front: Front { command, busy: r.front.busy || taken, ..r.front }, ..r }
    }
}
