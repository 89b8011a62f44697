//! BEARER, DIRECTION and LENGTH.

use flexmesh_cipher::PacketNonce;

use crate::{Error, SetupError, shared_key::Nonce};

/// DIRECTION.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Link {
    /// 0: from the phone.
    Uplink,
    /// 1: to the phone.
    Downlink,
}

/// BEARER and DIRECTION. Under one key, each such pair has its own run of COUNT.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bearer {
    number: u8,
    link: Link,
}

/// LENGTH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// All the bits of the message.
    Whole,
    /// So many, from the top bit of the first byte. They must end in the message's last byte.
    Bits(u64),
}

impl Bearer {
    /// How many there are.
    pub(super) const COUNT: usize = 2 * (PacketNonce::MAX_BEARER as usize + 1);

    /// `number` is BEARER, 0 to 31. In PDCP that is the radio bearer's identity minus 1.
    pub fn new(number: u8, link: Link) -> Result<Self, SetupError> {
        match number {
            0..=PacketNonce::MAX_BEARER => Ok(Self { number, link }),
            _ => Err(SetupError::Bearer(number)),
        }
    }

    pub(super) fn index(self) -> usize {
        2 * usize::from(self.number) + self.link as usize
    }

    /// The nonce of a message of `len` bytes.
    #[inline]
    pub(super) fn nonce(self, count: u32, length: Length, len: usize) -> Result<Nonce, Error> {
        let bits = match length {
            Length::Whole => len as u64 * 8,
            Length::Bits(bits) if bits.div_ceil(8) == len as u64 => bits,
            Length::Bits(_) => return Err(Error::BitLength),
        };
        let nonce = PacketNonce::new(count, self.number, self.link == Link::Downlink, bits);
        let mut padded = Nonce::default();
        padded[..PacketNonce::LEN].copy_from_slice(&nonce.expect("BEARER was checked").to_bytes());
        Ok(padded)
    }
}
