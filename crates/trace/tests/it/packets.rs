//! Sizes, flows and labels from packet headers.

use std::collections::HashSet;

use flexmesh_trace::{Anomaly, Distribution, Label, Progress, ReadOptions, Shaping, SizeLayer};
use flexmesh_types::FlowId;

use crate::{
    files::{ETHERNET, LITTLE, MICRO, Packet},
    frames::*,
    support::{Outcome, Trace, read, read_with},
};

const RAW_IP: u16 = 101;

fn dissect(link: u16, packet: &Packet, size: SizeLayer) -> Outcome {
    let file = LITTLE.pcap(MICRO, link, std::slice::from_ref(packet));
    read_with(file, &ReadOptions { size, ..ReadOptions::default() })
}

/// The IP, payload and tunnel sizes. A packet that lacks a layer must be counted.
fn sizes(link: u16, packet: &Packet) -> [Option<u64>; 3] {
    [SizeLayer::Ip, SizeLayer::Payload, SizeLayer::Tunnel].map(|layer| {
        let outcome = dissect(link, packet, layer);
        assert_eq!(
            outcome.records.len() as u64 + outcome.anomalies.count(Anomaly::MissingLayer),
            1
        );
        outcome.whole().first().map(|record| record.size.0)
    })
}

fn flow(link: u16, frame: &[u8]) -> FlowId {
    dissect(link, &Packet::whole(frame.to_vec()), SizeLayer::Wire).whole()[0].flow
}

#[test]
fn one_packet_has_the_same_sizes_and_flow_on_every_link() {
    let links = [
        (ETHERNET, ethernet(0x0800, &[])),
        (ETHERNET, ethernet(0x8100, &[0, 5, 8, 0])),
        (ETHERNET, ethernet(0x88a8, &[0, 5, 0x81, 0, 0, 6, 8, 0])),
        (ETHERNET, ethernet(136, &[0xaa, 0xaa, 3, 0, 0, 0, 8, 0])),
        (ETHERNET, ethernet(0x8847, &[0, 1, 0, 64, 0, 2, 1, 64])),
        (
            ETHERNET,
            ethernet(0x8847, &[&[0, 2, 1, 64, 0, 0, 0, 0], &ethernet(0x0800, &[])[..]].concat()),
        ),
        (ETHERNET, ethernet(0x8864, &[0x11, 0, 0, 1, 0, 130, 0, 0x21])),
        (0, vec![2, 0, 0, 0]),
        (108, vec![0, 0, 0, 2]),
        (9, vec![0xff, 3, 0, 0x21]),
        (9, vec![0x21]),
        (9, vec![0xff, 3, 2, 0x81, 0, 2, 1, 64]),
        (104, vec![0x0f, 0, 8, 0]),
        (113, [&[0; 14][..], &[8, 0]].concat()),
        (276, [&[8, 0], &[0; 18][..]].concat()),
        (228, vec![]),
    ];
    for (link, header) in links {
        let frame = [header.clone(), sample(), vec![0; 4]].concat();
        assert_eq!(flow(link, &frame), flow(RAW_IP, &sample()), "{link} {header:x?}");
        assert_eq!(
            sizes(link, &Packet::whole(frame)),
            [Some(128), Some(100), None],
            "{link} {header:x?}"
        );
    }
}

#[test]
fn distinct_directed_five_tuples_get_distinct_63_bit_flows() {
    let mut packets = Vec::new();
    for (source, destination, port) in
        (0..4096_u16).map(|n| ((n & 15) as u8, (n >> 4 & 15) as u8, n >> 8))
    {
        for (protocol, ports) in [(TCP, [port, 99]), (TCP, [99, port]), (UDP, [port, 99])] {
            packets
                .extend([ipv4, ipv6].map(|ip| {
                    Packet::whole(ip([source, destination], protocol, &tcp(ports, &[])))
                }));
        }
    }
    let records = read(LITTLE.pcap(MICRO, RAW_IP, &packets)).whole();
    let flows: HashSet<_> = records.iter().map(|record| record.flow.0).collect();
    assert_eq!(flows.len(), packets.len());
    assert_eq!(flows.iter().fold(0, |bits, flow| bits | flow), u64::MAX >> 1);
}

#[test]
fn ipv6_extension_headers_change_neither_flow_nor_payload() {
    let segment = tcp([1, 2], &[0; 10]);
    let chain = [
        &[43, 0, 0, 0, 0, 0, 0, 0][..],
        &[44, 1],
        &[0; 14],
        &[51, 0, 0, 1, 0, 0, 0, 9],
        &[TCP, 1],
        &[0; 10],
    ]
    .concat();
    let extended = ipv6([1, 2], 0, &[chain, segment.clone()].concat());
    assert_eq!(flow(RAW_IP, &extended), flow(RAW_IP, &ipv6([1, 2], TCP, &segment)));
    assert_eq!(sizes(RAW_IP, &Packet::whole(extended)), [Some(40 + 44 + 42), Some(10), None]);
}

#[test]
fn later_fragments_are_all_payload_and_show_no_ports() {
    let v4 = |fill| {
        let mut packet = ipv4([1, 2], UDP, &[fill; 48]);
        packet[7] = 100;
        packet
    };
    let v6 = |fill| ipv6([1, 2], 44, &[&[UDP, 0, 1, 0, 0, 0, 0, 9][..], &[fill; 48]].concat());
    for (one, other) in [(v4(1), v4(2)), (v6(1), v6(2))] {
        assert_eq!(flow(RAW_IP, &one), flow(RAW_IP, &other));
        assert_eq!(sizes(RAW_IP, &Packet::whole(one))[1], Some(48));
    }
}

#[test]
fn bare_acknowledgements_and_other_protocols_have_no_payload() {
    assert_eq!(
        sizes(RAW_IP, &Packet::whole(ipv4([1, 2], TCP, &tcp([1, 2], &[])))),
        [Some(52), None, None]
    );
    assert_eq!(sizes(RAW_IP, &Packet::whole(ipv4([1, 2], 1, &[8; 64]))), [Some(84), None, None]);
    assert_eq!(sizes(ETHERNET, &Packet::whole(ethernet(0x0806, &sample()))), [None; 3]);
}

#[test]
fn offloaded_packets_take_their_length_from_the_wire() {
    let mut v4 = ipv4([1, 2], TCP, &tcp([1, 2], &[]));
    v4[2..4].fill(0);
    let mut v6 = ipv6([1, 2], TCP, &tcp([1, 2], &[]));
    v6[4..6].fill(0);
    for (data, headers) in [(ethernet(0x0800, &v4), 52), (ethernet(0x86dd, &v6), 72)] {
        let packet = Packet { wire: 80_014, ..Packet::whole(data) };
        assert_eq!(sizes(ETHERNET, &packet), [Some(80_000), Some(80_000 - headers), None]);
        assert_eq!(
            dissect(ETHERNET, &packet, SizeLayer::Ip).anomalies.count(Anomaly::ZeroIpLength),
            1
        );
    }
}

#[test]
fn snapped_packets_keep_their_sizes_as_long_as_the_length_was_captured() {
    let frame = ethernet(0x0800, &sample());
    for kept in 0..frame.len() {
        let packet = Packet { data: frame[..kept].to_vec(), ..Packet::whole(frame.clone()) };
        assert_eq!(sizes(ETHERNET, &packet)[0], (kept >= 14 + 4).then_some(128));
        let outcome = dissect(ETHERNET, &packet, SizeLayer::Wire);
        assert_eq!(
            outcome.anomalies.count(Anomaly::UnreadableHeaders),
            u64::from(kept < 14 + 20 + 4)
        );
        assert_eq!(outcome.whole()[0].size.0, 142);
    }
}

#[test]
fn tunnel_gives_the_inner_size_and_flow() {
    let optional: [(u8, &[u8]); 3] = [
        (0x30, &[]),
        (0x32, &[0, 1, 0, 0x85]),
        (0x34, &[0, 0, 0, 0x85, 1, 0, 9, 0xc0, 2, 0, 0, 0, 0, 0, 0, 0]),
    ];
    for (flags, headers) in optional {
        let frame = gtp(flags, 0xff, &[headers, &sample()].concat());
        assert_eq!(flow(ETHERNET, &frame), flow(RAW_IP, &sample()));
        let [ip, _, tunnel] = sizes(ETHERNET, &Packet::whole(frame));
        assert_eq!((ip, tunnel), (Some(36 + headers.len() as u64 + 128), Some(128)));
    }
}

#[test]
fn other_traffic_on_the_tunnel_port_is_no_tunnel() {
    let echo = gtp(0x30, 1, &sample());
    let version_2 = gtp(0x50, 0xff, &sample());
    let not_ip = gtp(0x30, 0xff, &[0x11; 40]);
    let inner_too_long = gtp(0x30, 0xff, &sample()[..60]);
    let empty_extension = gtp(0x34, 0xff, &[&[0, 0, 0, 0x85, 0, 0, 0, 0], &sample()[..]].concat());
    for frame in [echo, version_2, not_ip, inner_too_long, empty_extension] {
        assert_eq!(sizes(ETHERNET, &Packet::whole(frame))[2], None);
    }
}

#[test]
fn odd_packets_are_kept_and_counted() {
    let endless_tags = ethernet(0x8100, &[0, 5, 0x81, 0].repeat(200));
    for (link, frame, layer, anomaly) in [
        (ETHERNET, endless_tags, SizeLayer::Wire, Anomaly::UnreadableHeaders),
        (127, sample(), SizeLayer::Wire, Anomaly::UnknownLinkType),
        (RAW_IP, sample()[..60].to_vec(), SizeLayer::Ip, Anomaly::LongerThanWire),
    ] {
        let outcome = dissect(link, &Packet::whole(frame), layer);
        assert_eq!(outcome.anomalies.iter().collect::<Vec<_>>(), [(anomaly, 1)]);
        assert_eq!(outcome.whole().len(), 1);
    }
}

#[test]
fn labels_describe_packets_and_rows() {
    let labels = |file: &[u8]| {
        let trace = Trace::new(file);
        let (source, options, shaping) =
            (trace.source(), ReadOptions::default(), Shaping::default());
        [Label::App, Label::Protocol, Label::Direction, Label::Flow].map(|label| {
            let measured =
                Distribution::measure(&source, &options, &shaping, Some(label), &Progress::new());
            measured.unwrap().0.groups.remove(0).0
        })
    };
    let capture =
        |second| LITTLE.pcap(MICRO, RAW_IP, &[Packet::whole(vec![0; 9]), Packet::whole(second)]);
    assert_eq!(
        labels(&capture(sample())),
        ["(none)", "UDP", "10.0.0.1 > 10.0.0.2", "UDP 10.0.0.1:5000 > 10.0.0.2:53"]
    );
    assert_eq!(
        labels(&capture(ipv6([1, 2], 58, &[0; 8]))),
        ["(none)", "ICMPv6", "::1 > ::2", "ICMPv6 ::1 > ::2"]
    );
    let table = b"App name,Time,Source,Destination,Protocol,Length\n,0,,,,1\nMaps,0,a,b,QUIC,2";
    assert_eq!(labels(table), ["Maps", "QUIC", "a > b", "Maps QUIC a b"]);
}
