//! COUNT, BEARER and DIRECTION, and the IVs made of them.

/// The nonce of NEA and NIA, which also tells where in its last byte a message ends.
///
/// | Bytes | Content |
/// | --- | --- |
/// | 0 to 3 | COUNT, big-endian |
/// | 4 | `BEARER << 3 \| DIRECTION << 2` |
/// | 5 | How many low bits of the message's last byte do not count, 0 to 7 |
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PacketNonce {
    count: u32,
    bearer: u8,
    downlink: bool,
    unused_bits: u8,
}

impl PacketNonce {
    /// Its length in bytes.
    pub const LEN: usize = 6;
    /// BEARER has five bits.
    pub const MAX_BEARER: u8 = 31;

    /// The nonce for a message of `bits` bits, unless `bearer` is too large.
    #[inline]
    pub fn new(count: u32, bearer: u8, downlink: bool, bits: u64) -> Option<Self> {
        let unused_bits = (bits.wrapping_neg() % 8) as u8;
        (bearer <= Self::MAX_BEARER).then_some(Self { count, bearer, downlink, unused_bits })
    }

    /// Reads a nonce, unless it is malformed or has unused bits that a message of `len` bytes lacks.
    #[inline]
    pub fn parse(bytes: &[u8], len: usize) -> Option<Self> {
        let (count, &[flags, unused_bits]) = bytes.split_first_chunk()? else { return None };
        (flags & 3 == 0 && unused_bits < 8 && (len > 0 || unused_bits == 0)).then_some(Self {
            count: u32::from_be_bytes(*count),
            bearer: flags >> 3,
            downlink: flags & 4 != 0,
            unused_bits,
        })
    }

    /// Its form in an [`Operation`](crate::Operation).
    #[inline]
    pub fn to_bytes(self) -> [u8; Self::LEN] {
        let [a, b, c, d, flags, ..] = self.prefix().to_be_bytes();
        [a, b, c, d, flags, self.unused_bits]
    }

    /// COUNT.
    #[inline]
    pub fn count(self) -> u32 {
        self.count
    }

    /// BEARER.
    #[inline]
    pub fn bearer(self) -> u8 {
        self.bearer
    }

    /// Whether DIRECTION is 1.
    #[inline]
    pub fn is_downlink(self) -> bool {
        self.downlink
    }

    /// The LENGTH of a message of `len` bytes.
    #[inline]
    pub fn bits(self, len: usize) -> u64 {
        (len as u64 * 8).saturating_sub(self.unused_bits.into())
    }

    /// The bits of the last byte that count.
    #[inline]
    pub(super) fn last_byte_mask(self) -> u8 {
        0xff << self.unused_bits
    }

    /// COUNT, BEARER, DIRECTION and 26 zeros.
    #[inline]
    pub(super) fn prefix(self) -> u64 {
        self.without_direction() | u64::from(self.downlink) << 26
    }

    /// The IV of NEA1 and NEA3.
    #[inline]
    pub(super) fn ciphering_iv(self) -> [u8; 16] {
        join(self.prefix(), self.prefix())
    }

    /// The IV of NIA1 and NIA3.
    #[inline]
    pub(super) fn integrity_iv(self) -> [u8; 16] {
        let (half, direction) = (self.without_direction(), u64::from(self.downlink));
        join(half, half ^ direction << 63 ^ direction << 15)
    }

    #[inline]
    fn without_direction(self) -> u64 {
        u64::from(self.count) << 32 | u64::from(self.bearer) << 27
    }
}

#[inline]
pub(super) fn join(first: u64, second: u64) -> [u8; 16] {
    (u128::from(first) << 64 | u128::from(second)).to_be_bytes()
}
