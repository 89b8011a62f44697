//! Walks the headers below IP.

use pcap_parser::Linktype;

use super::Layer;
use crate::{Anomaly, limits};

const ETHERNET_HEADER: usize = 14;
const IPV4: u16 = 0x0800;
const IPV6: u16 = 0x86dd;

/// What comes next in a frame.
#[derive(Clone, Copy)]
enum Header {
    Ethernet,
    Vlan,
    Llc,
    Mpls,
    /// MPLS does not name its payload, so the first four bits have to tell.
    MplsPayload,
    Pppoe,
    Ppp,
    CiscoHdlc,
    Loopback,
    LinuxCooked,
    LinuxCooked2,
    Ip,
    NotIp,
}

/// The IP packet in a frame, if it has one.
#[inline(always)]
pub fn ip_packet(link: Linktype, frame: Layer<'_>) -> Result<Option<Layer<'_>>, Anomaly> {
    // Nearly every frame is of this kind, and it skips the walk's indirect jumps.
    if link == Linktype::ETHERNET && matches!(frame.u16_at(12), Some(IPV4 | IPV6)) {
        return Ok(Some(frame.after(ETHERNET_HEADER)));
    }
    walk(Header::of_link(link).ok_or(Anomaly::UnknownLinkType)?, frame)
}

fn walk(mut header: Header, mut rest: Layer<'_>) -> Result<Option<Layer<'_>>, Anomaly> {
    for _ in 0..=limits::CHAINED_HEADERS {
        match header {
            Header::Ip => return Ok(Some(rest)),
            Header::NotIp => return Ok(None),
            _ => {}
        }
        let (length, next) = header.read(rest).ok_or(Anomaly::UnreadableHeaders)?;
        (header, rest) = (next, rest.after(length));
    }
    Err(Anomaly::UnreadableHeaders)
}

impl Header {
    /// The numbers are tcpdump.org's link types.
    fn of_link(link: Linktype) -> Option<Self> {
        Some(match link.0 {
            0 | 108 => Self::Loopback,
            1 => Self::Ethernet,
            9 | 50 => Self::Ppp,
            12 | 14 | 101 | 228 | 229 => Self::Ip,
            51 => Self::Pppoe,
            104 => Self::CiscoHdlc,
            113 => Self::LinuxCooked,
            219 => Self::Mpls,
            276 => Self::LinuxCooked2,
            _ => return None,
        })
    }

    fn of_ether_type(ether_type: u16) -> Self {
        match ether_type {
            IPV4 | IPV6 => Self::Ip,
            0x8100 | 0x88a8 | 0x9100 => Self::Vlan,
            0x8847 | 0x8848 => Self::Mpls,
            0x8864 => Self::Pppoe,
            // IEEE 802.3 has a length in this place.
            0..=1500 => Self::Llc,
            _ => Self::NotIp,
        }
    }

    /// The length of this header and what follows it, or `None` if it is cut.
    #[inline(always)]
    fn read(self, bytes: Layer) -> Option<(usize, Self)> {
        let typed = |length, type_at| Some((length, Self::of_ether_type(bytes.u16_at(type_at)?)));
        match self {
            Self::Ethernet => typed(ETHERNET_HEADER, 12),
            Self::Vlan => typed(4, 2),
            Self::CiscoHdlc => typed(4, 2),
            Self::LinuxCooked => typed(16, 14),
            Self::LinuxCooked2 => typed(20, 0),
            Self::Llc => match bytes.captured {
                // SNAP with the organisation code that stands for an EtherType.
                [0xaa, 0xaa, 3, 0, 0, 0, ..] => typed(8, 6),
                _ => Some((0, Self::NotIp)),
            },
            Self::Mpls => {
                let is_last_label = bytes.u8_at(2)? & 1 == 1;
                Some((4, if is_last_label { Self::MplsPayload } else { Self::Mpls }))
            }
            Self::MplsPayload => Some(match bytes.u8_at(0)? >> 4 {
                4 | 6 => (0, Self::Ip),
                // The control word of an Ethernet pseudowire.
                0 => (4, Self::Ethernet),
                _ => (0, Self::NotIp),
            }),
            Self::Pppoe => Some((6, Self::Ppp)),
            Self::Ppp => read_ppp(bytes),
            // The address family, in the byte order of the host. IPv6 has a number for each system.
            Self::Loopback => Some(match bytes.array_at(0)? {
                [2 | 10 | 23 | 24 | 28 | 30, 0, 0, 0] | [0, 0, 0, 2 | 10 | 23 | 24 | 28 | 30] => {
                    (4, Self::Ip)
                }
                // Some systems write serial frames under this link type.
                [0xff, 0x03, ..] | [0x0f | 0x8f, 0, ..] => (0, Self::Ppp),
                _ => (4, Self::NotIp),
            }),
            Self::Ip | Self::NotIp => Some((0, self)),
        }
    }
}

fn read_ppp(bytes: Layer) -> Option<(usize, Header)> {
    let (length, protocol) = match bytes.u16_at(0)? {
        // The address and control bytes are optional.
        0xff03 => return Some((2, Header::Ppp)),
        // Serial captures mix in Cisco's framing, known by its addresses.
        0x0f00 | 0x8f00 => return Some((0, Header::CiscoHdlc)),
        // An odd first byte is a protocol number compressed to one byte.
        word if word & 0x100 != 0 => (1, word >> 8),
        word => (2, word),
    };
    let next = match protocol {
        0x21 | 0x57 => Header::Ip,
        0x281 | 0x283 => Header::Mpls,
        _ => Header::NotIp,
    };
    Some((length, next))
}
