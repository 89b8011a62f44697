// A core for a block cipher in CBC and ECB, with UNITS units of four contexts and one key expander.
// Context c is in unit c % UNITS.
//
// XLS makes no RAM, and cuts a pipeline only where nothing feeds back. So block_wiring.v joins this
// proc to each unit's RAMs and round pipeline, and the proc takes and gives all its wires in every
// cycle, the streams' among them.

import block;
import block_cipher;
import block_front;
import block_responder;
import block_unit;
import logic;
import stream;

type Context = block_unit::Context;
type Place = block_unit::Place;
type Progress = block_unit::Progress;
type Unit = block_unit::Unit;

const CONTEXTS = block_unit::CONTEXTS;

pub struct Inputs<UNITS: u32> {
    command: stream::Command,
    has_command: bool,
    takes_response: bool,
    units: block_unit::Inputs[UNITS],
}

struct UnitOutputs {
    turn: block::Turn,
    key_write: block_unit::Write<u32:7>,
    text_write: block_unit::Write<u32:5>,
    result_write: block_unit::Write<u32:5>,
    addresses: block_unit::Addresses,
    given_address: u5,
}

pub struct Outputs<UNITS: u32> {
    response: stream::Response,
    has_response: bool,
    takes_command: bool,
    units: UnitOutputs[UNITS],
}

// All zero while it is not busy.
struct Expander { is_busy: bool, context: stream::Context, step: u6, schedule: block::Schedule }

struct Registers<UNITS: u32> {
    front: block_front::Front,
    expander: Expander,
    units: Unit[UNITS],
    responder: block_responder::Responder,
}

fn unit_of<UNITS: u32>(number: stream::Context) -> u2 { (number % UNITS as u4) as u2 }

fn index_of<UNITS: u32>(number: stream::Context) -> u2 { (number / UNITS as u4) as u2 }

fn all_contexts<UNITS: u32, COUNT: u32 = {CONTEXTS * UNITS}>(units: Unit[UNITS]) -> Context[COUNT] {
    for (c, contexts) in u32:0..COUNT {
        update(contexts, c, units[c % UNITS].contexts[c / UNITS])
    }(zero!<Context[COUNT]>())
}

// Adds the command's and the responder's changes to a context that its unit has advanced.
fn updated
    (c: Context, is_commanded: bool, effect: block_front::Effect, is_read: bool,
     reading: block_responder::Reading) -> Context {
    let received = c.progress.received + (is_commanded && effect.queues) as Place;
    let given = c.progress.given + logic::gate(is_read && reading.starts, reading.blocks);
    let progress = if is_commanded && effect.begins {
        zero!<Progress>()
    } else {
        Progress { received, given, ..c.progress }
    };
    Context { progress, ..if is_commanded { effect.context } else { c } }
}

fn cycle<CIPHER: u32, UNITS: u32>(r: Registers<UNITS>, inputs: Inputs<UNITS>)
    -> (Registers<UNITS>, Outputs<UNITS>) {
    let (command, expander) = (r.front.command, r.expander);
    let contexts = all_contexts(r.units);
    // A context that the core lacks never has a key.
    let exists = (command.context as u32) < CONTEXTS * UNITS;
    let own_unit = r.units[unit_of<UNITS>(command.context)];
    let commanded = own_unit.contexts[index_of<UNITS>(command.context)];
    let commanded = if exists { commanded } else { zero!<Context>() };
    let room = block_front::Room {
        expander: !expander.is_busy,
        result_port: !own_unit.leaving.is_used,
        responder: block_responder::is_free(r.responder, inputs.takes_response),
    };
    let (front, effect) = block_front::work<CIPHER>(r.front, commanded, room);
    let reading =
        block_responder::reading(r.responder, contexts, room.responder && !effect.wants_responder);
    let expansion = block_cipher::expand<CIPHER>(expander.schedule, expander.step);

    let sweeps = !r.front.is_swept;
    let index = if sweeps { r.front.step[5:7] } else { index_of<UNITS>(command.context) };
    let address = index ++ effect.place;
    let key_address = if effect.wipes {
        block_cipher::key_address<CIPHER>(index, r.front.step as block::KeyIndex)
    } else {
        block_cipher::key_address<CIPHER>(index_of<UNITS>(expander.context), expansion.index)
    };

    let (units, unit_outputs) = for (u, (units, outputs)) in u32:0..UNITS {
        let awaits_keys = for (i, awaits) in u32:0..CONTEXTS {
            update(awaits, i, expander.is_busy && expander.context == (i * UNITS + u) as u4)
        }(zero!<bool[CONTEXTS]>());
        let (unit, addresses) = block_unit::advance<CIPHER>(r.units[u], awaits_keys);
        let contexts = for (i, contexts) in u32:0..CONTEXTS {
            let c = (i * UNITS + u) as u4;
            let (is_commanded, is_read) = (command.context == c, reading.context == c);
            update(contexts, i, updated(contexts[i], is_commanded, effect, is_read, reading))
        }(unit.contexts);

        let (turn, result_write) = block_unit::move_blocks<CIPHER>(r.units[u], inputs.units[u]);
        let is_written = sweeps || (exists && unit_of<UNITS>(command.context) == u as u2);
        let gets_key =
            expander.is_busy && expansion.gives && unit_of<UNITS>(expander.context) == u as u2;
        let write = block_unit::Write<u32:5> { enable: false, address, data: effect.block };
        let output = UnitOutputs {
            turn,
            key_write: block_unit::Write<u32:7> {
                enable: gets_key || (is_written && effect.wipes),
                address: key_address,
                data: logic::gate(expander.is_busy, expansion.key),
            },
            text_write:
                block_unit::Write<u32:5> { enable: is_written && effect.writes_text, ..write },
            result_write: if result_write.enable {
                result_write
            } else {
                block_unit::Write<u32:5> { enable: is_written && effect.writes_result, ..write }
            },
            addresses,
            given_address: index_of<UNITS>(reading.context) ++ reading.place,
        };
        (update(units, u, Unit { contexts, ..unit }), update(outputs, u, output))
    }((r.units, zero!<UnitOutputs[UNITS]>()));

    let expander = if effect.loads_key && exists {
        let schedule = block_cipher::start_schedule<CIPHER>(command.data, command.bit_count);
        Expander { is_busy: true, context: command.context, step: u6:0, schedule }
    } else if expander.is_busy && !expansion.is_last {
        Expander { step: expander.step + u6:1, schedule: expansion.schedule, ..expander }
    } else {
        zero!<Expander>()
    };
    let read = inputs.units[unit_of<UNITS>(r.responder.response.context)].given_result;
    let responder = block_responder::advance(
        r.responder, inputs.takes_response, reading, read, effect, command.context);
    let takes_command = r.front.is_swept && !front.is_busy;
    let front = if takes_command && inputs.has_command {
        block_front::Front { command: inputs.command, is_busy: true, ..front }
    } else {
        front
    };
    let outputs = Outputs<UNITS> {
        response: r.responder.response,
        has_response: block_responder::offers(r.responder),
        takes_command,
        units: unit_outputs,
    };
    (Registers<UNITS> { front, expander, units, responder }, outputs)
}

pub proc Frame<CIPHER: u32, UNITS: u32> {
    commands: chan<Inputs<UNITS>> in;
    responses: chan<Outputs<UNITS>> out;

    config(commands: chan<Inputs<UNITS>> in, responses: chan<Outputs<UNITS>> out) {
        (commands, responses)
    }

    init { zero!<Registers<UNITS>>() }

    next(r: Registers<UNITS>) {
        let (received, inputs) = recv(join(), commands);
        let (next, outputs) = cycle<CIPHER, UNITS>(r, inputs);
        send(received, responses, outputs);
        next
    }
}
