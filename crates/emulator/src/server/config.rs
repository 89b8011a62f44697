//! The configuration space of a PCIe endpoint. Offsets and bits are those of `linux/pci_regs.h`.

use std::ops::Range;

use flexmesh_device::{interface::limit, pci};

pub const BYTES: usize = 4096;
/// BAR 0 has the registers, and then a page for MSI-X.
pub const BAR_BYTES: u32 = 2 * limit::REGISTER_BYTES;
pub const MSIX_TABLE: u32 = limit::REGISTER_BYTES;
const MSIX_PENDING: u32 = MSIX_TABLE + 0x800;

const EXPRESS: usize = 0x40;
const MSIX: usize = 0x80;
const POWER: usize = 0x90;
const DEVICE_CONTROL: usize = EXPRESS + 0x08;
const INITIATE_RESET: u16 = 1 << 15;
const POWER_CONTROL: usize = POWER + 0x04;
const POWER_STATE: u16 = 0b11;
const IDS: u32 = (pci::CARD.device as u32) << 16 | pci::CARD.vendor as u32;

/// Each word that is not a fixed zero: its offset, its value after a reset, and its writable bits.
const WORDS: [(usize, u32, u32); 19] = [
    (0x00, IDS, 0),
    // The status says that there are capabilities.
    (pci::COMMAND as usize, 0x0010_0000, 0x0546),
    // An encryption controller for networks and computing.
    (pci::CLASS as usize, 0x1000_0000 | limit::VERSION, 0),
    // The size of a cache line.
    (0x0c, 0, 0xff),
    // BAR 0 is 64-bit memory, not to be prefetched.
    (0x10, 0b100, !(BAR_BYTES - 1)),
    (0x14, 0, u32::MAX),
    // The subsystem.
    (0x2c, IDS, 0),
    (0x34, EXPRESS as u32, 0),
    // An interrupt line, but no pin.
    (0x3c, 0, 0xff),
    // Version 2, an endpoint.
    (EXPRESS, 0x0002_0010 | (MSIX as u32) << 8, 0),
    // Function-level reset, and role-based error reporting.
    (EXPRESS + 0x04, 1 << 28 | 1 << 15, 0),
    (DEVICE_CONTROL, 0x2810, 0x78ff | INITIATE_RESET as u32),
    // The link can be, and is, eight lanes at 8 GT/s.
    (EXPRESS + 0x0c, 0x0083, 0),
    (EXPRESS + 0x10, 0x0083_0000, 0x00cb),
    // One vector. The enable and the function's mask can be written.
    (MSIX, 0x11 | (POWER as u32) << 8, 0xc000_0000),
    (MSIX + 0x04, MSIX_TABLE, 0),
    (MSIX + 0x08, MSIX_PENDING, 0),
    // Version 3. Leaving D3 resets nothing.
    (POWER, 0x0003_0001, 0),
    (POWER_CONTROL, 1 << 3, POWER_STATE as u32),
];

pub struct Config {
    bytes: [u8; BYTES],
    writable: [u8; BYTES],
}

impl Config {
    /// As after a reset.
    pub fn new() -> Self {
        let mut config = Self { bytes: [0; BYTES], writable: [0; BYTES] };
        for (offset, value, writable) in WORDS {
            config.bytes[offset..][..4].copy_from_slice(&value.to_le_bytes());
            config.writable[offset..][..4].copy_from_slice(&writable.to_le_bytes());
        }
        config
    }

    pub fn read(&self, range: Range<usize>) -> &[u8] {
        &self.bytes[range]
    }

    pub fn write(&mut self, range: Range<usize>, data: &[u8]) {
        for (at, new) in range.zip(data) {
            self.bytes[at] = self.bytes[at] & !self.writable[at] | new & self.writable[at];
        }
    }

    pub fn asks_for_reset(&self) -> bool {
        self.half(DEVICE_CONTROL) & INITIATE_RESET != 0
    }

    /// Whether the function is awake, and has this bit of its command register set.
    pub fn allows(&self, command: u16) -> bool {
        self.half(POWER_CONTROL) & POWER_STATE == 0
            && self.half(pci::COMMAND as usize) & command != 0
    }

    fn half(&self, offset: usize) -> u16 {
        u16::from_le_bytes([self.bytes[offset], self.bytes[offset + 1]])
    }
}
