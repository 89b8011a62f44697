// A core for NEA3 and NIA3 that takes WORDS steps of ZUC in a cycle, which may be 1 or 2.

import frame_3gpp;
import stream;
import zuc;
import zuc_mac;

type Command = stream::Command;
type Response = stream::Response;

struct Registers {
    frame: frame_3gpp::Frame,
    generator: zuc::State,
    // The next word of keystream. The MAC reads a word beyond the message.
    ahead: u32,
    mac: zuc_mac::Mac,
}

// One cycle of a busy core: its next registers, and a response if one is due.
fn work<WORDS: u32, WIDTH: u32 = {u32:32 * WORDS}>(r: Registers) -> (Registers, bool, Response) {
    const MIXING = (zuc::MIXING_STEPS / WORDS) as u6;
    // The cycles for two words.
    const PAIR = (u32:2 / WORDS) as u6;

    let f = r.frame;
    let starts = frame_3gpp::starts(f);
    let (generator, ahead, keystream) = for (_, (state, ahead, keystream)) in u32:0..WORDS {
        let (state, fresh) = zuc::step(state, starts && f.step <= MIXING);
        (state, fresh, (keystream ++ ahead) as uN[WIDTH])
    }((r.generator, r.ahead, uN[WIDTH]:0));
    let mac = zuc_mac::absorb(r.mac, frame_3gpp::word<WIDTH>(f), keystream ++ ahead);

    // A start mixes, drops a word and gets one ahead. The MAC's last terms lie within two words of
    // the last beat.
    let is_last = if starts { f.step == MIXING + PAIR } else { !f.integrity || f.step == PAIR };
    let (frame, responds, response) = frame_3gpp::take_step(f, is_last, keystream, r.mac.sum);
    let loaded = zuc::load(f.key, frame_3gpp::iv(f));
    let next = Registers {
        frame,
        generator: if frame_3gpp::loads(f) { loaded } else { generator },
        ahead,
        mac: if starts { zero!<zuc_mac::Mac>() } else { mac },
    };
    (next, responds, response)
}

pub proc Core<WORDS: u32> {
    commands: chan<Command> in;
    responses: chan<Response> out;

    config(commands: chan<Command> in, responses: chan<Response> out) { (commands, responses) }

    init { zero!<Registers>() }

    next(r: Registers) {
        let (worked, responds, response) = work<WORDS>(r);
        send_if(join(), responses, r.frame.busy && responds, response);
        let worked = if frame_3gpp::destroys_key(r.frame) { zero!<Registers>() } else { worked };
        let r = if r.frame.busy { worked } else { r };
        let (_, command, taken) =
            recv_if_non_blocking(join(), commands, !r.frame.busy, r.frame.command);
        Registers { frame: frame_3gpp::receive(r.frame, command, taken), ..r }
    }
}
