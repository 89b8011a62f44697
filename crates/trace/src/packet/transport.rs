//! TCP, UDP and the other protocols with ports.

use super::ip::{Content, Datagram};

pub const TCP: u8 = 6;
pub const UDP: u8 = 17;
pub const DCCP: u8 = 33;
pub const SCTP: u8 = 132;
pub const UDP_LITE: u8 = 136;

pub const UDP_HEADER: usize = 8;
const TCP_HEADER: usize = 20;

/// Whether `content` starts with a source and a destination port.
#[inline(always)]
pub fn has_ports(content: &Content) -> bool {
    // A table, because traffic mixes protocols too freely for a branch to be predicted.
    const HAS_PORTS: [bool; 256] = {
        let mut table = [false; 256];
        let mut protocol = 0;
        while protocol < table.len() {
            table[protocol] = matches!(protocol as u8, TCP | UDP | DCCP | SCTP | UDP_LITE);
            protocol += 1;
        }
        table
    };
    HAS_PORTS[usize::from(content.protocol)] && !content.is_later_fragment
}

/// How many bytes of TCP or UDP payload the datagram carries, if any.
#[inline(always)]
pub fn payload_length(datagram: &Datagram) -> Option<u32> {
    let content = datagram.content?;
    let header = match content.protocol {
        TCP | UDP if content.is_later_fragment => 0,
        TCP => Some(usize::from(content.bytes.u8_at(12)? >> 4) * 4)
            .filter(|&length| length >= TCP_HEADER)?,
        UDP => UDP_HEADER,
        _ => return None,
    };
    Some(content.bytes.after(header).length).filter(|&length| length > 0)
}
