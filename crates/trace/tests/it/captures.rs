//! Capture containers and compression.

use flexmesh_trace::{Anomaly, Progress, ReadOptions, Reader};
use flexmesh_types::Nanos;
use proptest::{collection::vec, prelude::*};

use crate::{
    files::*,
    frames::{UDP, ethernet, ipv4, udp},
    support::{Outcome, Trace, read, seeded},
};

fn packets() -> impl Strategy<Value = Vec<Packet>> {
    let packet = (1..u64::from(u32::MAX) * 1_000_000, 1..70_000_u32, vec(any::<u8>(), 0..120));
    vec(
        packet.prop_map(|(micros, cut, data)| Packet {
            nanos: micros * 1000,
            wire: data.len() as u32 + cut,
            data,
        }),
        0..30,
    )
}

fn times_and_sizes(packets: &[Packet]) -> Vec<(u64, u64)> {
    packets.iter().map(|packet| (packet.nanos, packet.wire.into())).collect()
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_container_gives_back_what_was_written(packets in packets(), big_endian: bool) {
        let writer = Writer { big_endian };
        let reference = read(writer.pcapng(&packets)).whole();
        for magic in [MICRO, NANO, MODIFIED] {
            let file = writer.pcap(magic, ETHERNET, &packets);
            prop_assert_eq!(read(&file).times_and_sizes(), times_and_sizes(&packets));
            prop_assert_eq!(&read(&file).whole(), &reference);
        }
    }

    #[test]
    fn compressed_members_join_at_any_byte(packets in packets(), split: prop::sample::Index) {
        let file = LITTLE.pcapng(&packets);
        let (first, second) = file.split_at(split.index(file.len()));
        for compress in COMPRESSORS {
            let members = [compress(first), compress(second)].concat();
            prop_assert_eq!(read(members).times_and_sizes(), times_and_sizes(&packets));
        }
    }
}

#[test]
fn records_survive_the_edges_of_buffers_and_batches() {
    let packet = |number: u64| {
        let length = if number == 9000 { 700_000 } else { 1 + number % 97 };
        Packet { nanos: number, ..Packet::whole(vec![number as u8; length as usize]) }
    };
    let packets: Vec<_> = (1..=20_000).map(packet).collect();
    for file in [LITTLE.pcap(NANO, ETHERNET, &packets), LITTLE.pcapng(&packets)] {
        assert_eq!(read(&file).times_and_sizes(), times_and_sizes(&packets));
        assert_eq!(read(gzip(&file)).times_and_sizes(), times_and_sizes(&packets));
    }
}

#[test]
fn pcap_files_joined_by_cat_read_as_one() {
    let packets = [Packet::whole(vec![1; 60])];
    let files = [
        LITTLE.pcap(MICRO, ETHERNET, &packets),
        Writer { big_endian: true }.pcap(NANO, 101, &packets),
    ];
    assert_eq!(read(files.concat()).times_and_sizes(), [(SECOND, 60); 2]);
}

#[test]
fn each_section_has_its_own_byte_order_and_clocks() {
    let big = Writer { big_endian: true };
    let blocks = [
        LITTLE.section(),
        LITTLE.interface(3, 0),
        LITTLE.interface(0x80 | 10, 100),
        LITTLE.enhanced(1, 1536, 60, &[]),
        LITTLE.block(0xbad, vec![7; 9]),
        LITTLE.enhanced(0, 1536, 61, &[]),
        big.section(),
        big.interface(12, -2),
        big.enhanced(0, 3_000_000_001_000, 62, &[]),
    ];
    assert_eq!(
        read(blocks.concat()).times_and_sizes(),
        [(101_500_000_000, 60), (1_536_000_000, 61), (SECOND + 1, 62)]
    );
}

#[test]
fn obsolete_packet_blocks_read_as_enhanced_ones() {
    let frame = ethernet(0x0800, &ipv4([1, 2], UDP, &udp([1, 2], &[0; 9])));
    for writer in [LITTLE, Writer { big_endian: true }] {
        let file =
            |block| [writer.section(), writer.interface(3, 0), writer.interface(6, 5), block];
        let records = |block| read(file(block).concat()).whole();
        assert_eq!(
            records(writer.obsolete(1, 1 << 40, 99, &frame)),
            records(writer.enhanced(1, 1 << 40, 99, &frame))
        );
    }
}

#[test]
fn simple_packets_have_no_time_and_steps_back_are_kept_but_counted() {
    let timed = |ticks| LITTLE.enhanced(0, ticks, 60, &[]);
    let outcome = read(
        [LITTLE.section(), LITTLE.interface(9, 0), LITTLE.simple(&[0; 61]), timed(9), timed(5)]
            .concat(),
    );
    assert_eq!(outcome.anomalies.count(Anomaly::MissingTimestamp), 1);
    assert_eq!(outcome.anomalies.count(Anomaly::BackwardsTimestamp), 1);
    let times: Vec<_> = outcome.whole().iter().map(|record| record.time).collect();
    assert_eq!(times, [None, Some(Nanos(9)), Some(Nanos(5))]);
}

#[test]
fn error_repeats_instead_of_passing_for_the_end() {
    let file = LITTLE.pcap(MICRO, ETHERNET, &vec![Packet::whole(vec![0; 60]); 2]);
    let trace = Trace::new(&file[..file.len() - 1]);
    let mut reader =
        Reader::open(&trace.source(), &ReadOptions::default(), &Progress::new()).unwrap();
    assert_eq!(reader.next_batch().unwrap().unwrap().len(), 1);
    assert!(reader.next_batch().is_err());
    assert!(reader.next_batch().is_err());
}

#[test]
fn files_that_are_no_traces_are_named_for_what_they_are() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().join("missing.pcap"), folder.path().to_owned()] {
        Outcome::of(&path.into(), &ReadOptions::default()).assert_refused("cannot read");
    }
    read("").assert_refused("empty");
    read(gzip(b"")).assert_refused("empty");
    read("Dear reader,\nit is time to stop.\n").assert_refused("unknown format");
    read([0; 5000]).assert_refused("unknown format");
    read(b"PK\x03\x04 and so on").assert_refused("spreadsheet");
    read(gzip(&gzip(b"Time,Length\n"))).assert_refused("compressed twice");
}
