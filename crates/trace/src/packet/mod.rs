//! Finds a packet's size and flow in its headers.
//!
//! Captures cut packets anywhere, even inside the IP header, so each field is read on its own and
//! counts if it is there. General packet parsers need whole headers.

mod gtp;
mod ip;
mod key;
mod link;
mod transport;

use ip::Datagram;
pub use key::{FiveTuple, FlowKey};
use pcap_parser::Linktype;

use crate::{Anomalies, Anomaly, SizeLayer};

/// A packet from some header on.
#[derive(Clone, Copy)]
pub struct Layer<'a> {
    /// The part that the capture kept.
    pub captured: &'a [u8],
    /// The whole length, by the layer around it.
    pub length: u32,
}

impl<'a> Layer<'a> {
    #[inline(always)]
    fn u8_at(self, offset: usize) -> Option<u8> {
        self.captured.get(offset).copied()
    }

    #[inline(always)]
    fn u16_at(self, offset: usize) -> Option<u16> {
        self.array_at(offset).map(|&bytes| u16::from_be_bytes(bytes))
    }

    #[inline(always)]
    fn array_at<const N: usize>(self, offset: usize) -> Option<&'a [u8; N]> {
        self.captured.get(offset..)?.first_chunk()
    }

    /// What follows a header of `length` bytes, captured or not.
    #[inline(always)]
    fn after(self, length: usize) -> Self {
        Self {
            captured: self.captured.get(length..).unwrap_or_default(),
            length: self.length.saturating_sub(length as u32),
        }
    }
}

/// The size of the chosen layer, if the packet has it, and the flow.
#[inline(always)]
pub fn dissect<'a>(
    link: Linktype,
    frame: Layer<'a>,
    chosen: SizeLayer,
    anomalies: &mut Anomalies,
) -> (Option<u32>, FlowKey<'a>) {
    let without_ip = ((chosen == SizeLayer::Wire).then_some(frame.length), FlowKey::NOT_IP);
    let packet = link::ip_packet(link, frame).inspect_err(|&anomaly| anomalies.note(anomaly));
    let Ok(Some(packet)) = packet else {
        return without_ip;
    };
    let Some(outer) = Datagram::parse(packet) else {
        anomalies.note(Anomaly::UnreadableHeaders);
        return without_ip;
    };
    if outer.is_offloaded {
        anomalies.note(Anomaly::ZeroIpLength);
    }
    let outer_size = match chosen {
        SizeLayer::Wire => Some(frame.length),
        SizeLayer::Ip => Some(outer.length),
        SizeLayer::Payload => transport::payload_length(&outer),
        SizeLayer::Tunnel => None,
    };
    // Each arm takes its own key, because choosing between datagrams forces both into memory.
    match gtp::tunnelled(&outer) {
        None => (outer_size, FlowKey::of(&outer, anomalies)),
        Some(inner) => {
            let size = if chosen == SizeLayer::Tunnel { Some(inner.length) } else { outer_size };
            (size, FlowKey::of(&inner, anomalies))
        }
    }
}
