// The two streams that every core has. docs/cores.md gives their rules.

// Byte i is in bits 8i to 8i + 7, the order of AXI's byte lanes.
pub type Data = uN[256];

// How much of a beat's data counts, from byte 0.
pub type BitCount = u9;

// Names one key and one request in progress, among those that a core holds at once.
pub type Context = u4;

pub const FULL = BitCount:256;

pub enum Op : u4 {
    LOAD_KEY = 0,
    DESTROY_KEY = 1,
    SEAL = 2,
    OPEN = 3,
    ASSOCIATED = 4,
    MESSAGE = 5,
    FINISH = 6,
}

pub struct Command {
    // Chooses among a core's keys or algorithms, where it has several.
    variant: u4,
    op: Op,
    context: Context,
    bit_count: BitCount,
    data: Data,
}

pub enum Kind : u4 {
    MESSAGE = 0,
    TAG = 1,
    PASS = 2,
    FAIL = 3,
    KEY_DESTROYED = 4,
}

pub struct Response { kind: Kind, context: Context, bit_count: BitCount, data: Data }

// The earliest part of a request that may still come.
pub enum Expect : u2 {
    // No request is in progress, or it has broken a rule and will fail.
    NOTHING = 0,
    ASSOCIATED = 1,
    MESSAGE = 2,
    FINISH = 3,
}

// Ones in the first `count` bytes.
pub fn byte_mask(count: u6) -> Data {
    for (i, mask) in u32:0..u32:32 {
        bit_slice_update(mask, u32:8 * i, if i as u6 < count { u8:0xff } else { u8:0 })
    }(Data:0)
}
