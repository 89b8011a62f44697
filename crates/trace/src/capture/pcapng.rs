//! The pcapng format.

use flexmesh_types::Nanos;
use pcap_parser::{
    BOM_MAGIC, Block, EPB_MAGIC, IDB_MAGIC, InterfaceDescriptionBlock, Linktype, SHB_MAGIC,
    SPB_MAGIC, parse_block_be, parse_block_le, traits::PcapNGPacketBlock,
};

use super::{ByteOrder, Container, Packet, Parsed, SECOND};
use crate::{
    CaptureFault::{self, Damaged, Unsupported},
    limits,
};

/// A type and the length, twice.
const EMPTY_BLOCK: usize = 12;
const OBSOLETE_PACKET_BLOCK: u32 = 2;
/// Where the packet starts in an enhanced or obsolete packet block.
const PACKET_AT: usize = 28;
const TOO_SHORT: CaptureFault = Damaged("a block is too short for its content");

/// The state of the current section.
#[derive(Default)]
pub struct PcapNg {
    order: ByteOrder,
    interfaces: Vec<Interface>,
}

impl Container for PcapNg {
    fn starts(magic: &[u8]) -> bool {
        ByteOrder::Little.u32_at(magic, 0) == Some(SHB_MAGIC)
    }

    #[inline(always)]
    fn parse<'a>(&mut self, bytes: &'a [u8]) -> Result<Parsed<'a>, CaptureFault> {
        if bytes.len() >= EMPTY_BLOCK && Self::starts(bytes) {
            self.order = [ByteOrder::Little, ByteOrder::Big]
                .into_iter()
                .find(|order| order.u32_at(bytes, 8) == Some(BOM_MAGIC))
                .ok_or(Damaged("a section has no byte-order mark"))?;
        }
        let word = |offset| self.order.u32_at(bytes, offset);
        let (Some(kind), Some(length), Some(_)) = (word(0), word(4), word(8)) else {
            return Ok(Parsed::Needs(EMPTY_BLOCK as u64));
        };
        if (length as usize) < EMPTY_BLOCK || length % 4 != 0 {
            return Err(Damaged("a block has an impossible length"));
        }
        let Some(block) = bytes.get(..length as usize) else {
            return Ok(Parsed::Needs(length.into()));
        };
        if word(block.len() - 4) != Some(length) {
            return Err(Damaged("the two lengths of a block differ"));
        }
        let packet = match kind {
            EPB_MAGIC | OBSOLETE_PACKET_BLOCK => Some(self.timed_packet(block)?),
            SHB_MAGIC | IDB_MAGIC | SPB_MAGIC => self.interpret(block)?,
            _ => None,
        };
        Ok(packet.map_or(Parsed::Other(block.len()), |packet| Parsed::Packet(block.len(), packet)))
    }
}

impl PcapNg {
    /// pcap-parser lacks the obsolete block, which differs from the enhanced one in a single field.
    #[inline(always)]
    fn timed_packet<'a>(&self, block: &'a [u8]) -> Result<Packet<'a>, CaptureFault> {
        let content = &block[..block.len() - 4];
        let [kind, _, id, high, low, captured_length, wire_length] =
            self.order.words(content).ok_or(TOO_SHORT)?;
        let captured = content[PACKET_AT..].get(..captured_length as usize).ok_or(TOO_SHORT)?;
        // The obsolete block has a count of drops in the second half of the word.
        let interface = self.interface(match (kind, self.order) {
            (EPB_MAGIC, _) => id,
            (_, ByteOrder::Little) => id & 0xffff,
            (_, ByteOrder::Big) => id >> 16,
        })?;
        let time = interface.time(u64::from(high) << 32 | u64::from(low));
        let time = time.ok_or(Damaged("a time is outside the years 1970 to 2554"))?;
        Ok(Packet { time: Some(time), link: interface.link, wire_length, captured })
    }

    fn interpret<'a>(&mut self, block: &'a [u8]) -> Result<Option<Packet<'a>>, CaptureFault> {
        let parsed = match self.order {
            ByteOrder::Little => parse_block_le(block),
            ByteOrder::Big => parse_block_be(block),
        };
        match parsed.map_err(|_| TOO_SHORT)?.1 {
            Block::SimplePacket(block) => {
                let interface = self.interface(0)?;
                return Ok(Some(Packet {
                    time: None,
                    link: interface.link,
                    wire_length: block.origlen,
                    captured: &block.data[..block.packet_data().len().min(interface.snap_length)],
                }));
            }
            Block::SectionHeader(section) if section.major_version != 1 => {
                return Err(Unsupported("this version of pcapng"));
            }
            Block::SectionHeader(_) => self.interfaces.clear(),
            Block::InterfaceDescription(_) if self.interfaces.len() == limits::INTERFACES => {
                return Err(CaptureFault::TooManyInterfaces);
            }
            Block::InterfaceDescription(block) => {
                self.interfaces.push(Interface::new(&block, self.order))
            }
            _ => {}
        }
        Ok(None)
    }

    #[inline]
    fn interface(&self, id: u32) -> Result<&Interface, CaptureFault> {
        self.interfaces
            .get(id as usize)
            .ok_or(Damaged("a packet names an interface that was not described"))
    }
}

struct Interface {
    link: Linktype,
    snap_length: usize,
    ticks_per_second: u128,
    /// The length of a tick if it is whole, which spares a division for each packet.
    whole_tick: Option<Nanos>,
    offset_seconds: i64,
}

impl Interface {
    fn new(block: &InterfaceDescriptionBlock, order: ByteOrder) -> Self {
        // pcap-parser refuses power-of-two resolutions, and reads every offset as little-endian.
        let base: u128 = if block.if_tsresol & 0x80 == 0 { 10 } else { 2 };
        let ticks_per_second = base.saturating_pow((block.if_tsresol & 0x7f).into());
        let offset_seconds = match order {
            ByteOrder::Little => block.if_tsoffset,
            ByteOrder::Big => block.if_tsoffset.swap_bytes(),
        };
        let is_whole = u128::from(SECOND).is_multiple_of(ticks_per_second);
        Self {
            link: block.linktype,
            snap_length: if block.snaplen == 0 { usize::MAX } else { block.snaplen as usize },
            ticks_per_second,
            whole_tick: is_whole.then(|| Nanos(SECOND / ticks_per_second as u64)),
            offset_seconds,
        }
    }

    #[inline]
    fn time(&self, ticks: u64) -> Option<Nanos> {
        let elapsed = match self.whole_tick {
            Some(tick) => u128::from(ticks) * u128::from(tick.0),
            None => u128::from(ticks) * u128::from(SECOND) / self.ticks_per_second,
        };
        let time = elapsed as i128 + i128::from(self.offset_seconds) * i128::from(SECOND);
        time.try_into().ok().map(Nanos)
    }
}
