//! Bounds on the input, so that no file can exhaust time or memory.

use flexmesh_types::Bytes;

/// The largest request.
pub const REQUEST_BYTES: Bytes = Bytes(1 << 30);

/// The longest pcap record or pcapng block, in bytes.
pub const RECORD_BYTES: usize = 16 << 20;

/// The most interfaces in one pcapng section.
pub const INTERFACES: usize = 1 << 16;

/// The longest chain of link headers, of IPv6 extension headers or of GTP-U extension headers.
pub const CHAINED_HEADERS: usize = 32;

/// The longest table row, in bytes.
pub const ROW_BYTES: u64 = 1 << 20;

/// A table's header is among this many first lines.
pub const HEADER_LINES: u64 = 100;

/// The most history, in bytes, that a zstd or xz stream may ask its decoder to keep.
pub const DECOMPRESSION_WINDOW: u64 = 128 << 20;

/// The most users that a trace is copied for.
pub const USERS: u32 = 1_000_000;

/// The most requests in a trace that is copied for users or phases. Each takes 24 bytes of memory.
pub const COPIED_REQUESTS: usize = 100_000_000;

/// Flows are counted exactly up to this many in a trace, and estimated past it.
pub const EXACT_FLOWS: usize = 4_000_000;

/// The most groups in a trace, each spelling of a name counting as one. Later ones are counted together as `(others)`.
pub const GROUPS: usize = 1_000_000;

/// The bytes of a group's name that count.
pub const LABEL_BYTES: usize = 256;

/// The longest file of saved distributions, in bytes.
pub const DISTRIBUTION_BYTES: u64 = 1 << 30;
