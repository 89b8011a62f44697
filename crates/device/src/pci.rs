//! The card as a PCI function. Its registers start BAR 0, and it interrupts on MSI-X vector 0.

use std::{fmt, str::FromStr};

/// The card's IDs. They are placeholders: PCI-SIG has assigned the project none.
pub const CARD: Ids = Ids { vendor: 0x1234, device: 0xf1e5 };

/// The offset of the command register in configuration space.
pub const COMMAND: u64 = 0x04;
/// In [`COMMAND`]: the function answers accesses to its BARs.
pub const MEMORY_SPACE: u16 = 1 << 1;
/// In [`COMMAND`]: the function may reach memory, and so interrupt.
pub const BUS_MASTER: u16 = 1 << 2;
/// The offset of the revision and the class code in configuration space.
pub const CLASS: u64 = 0x08;

/// What a function says that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ids {
    /// Its maker.
    pub vendor: u16,
    /// Its model.
    pub device: u16,
}

impl fmt::Display for Ids {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04x}:{:04x}", self.vendor, self.device)
    }
}

/// Where a function sits. Parses from `0000:01:00.0` or `01:00.0`, and prints as sysfs has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    domain: u32,
    bus: u32,
    device: u32,
    function: u32,
}

/// Text that is no [`Address`].
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a PCI address, such as 0000:01:00.0")]
pub struct ParseAddressError;

impl FromStr for Address {
    type Err = ParseAddressError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let hex = |digits: &str, most| {
            let number = u32::from_str_radix(digits, 16).ok();
            number.filter(|&number| number <= most && !digits.starts_with('+'))
        };
        let parse = || {
            let (rest, function) = text.rsplit_once('.')?;
            let (rest, device) = rest.rsplit_once(':')?;
            let (domain, bus) = rest.split_once(':').unwrap_or(("0", rest));
            Some(Self {
                domain: hex(domain, u32::MAX)?,
                bus: hex(bus, 0xff)?,
                device: hex(device, 0x1f)?,
                function: hex(function, 7)?,
            })
        };
        parse().ok_or(ParseAddressError)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { domain, bus, device, function } = self;
        write!(f, "{domain:04x}:{bus:02x}:{device:02x}.{function}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_print_as_sysfs_names_them() {
        for (typed, name) in [
            ("0000:01:00.0", "0000:01:00.0"),
            ("AF:1F.7", "0000:af:1f.7"),
            ("10000:e1:00.1", "10000:e1:00.1"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), name);
        }
    }

    #[test]
    fn paths_and_numbers_out_of_range_are_no_addresses() {
        for text in ["", "card.sock", "./01:00.0", "01:20.0", "01:00.8", "100:00.0", "+1:00.0"] {
            assert_eq!(text.parse::<Address>(), Err(ParseAddressError), "{text}");
        }
    }
}
