//! GTP-U, the tunnel of mobile networks (3GPP TS 29.281).

use super::{
    Layer,
    ip::Datagram,
    transport::{UDP, UDP_HEADER},
};
use crate::limits;

const PORT: u16 = 2152;
const HEADER: usize = 8;
/// Version 1, and GTP rather than GTP'.
const VERSION_AND_TYPE: u8 = 0b0011;
/// The message that carries a user's packet.
const G_PDU: u8 = 0xff;
const HAS_EXTENSIONS: u8 = 0b100;
/// Any of these flags brings all four optional bytes.
const HAS_OPTIONAL_BYTES: u8 = 0b111;

/// The user's packet inside `outer`, if that is GTP-U.
#[inline(always)]
pub fn tunnelled<'a>(outer: &Datagram<'a>) -> Option<Datagram<'a>> {
    let content = outer.content?;
    let udp = content.bytes;
    let is_on_port = udp.u16_at(2)? == PORT || udp.u16_at(0)? == PORT;
    if is_on_port && content.protocol == UDP && !content.is_later_fragment {
        let packet = user_packet(udp)?;
        Datagram::parse(packet).filter(|inner| inner.length <= packet.length)
    } else {
        None
    }
}

fn user_packet(udp: Layer<'_>) -> Option<Layer<'_>> {
    let gtp = udp.after(UDP_HEADER);
    let flags = gtp.u8_at(0)?;
    if flags >> 4 != VERSION_AND_TYPE || gtp.u8_at(1)? != G_PDU {
        return None;
    }
    // The UDP length covers the whole message even where IP has fragmented it. GTP's own length is
    // ignored, because some mobile cores write it wrongly.
    let length = udp.u16_at(4)?.into();
    let mut rest = Layer { length, ..udp }.after(UDP_HEADER + HEADER);
    if flags & HAS_OPTIONAL_BYTES == 0 {
        return Some(rest);
    }
    // The optional bytes end, as each extension does, in the type of the next extension.
    let mut header = 4;
    for _ in 0..=limits::CHAINED_HEADERS {
        let is_last = flags & HAS_EXTENSIONS == 0 || rest.u8_at(header - 1)? == 0;
        rest = rest.after(header);
        if is_last {
            return Some(rest);
        }
        header = usize::from(rest.u8_at(0).filter(|&words| words > 0)?) * 4;
    }
    None
}
