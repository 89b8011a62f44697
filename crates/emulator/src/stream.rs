//! The beats of a core's two streams, as `hls/stream.x` defines them.

use strum::FromRepr;

/// How many bytes of data a beat carries.
pub const BEAT_BYTES: usize = 32;

const DATA_WORDS: usize = BEAT_BYTES / 4;

// Where each field starts in the word above the data. The bit count starts at 0.
const CONTEXT_SHIFT: u32 = 9;
const CODE_SHIFT: u32 = 13;
const VARIANT_SHIFT: u32 = 17;

/// A beat as Verilator holds it, least significant word first.
pub(crate) type Wires = [u32; DATA_WORDS + 1];

/// The op of a command, or the kind of a response.
pub(crate) fn code_of(wires: &Wires) -> u32 {
    (wires[DATA_WORDS] % (1 << VARIANT_SHIFT)) >> CODE_SHIFT
}

/// The context of a command or a response.
pub(crate) fn context_of(wires: &Wires) -> u8 {
    ((wires[DATA_WORDS] % (1 << CODE_SHIFT)) >> CONTEXT_SHIFT) as u8
}

/// What a [`Command`] asks of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// Keep the data as the key for the requests that follow.
    LoadKey = 0,
    /// Clear the key and all that came of it.
    DestroyKey = 1,
    /// Start sealing, with the data as the nonce.
    Seal = 2,
    /// Start opening, with the data as the nonce.
    Open = 3,
    /// Take a piece of associated data.
    Associated = 4,
    /// Take a piece of the message.
    Message = 5,
    /// End the request. The bit count is the tag's length; when opening, the data is the tag.
    Finish = 6,
}

/// One beat into a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    /// Which of the core's keys or algorithms is meant: 4 bits.
    pub variant: u8,
    /// What to do.
    pub op: Op,
    /// Which of the core's contexts is meant: 4 bits.
    pub context: u8,
    /// How much of the data counts: 9 bits.
    pub bit_count: u16,
    /// The data, from byte 0.
    pub data: [u8; BEAT_BYTES],
}

impl Command {
    /// A command for context 0 and variant 0 that carries `bytes`.
    ///
    /// # Panics
    ///
    /// If there are more than [`BEAT_BYTES`].
    pub fn new(op: Op, bytes: &[u8]) -> Self {
        let mut data = [0; BEAT_BYTES];
        data[..bytes.len()].copy_from_slice(bytes);
        Self { variant: 0, op, context: 0, bit_count: 8 * bytes.len() as u16, data }
    }

    pub(crate) fn to_wires(self) -> Wires {
        assert!(
            self.variant < 1 << 4 && self.context < 1 << 4 && self.bit_count < 1 << CONTEXT_SHIFT,
            "a field of the command is wider than its wires"
        );
        let mut wires = Wires::default();
        for (word, bytes) in wires.iter_mut().zip(self.data.as_chunks().0) {
            *word = u32::from_le_bytes(*bytes);
        }
        wires[DATA_WORDS] = u32::from(self.variant) << VARIANT_SHIFT
            | (self.op as u32) << CODE_SHIFT
            | u32::from(self.context) << CONTEXT_SHIFT
            | u32::from(self.bit_count);
        wires
    }
}

/// What a [`Response`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u32)]
pub enum Kind {
    /// A piece of ciphertext, or of plaintext that is not verified until [`Kind::Pass`].
    Message = 0,
    /// The tag that ends a seal.
    Tag = 1,
    /// The end of an open whose tag was right.
    Pass = 2,
    /// The end of an open whose tag was wrong, or of any request that broke a rule.
    Fail = 3,
    /// The key is gone.
    KeyDestroyed = 4,
}

/// One beat out of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Response {
    /// What it holds.
    pub kind: Kind,
    /// The context of the command that it answers.
    pub context: u8,
    /// How much of the data counts.
    pub bit_count: u16,
    /// The data, from byte 0, and zero beyond the bit count.
    pub data: [u8; BEAT_BYTES],
}

impl Response {
    pub(crate) fn from_wires(wires: Wires) -> Self {
        let header = wires[DATA_WORDS];
        Self {
            kind: Kind::from_repr(code_of(&wires)).expect("a core gives only known kinds"),
            context: context_of(&wires),
            bit_count: (header % (1 << CONTEXT_SHIFT)) as u16,
            data: std::array::from_fn(|byte| wires[byte / 4].to_le_bytes()[byte % 4]),
        }
    }
}
