//! The classic pcap format.

use flexmesh_types::Nanos;
use pcap_parser::Linktype;

use super::{ByteOrder, Container, Packet, Parsed, SECOND};
use crate::CaptureFault;

const FILE_HEADER: usize = 24;
const LINK_TYPE_AT: usize = 20;
/// The other bits of the field describe the frame check sequence.
const LINK_TYPE_BITS: u32 = 0xffff;

/// What the magic number says. pcap-parser's own header lacks the big-endian modified format.
#[derive(Clone, Copy)]
struct Dialect {
    order: ByteOrder,
    tick: Nanos,
    record_header: usize,
}

impl Dialect {
    fn of(magic: &[u8]) -> Option<Self> {
        [ByteOrder::Little, ByteOrder::Big].into_iter().find_map(|order| {
            let (tick, record_header) = match order.u32_at(magic, 0)? {
                0xa1b2_c3d4 => (Nanos(1000), 16),
                0xa1b2_3c4d => (Nanos(1), 16),
                0xa1b2_cd34 => (Nanos(1000), 24),
                _ => return None,
            };
            Some(Self { order, tick, record_header })
        })
    }
}

#[derive(Default)]
pub struct Pcap {
    header: Option<(Dialect, Linktype)>,
}

impl Pcap {
    #[inline(always)]
    fn parse_header(&mut self, bytes: &[u8]) -> Result<Parsed<'static>, CaptureFault> {
        let dialect = Dialect::of(bytes).ok_or(CaptureFault::Damaged("a record is all zeros"))?;
        let Some(link) = dialect.order.u32_at(bytes, LINK_TYPE_AT) else {
            return Ok(Parsed::Needs(FILE_HEADER as u64));
        };
        self.header = Some((dialect, Linktype((link & LINK_TYPE_BITS) as i32)));
        Ok(Parsed::Other(FILE_HEADER))
    }
}

impl Container for Pcap {
    fn starts(magic: &[u8]) -> bool {
        Dialect::of(magic).is_some()
    }

    #[inline(always)]
    fn parse<'a>(&mut self, bytes: &'a [u8]) -> Result<Parsed<'a>, CaptureFault> {
        let Some((dialect, link)) = self.header else {
            return self.parse_header(bytes);
        };
        let Some([seconds, ticks, captured_length, wire_length]) = dialect.order.words(bytes)
        else {
            return Ok(Parsed::Needs(dialect.record_header as u64));
        };
        let length = dialect.record_header as u64 + u64::from(captured_length);
        if length > bytes.len() as u64 {
            return Ok(Parsed::Needs(length));
        }
        // Files joined by `cat` have a header here, and those left by a crash have zeros.
        if captured_length == 0 && wire_length == 0 && (seconds == 0 || Self::starts(bytes)) {
            return self.parse_header(bytes);
        }
        let time = u64::from(seconds) * SECOND + u64::from(ticks) * dialect.tick.0;
        let packet = Packet {
            time: Some(Nanos(time)),
            link,
            wire_length,
            captured: &bytes[dialect.record_header..length as usize],
        };
        Ok(Parsed::Packet(length as usize, packet))
    }
}
