//! The beats that a self-test sends and expects. `hls/stream.x` defines their fields.

use flexmesh_cipher::{Cipher, KnownAnswer};

const BEAT_BYTES: usize = 32;

/// As in `hls/self_test/self_test.sv`.
const SCRIPT_LINES: usize = 512;
const COMMAND_BITS: u32 = 277;
const RESPONSE_BITS: u32 = 273;

#[derive(Clone, Copy)]
enum Op {
    LoadKey,
    DestroyKey,
    Seal,
    Open,
    Associated,
    Message,
    Finish,
}

#[derive(Clone, Copy)]
enum Kind {
    Message,
    Tag,
    Pass,
    Fail,
    KeyDestroyed,
}

/// A command or a response, for context 0 and variant 0.
#[derive(Clone)]
pub struct Beat {
    code: u32,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Script {
    pub commands: Vec<Beat>,
    pub responses: Vec<Beat>,
}

impl Script {
    /// Seals and opens each known answer, opens it again with a wrong tag, and destroys its key.
    pub fn of(ciphers: &[Cipher]) -> Self {
        let mut script = Self::default();
        for answer in ciphers.iter().flat_map(|cipher| cipher.known_answers().vectors) {
            script.send(Op::LoadKey, &answer.key);
            script.add_body(Op::Seal, &answer, &answer.plaintext, &answer.ciphertext);
            script.send(Op::Finish, &vec![0; answer.tag.len()]);
            script.expect(Kind::Tag, &answer.tag);

            let mut wrong_tag = answer.tag.clone();
            wrong_tag[0] ^= 1;
            for (tag, verdict) in [(&answer.tag, Kind::Pass), (&wrong_tag, Kind::Fail)] {
                script.add_body(Op::Open, &answer, &answer.ciphertext, &answer.plaintext);
                script.send(Op::Finish, tag);
                script.expect(verdict, &[]);
            }
            script.send(Op::DestroyKey, &[]);
            script.expect(Kind::KeyDestroyed, &[]);
        }
        script
    }

    /// The files that the self-test reads, by name.
    pub fn files(&self) -> [(&'static str, String); 2] {
        [
            ("commands.hex", memory_image(&self.commands, COMMAND_BITS)),
            ("responses.hex", memory_image(&self.responses, RESPONSE_BITS)),
        ]
    }

    fn add_body(&mut self, start: Op, answer: &KnownAnswer, input: &[u8], output: &[u8]) {
        self.send(start, &answer.nonce);
        answer.ad.chunks(BEAT_BYTES).for_each(|piece| self.send(Op::Associated, piece));
        input.chunks(BEAT_BYTES).for_each(|piece| self.send(Op::Message, piece));
        output.chunks(BEAT_BYTES).for_each(|piece| self.expect(Kind::Message, piece));
    }

    fn send(&mut self, op: Op, bytes: &[u8]) {
        self.commands.push(Beat { code: op as u32, bytes: bytes.into() });
    }

    fn expect(&mut self, kind: Kind, bytes: &[u8]) {
        self.responses.push(Beat { code: kind as u32, bytes: bytes.into() });
    }
}

/// Each line is a beat of this many bits below a set bit, or else zero.
fn memory_image(beats: &[Beat], bits: u32) -> String {
    assert!(beats.len() < SCRIPT_LINES, "the self-test has no room for so many known answers");
    let line = |Beat { code, bytes }: &Beat| {
        let header = 1 << (bits - 8 * BEAT_BYTES as u32) | code << 13 | (8 * bytes.len() as u32);
        let data = hex::encode(bytes.iter().rev().copied().collect::<Vec<_>>());
        format!("{header:x}{data:0>digits$}\n", digits = 2 * BEAT_BYTES)
    };
    beats.iter().map(line).collect::<String>() + &"0\n".repeat(SCRIPT_LINES - beats.len())
}
