//! IPv4 and IPv6 headers.

use super::Layer;
use crate::limits;

const IPV4_HEADER: usize = 20;
const IPV6_HEADER: usize = 40;

const HOP_BY_HOP: u8 = 0;
const ROUTING: u8 = 43;
const FRAGMENT: u8 = 44;
const AUTHENTICATION: u8 = 51;
const NO_NEXT_HEADER: u8 = 59;
const DESTINATION_OPTIONS: u8 = 60;

/// An IP packet of which at least the length was captured.
#[derive(Clone, Copy)]
pub struct Datagram<'a> {
    pub length: u32,
    /// Its header has 0 for the length, which so comes from the layer around it.
    pub is_offloaded: bool,
    /// The source and then the destination, or nothing if they were cut.
    pub addresses: &'a [u8],
    /// Absent if the IP headers are cut before they name it.
    pub content: Option<Content<'a>>,
}

/// What follows the IP headers.
#[derive(Clone, Copy)]
pub struct Content<'a> {
    pub protocol: u8,
    pub bytes: Layer<'a>,
    /// Only the first fragment has the transport header.
    pub is_later_fragment: bool,
}

impl<'a> Datagram<'a> {
    #[inline(always)]
    pub fn parse(packet: Layer<'a>) -> Option<Self> {
        match packet.u8_at(0)? {
            first @ 0x45..=0x4f => Self::parse_v4(packet, usize::from(first & 0xf) * 4),
            0x60..=0x6f => Self::parse_v6(packet),
            _ => None,
        }
    }

    #[inline(always)]
    fn parse_v4(mut packet: Layer<'a>, header_length: usize) -> Option<Self> {
        let stated = packet.u16_at(2)?;
        if stated != 0 {
            packet.length = stated.into();
        }
        let content = packet.u8_at(9).zip(packet.u16_at(6)).map(|(protocol, fragment)| Content {
            protocol,
            bytes: packet.after(header_length),
            is_later_fragment: fragment & 0x1fff != 0,
        });
        Some(Self {
            length: packet.length,
            is_offloaded: stated == 0,
            addresses: packet.captured.get(12..IPV4_HEADER).unwrap_or_default(),
            content,
        })
    }

    #[inline(always)]
    fn parse_v6(mut packet: Layer<'a>) -> Option<Self> {
        let stated = packet.u16_at(4)?;
        let next = packet.u8_at(6);
        let is_offloaded = stated == 0 && next != Some(NO_NEXT_HEADER);
        if !is_offloaded {
            packet.length = u32::from(stated) + IPV6_HEADER as u32;
        }
        Some(Self {
            length: packet.length,
            is_offloaded,
            addresses: packet.captured.get(8..IPV6_HEADER).unwrap_or_default(),
            content: next.and_then(|next| after_extensions(next, packet.after(IPV6_HEADER))),
        })
    }
}

#[inline(always)]
fn after_extensions(mut protocol: u8, mut bytes: Layer<'_>) -> Option<Content<'_>> {
    let mut is_later_fragment = false;
    for _ in 0..=limits::CHAINED_HEADERS {
        let length = match protocol {
            HOP_BY_HOP | ROUTING | DESTINATION_OPTIONS if !is_later_fragment => {
                (usize::from(bytes.u8_at(1)?) + 1) * 8
            }
            AUTHENTICATION if !is_later_fragment => (usize::from(bytes.u8_at(1)?) + 2) * 4,
            FRAGMENT if !is_later_fragment => {
                is_later_fragment = bytes.u16_at(2)? >> 3 != 0;
                8
            }
            _ => {
                return Some(Content { protocol, bytes, is_later_fragment });
            }
        };
        (protocol, bytes) = (bytes.u8_at(0)?, bytes.after(length));
    }
    None
}
