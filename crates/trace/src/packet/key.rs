//! The fields of a packet that name its flow.

use std::{
    borrow::Cow,
    fmt,
    net::{IpAddr, SocketAddr},
};

use flexmesh_types::FlowId;

use super::{ip::Datagram, transport};
use crate::{Anomalies, Anomaly, flow};

/// A directed 5-tuple, or as much of one as the packet shows.
#[derive(Clone, Copy)]
pub struct FlowKey<'a> {
    /// The source and then the destination.
    addresses: &'a [u8],
    protocol: u8,
    /// Likewise, or zeros.
    ports: [u8; 4],
}

impl<'a> FlowKey<'a> {
    /// The one flow of all packets that show no IP addresses.
    pub const NOT_IP: Self = Self { addresses: &[], protocol: 0, ports: [0; 4] };

    #[inline(always)]
    pub(super) fn of(datagram: &Datagram<'a>, anomalies: &mut Anomalies) -> Self {
        let mut key = Self { addresses: datagram.addresses, ..Self::NOT_IP };
        let Some(content) = datagram.content.filter(|_| !key.addresses.is_empty()) else {
            anomalies.note(Anomaly::UnreadableHeaders);
            return key;
        };
        key.protocol = content.protocol;
        if transport::has_ports(&content) {
            match content.bytes.array_at(0) {
                Some(&ports) => key.ports = ports,
                None => anomalies.note(Anomaly::UnreadableHeaders),
            }
        }
        key
    }

    #[inline(always)]
    pub fn id(&self) -> FlowId {
        let ports = u64::from(u32::from_le_bytes(self.ports));
        flow::of_addresses(self.addresses, ports << 8 | u64::from(self.protocol))
    }

    pub fn five_tuple(self) -> Option<FiveTuple> {
        let (source, destination) =
            match (self.addresses.as_chunks::<4>(), self.addresses.as_chunks::<16>()) {
                ((&[source, destination], _), _) => (source.into(), destination.into()),
                (_, (&[source, destination], _)) => (source.into(), destination.into()),
                _ => return None,
            };
        let ports = u32::from_be_bytes(self.ports);
        Some(FiveTuple {
            source,
            destination,
            protocol: self.protocol,
            ports: ((ports >> 16) as u16, ports as u16),
        })
    }
}

/// A [`FlowKey`] that outlives its packet and can be printed.
#[derive(Debug)]
pub struct FiveTuple {
    pub source: IpAddr,
    pub destination: IpAddr,
    pub protocol: u8,
    ports: (u16, u16),
}

impl FiveTuple {
    pub fn protocol_name(&self) -> Cow<'static, str> {
        Cow::Borrowed(match self.protocol {
            1 => "ICMP",
            2 => "IGMP",
            transport::TCP => "TCP",
            transport::UDP => "UDP",
            transport::DCCP => "DCCP",
            47 => "GRE",
            50 => "ESP",
            51 => "AH",
            58 => "ICMPv6",
            transport::SCTP => "SCTP",
            transport::UDP_LITE => "UDP-Lite",
            number => return format!("IP protocol {number}").into(),
        })
    }
}

impl fmt::Display for FiveTuple {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let protocol = self.protocol_name();
        if self.ports == (0, 0) {
            return write!(f, "{protocol} {} > {}", self.source, self.destination);
        }
        let source = SocketAddr::new(self.source, self.ports.0);
        let destination = SocketAddr::new(self.destination, self.ports.1);
        write!(f, "{protocol} {source} > {destination}")
    }
}
