//! The card's registers, descriptors and limits.
//!
//! This is their one description. `cargo xtask interface` writes the shell's constants and the
//! tables of `docs/card-interface.md` from it.

mod describe;

pub use describe::{Field, Item};
use describe::{codes, constants, record};

constants! {
    /// What the shell is built with.
    limit {
        /// What `IDENTITY` reads: `FLXM`.
        IDENTITY = 0x464c_584d;
        /// Changes whenever a driver must.
        VERSION = 1;
        /// The bytes of a beat, a descriptor and a completion.
        BEAT_BYTES = 32;
        /// The most bytes of associated data and message together.
        REQUEST_BYTES = 262_144;
        /// The most slots.
        SLOTS = 16;
        /// A descriptor's slot that leaves the choice to the card's scheduler.
        ANY_SLOT = 255;
        /// The entries of the key table.
        KEYS = 256;
        /// The bytes of address space that the registers take.
        REGISTER_BYTES = 4096;
        /// From one slot's registers to the next one's.
        SLOT_STRIDE = 32;
    }
}

constants! {
    /// The offsets of the 32-bit registers. Reset zeroes all that can be written, and none of those can be read.
    register {
        /// Read: `FLXM`.
        IDENTITY = 0x000;
        /// Read: the version of this interface.
        VERSION = 0x004;
        /// Read: 1 once the key table has been swept after a reset. Write nothing before.
        READY = 0x008;
        /// Read: how many slots there are, empty ones included.
        SLOTS = 0x00c;
        /// Read: the cycles since the reset, bits 31 to 0.
        CYCLES_LOW = 0x010;
        /// Read: bits 63 to 32.
        CYCLES_HIGH = 0x014;
        /// Read: the frequency of the clock, in MHz.
        CLOCK_MHZ = 0x018;
        /// Read: 1 if the card has a scheduler.
        HAS_SCHEDULER = 0x01c;
        /// Write: the bus address of the window, a multiple of 4 KiB, bits 31 to 0.
        WINDOW_LOW = 0x020;
        /// Write: bits 63 to 32.
        WINDOW_HIGH = 0x024;
        /// Write: the length of the window. A frame must lie within it.
        WINDOW_BYTES = 0x028;
        /// Write: the offset of the submission ring in the window, a multiple of 4 KiB.
        SUBMISSION_RING = 0x030;
        /// Write: the offset of the completion ring in the window, a multiple of 4 KiB.
        COMPLETION_RING = 0x034;
        /// Write: the entries of each ring, a power of two from 16 to 32,768. No more requests may be outstanding.
        RING_ENTRIES = 0x038;
        /// Write: how many descriptors have been submitted since the reset.
        DOORBELL = 0x040;
        /// Write: how many completions have been seen. It asks for one interrupt for later ones.
        INTERRUPT_ARM = 0x044;
        /// Write: the interrupt comes once this many completions are unseen,
        INTERRUPT_COUNT = 0x048;
        /// Write: or once any has been unseen for this many cycles, up to 65,535.
        INTERRUPT_DELAY = 0x04c;
        /// Write: eight words, shifted in one after another, that hold the next key from its byte 0.
        KEY_DATA = 0x050;
        /// Write: moves the key to the entry in bits 15 to 0, with its length in bytes above. Length 0 wipes the entry, if it exists, and all keys in the slots.
        KEY_COMMIT = 0x054;
        /// Write: 1 holds each unit of the block cores to one task and one key, from their next requests on.
        ONE_TASK = 0x060;
        /// Write: the scheduler's policy. A write to any of its settings sorts the waiting requests afresh, in 256 cycles.
        SCHEDULE_POLICY = 0x080;
        /// Write: how many requests compete, from 1 to 256.
        SCHEDULE_WINDOW = 0x084;
        /// Write: the cycles after which a request is eligible.
        SCHEDULE_AGE = 0x088;
        /// Write: the largest size for tier 0.
        SCHEDULE_LOWER = 0x08c;
        /// Write: the largest size for tier 1.
        SCHEDULE_UPPER = 0x090;
        /// Write: two bits for each slot, with its tier: its core's place among the sizes in use, from 0 to 2.
        SCHEDULE_TIERS = 0x094;
        /// Write: a bit for each slot that the scheduler serves, and in bits 23 to 16 the cipher of their cores.
        SCHEDULE_SLOTS = 0x098;
        /// Read: the summed size of the requests that have reached the scheduler, bits 31 to 0.
        SCHEDULED_BYTES_LOW = 0x0a0;
        /// Read: bits 63 to 32.
        SCHEDULED_BYTES_HIGH = 0x0a4;
        /// Read, for each of the 17 ranks: how many of those requests had it.
        RANK_BINS = 0x100;
        /// Read, for each slot: its core's cipher in bits 15 to 8 and size in bits 7 to 0, where S, M and L are 0, 1 and 2. An empty slot reads 0.
        SLOT_IDENTITY = 0x400;
        /// Read, for each slot: the requests that its core has ended.
        SLOT_REQUESTS = 0x404;
        /// Read, for each slot: the cycles in which its core neither lacked a command nor waited to respond, or in which a block core had a request, bits 31 to 0.
        SLOT_BUSY_LOW = 0x408;
        /// Read, for each slot: bits 63 to 32.
        SLOT_BUSY_HIGH = 0x40c;
        /// Read, for each slot: how many times a key has been loaded into its core.
        SLOT_KEY_SWITCHES = 0x410;
    }
}

record! {
    /// An entry of the submission ring. Requests are numbered from 0 in the order of their descriptors.
    Descriptor {
        /// The offset of the request's frame in the window, a multiple of 32.
        frame: u32,
        /// The length of the message, in bits.
        message_bits: u32,
        /// The length of the associated data.
        associated_bytes: u32,
        /// The entry of the key table.
        key: u16,
        /// The slot that is to serve it, or `ANY_SLOT`.
        slot: u8,
        /// The cipher, which must be that of the slot's core.
        cipher: u8,
        /// 0 to seal, 1 to open.
        opens: u8,
        /// Which of the core's algorithms, 0 to 15.
        variant: u8,
        /// The length of the nonce, up to 32.
        nonce_bytes: u8,
        /// The length of the tag, up to 32.
        tag_bytes: u8,
        /// Zero. Kept for the key of a second algorithm.
        second_key: u16,
        /// Zero. Kept for a second algorithm.
        second_variant: u16,
        /// Zero. Kept for the offset at which ciphering starts.
        cipher_offset: u32,
        /// Zero.
        reserved: u32,
    }
}

record! {
    /// An entry of the completion ring.
    Completion {
        /// The number of the request that has ended.
        request: u32,
        /// How it ended.
        status: u16,
        /// The slot that served it.
        slot: u16,
        /// The inverse of the exclusive or of the other seven words.
        check: u32,
        /// Zero.
        reserved_word: u32,
        /// Zero.
        reserved_low: u64,
        /// Zero.
        reserved_high: u32,
        /// How many completions there have been, this one included. It tells a new entry from an old one.
        position: u32,
    }
}

codes! {
    /// How a request ended.
    Status {
        /// It was sealed, or opened with the right tag.
        Done = 1,
        /// The core refused the tag, or a length that its cipher does not have.
        Refused = 2,
        /// A length is over its limit, or a field has a value that means nothing.
        BadLength = 3,
        /// The slot does not exist, or holds no core of that cipher.
        BadSlot = 4,
        /// The key table has no such key.
        BadKey = 5,
        /// The frame is not aligned, or not within the window.
        BadAddress = 6,
        /// The bus failed to read or write the descriptor or the frame.
        DmaError = 7,
    }
}

codes! {
    /// The cipher of a core.
    CoreCipher {
        /// Rocca-S.
        RoccaS = 1,
        /// AES-GCM, with keys of 128 or 256 bits.
        AesGcm = 2,
        /// NEA1 as variant 0, and NIA1 as variant 1.
        Snow3g as "snow-3g" = 3,
        /// NEA2 and NIA2, likewise.
        Aes3gpp as "aes-3gpp" = 4,
        /// NEA3 and NIA3, likewise.
        Zuc = 5,
        /// AES with keys of 128, 192 or 256 bits: CBC as variant 0, and ECB as variant 1.
        AesBlock = 6,
        /// SM4, likewise.
        Sm4 = 7,
    }
}

codes! {
    /// A policy of the card's scheduler.
    CardPolicy {
        /// One queue for each slot, filled in turn.
        RoundRobin = 0,
        /// One queue.
        Fifo = 1,
        /// One queue for each tier.
        SizeSplit = 2,
        /// The same, and a slot with an empty queue takes the oldest request.
        Steal = 3,
        /// The same, and the eligible request of least rank goes first.
        Priority = 4,
        /// One queue, from whose window the top tier takes the least rank, and the others the greatest.
        Match = 5,
    }
}

impl Completion {
    /// Sets `check` to suit the other fields.
    pub fn with_check(self) -> Self {
        Self { check: self.check ^ !exclusive_or(&self.to_bytes()), ..self }
    }

    /// The completion in `bytes`, if they pass its check.
    #[inline]
    pub fn checked(bytes: &[u8; 32]) -> Option<Self> {
        (exclusive_or(bytes) == u32::MAX).then(|| Self::from_bytes(bytes))
    }
}

#[inline]
fn exclusive_or(bytes: &[u8; 32]) -> u32 {
    bytes.as_chunks().0.iter().fold(0, |sum, &word| sum ^ u32::from_le_bytes(word))
}
