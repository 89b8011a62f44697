// A core for NEA1 and NIA1 that takes WORDS steps of SNOW 3G in a cycle, which may be 1 or 2.

import frame_3gpp;
import snow_3g;
import snow_3g_mac;
import stream;

type Command = stream::Command;
type Response = stream::Response;

struct Registers {
    frame: frame_3gpp::Frame,
    generator: snow_3g::State,
    // The next word of keystream. With it, a start takes an even number of the generator's steps.
    ahead: u32,
    mac: snow_3g_mac::Mac,
    message_bits: u64,
}

// One cycle of a busy core: its next registers, and a response if one is due.
fn work<WORDS: u32, WIDTH: u32 = {u32:32 * WORDS}>(r: Registers) -> (Registers, bool, Response) {
    const MIXING = (snow_3g::MIXING_STEPS / WORDS) as u6;
    // The cycles for two words.
    const PAIR = (u32:2 / WORDS) as u6;

    let f = r.frame;
    let (starts, finishes) = (frame_3gpp::starts(f), frame_3gpp::finishes(f));
    let word = frame_3gpp::word<WIDTH>(f);
    let (generator, ahead, keystream) = for (_, (state, ahead, keystream)) in u32:0..WORDS {
        let (state, fresh) = snow_3g::step(state, starts && f.step <= MIXING);
        (state, fresh, (keystream ++ ahead) as uN[WIDTH])
    }((r.generator, r.ahead, uN[WIDTH]:0));

    // A start mixes, drops a word and gets one ahead. For integrity it then draws P, and FINISH
    // draws Q, absorbs the length, and masks the sum with the word ahead.
    let draws_factor = (starts && f.step > MIXING + PAIR) || (finishes && f.step < PAIR);
    let is_last = if starts {
        f.step == MIXING + if f.integrity { PAIR + PAIR } else { PAIR }
    } else {
        !f.integrity || f.step == PAIR + PAIR
    };
    let generates = starts || draws_factor || !f.integrity;
    let length = snow_3g_mac::part<WIDTH>(r.mac, r.message_bits);
    let mac = if draws_factor {
        snow_3g_mac::shift_into_factor(r.mac, keystream)
    } else if finishes || word.count != stream::BitCount:0 || r.mac.halfway {
        snow_3g_mac::absorb(r.mac, if finishes { length } else { word.data })
    } else {
        r.mac
    };

    let tag = r.mac.sum[32:] ^ r.ahead;
    let (frame, responds, response) = frame_3gpp::take_step(f, is_last, keystream, tag);
    let next = if frame_3gpp::loads(f) {
        let generator = snow_3g::load(f.key, frame_3gpp::iv(f));
        Registers { frame, generator, ..zero!<Registers>() }
    } else {
        Registers {
            frame,
            generator: if generates { generator } else { r.generator },
            ahead: if generates { ahead } else { r.ahead },
            mac,
            message_bits: r.message_bits + word.count as u64,
        }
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
