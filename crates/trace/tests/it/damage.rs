//! Files that are cut, corrupted or past a limit.

use flexmesh_trace::{ReadOptions, SizeLayer, limits};
use proptest::{collection::vec, prelude::*, sample::Index};

use crate::{
    files::*,
    frames::{self, ethernet, gtp, ipv6, sample},
    support::{read, read_with, seeded},
};

const TABLES: [&str; 3] = [
    "App name,Time,Source,Length\r\n\"Café\",0.5,a,100\r\nMaps,1.5e1,b,200\r\n",
    "Time;Length;Flow ID\n2024-01-31 12:00:00,5+01:00;100;1\nFeb  1, 2024 12:00:00.5 +0100;200;2\n",
    "Time\tLength\n23:59:59.5\t100\n12:00:00 AM\t200\n",
];

fn packets() -> [Packet; 3] {
    let tunnel = gtp(0x34, 0xff, &[&[0, 0, 0, 0x85, 1, 0, 9, 0], &sample()[..]].concat());
    let extended = ipv6(
        [1, 2],
        0,
        &[&[frames::TCP, 0, 0, 0, 0, 0, 0, 0], &frames::tcp([1, 2], &[0; 4])[..]].concat(),
    );
    let tagged = ethernet(0x8100, &[&[0, 5, 0x88, 0x47, 0, 2, 1, 64], &sample()[..]].concat());
    [tunnel, ethernet(0x86dd, &extended), tagged]
        .map(|frame| Packet { data: frame[..90].to_vec(), ..Packet::whole(frame) })
}

#[test]
fn cut_capture_gives_its_whole_packets_and_says_where_it_ends() {
    let writers: [Encoder<Packet>; 2] =
        [|packets| LITTLE.pcap(MODIFIED, ETHERNET, packets), |packets| LITTLE.pcapng(packets)];
    for write in writers {
        let file = write(&packets());
        for whole in 0..3 {
            let [start, end] = [whole, whole + 1].map(|count| write(&packets()[..count]).len());
            for cut in start + 1..end {
                let outcome = read(&file[..cut]);
                outcome.assert_refused(&format!(
                    "at byte {start}, after {whole} whole packets: the file is cut short"
                ));
                assert_eq!(outcome.records.len(), whole);
            }
        }
    }
}

#[test]
fn cut_compressed_file_never_passes_as_whole() {
    for plain in [LITTLE.pcapng(&packets()), TABLES[0].into()] {
        let records = read(&plain).whole();
        for file in COMPRESSORS.map(|compress| compress(&plain)) {
            for cut in 6..file.len() {
                let outcome = read(&file[..cut]);
                outcome.assert_refused("cut short");
                assert!(records.starts_with(&outcome.records));
            }
        }
    }
}

#[test]
fn gzip_without_its_trailer_still_gives_every_record() {
    for (plain, records) in [(LITTLE.pcapng(&packets()), 3), (TABLES[0].into(), 2)] {
        let file = gzip(&plain);
        let outcome = read(&file[..file.len() - 4]);
        outcome.assert_refused("cut short");
        assert_eq!(outcome.records.len(), records);
    }
}

#[test]
fn oversized_records_and_rows_are_refused() {
    let mut long_record = LITTLE.pcap(MICRO, ETHERNET, &packets());
    long_record[32..36].fill(0xff);
    read(long_record).assert_refused("limit of 16 MiB");
    let large_packet =
        Packet { wire: limits::REQUEST_BYTES.0 as u32 + 1, ..Packet::whole(sample()) };
    read(LITTLE.pcapng(&[large_packet])).assert_refused("limit of 1 GiB");
    read([LITTLE.section(), LITTLE.interface(6, 0).repeat(limits::INTERFACES + 1)].concat())
        .assert_refused("interfaces");

    let row = |length| format!("Time,Length,Note\n0,1,{}\n1,2,a\n", "x".repeat(length));
    assert_eq!(read(row(limits::ROW_BYTES as usize - 5)).whole().len(), 2);
    read(gzip(row(2 * limits::ROW_BYTES as usize).as_bytes()))
        .assert_refused("line 2: the row is over the limit");
}

#[test]
fn broken_structure_is_named() {
    let start = [LITTLE.section(), LITTLE.interface(0, 0)].concat();
    for (block, cause) in [
        (vec![0; 12], "impossible length"),
        ([&LITTLE.block(9, vec![])[..8], &[0; 4]].concat(), "lengths of a block differ"),
        (LITTLE.block(6, vec![0; 8]), "too short"),
        (LITTLE.block(2, [0, 0, 0, 1, 1].map(u32::to_le_bytes).concat()), "too short"),
        (LITTLE.enhanced(1, 0, 60, &[]), "interface"),
        (LITTLE.enhanced(0, u64::MAX, 60, &[]), "time"),
    ] {
        read([start.clone(), block].concat()).assert_refused(cause);
    }
    read([LITTLE.pcap(MICRO, ETHERNET, &packets()), vec![0; 64]].concat())
        .assert_refused("all zeros");
}

fn mutated(mut file: Vec<u8>, changes: &[(Index, u8)]) -> Vec<u8> {
    for (place, byte) in changes {
        *place.get_mut(&mut file) = *byte;
    }
    file
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn mutated_file_gives_bounded_records_or_a_message(
        changes in vec((any::<Index>(), prop_oneof![any::<u8>(), b' '..=b'9', Just(0), Just(0xff)]), 1..6),
    ) {
        let captures = [LITTLE.pcap(NANO, ETHERNET, &packets()), LITTLE.pcapng(&packets())];
        let layers = [SizeLayer::Wire, SizeLayer::Payload, SizeLayer::Tunnel];
        let captures = captures.into_iter().flat_map(|file| layers.map(|size| (file.clone(), size)));
        for (file, size) in captures.chain(TABLES.map(|table| (table.into(), SizeLayer::Wire))) {
            let outcome = read_with(mutated(file, &changes), &ReadOptions { size, ..ReadOptions::default() });
            prop_assert!(outcome.records.iter().all(|record| record.size <= limits::REQUEST_BYTES));
        }
    }

    #[test]
    fn mutated_gzip_is_refused_or_unchanged(changes in vec(any::<(Index, u8)>(), 1..3)) {
        let plain = LITTLE.pcapng(&packets());
        let outcome = read(mutated(gzip(&plain), &changes));
        prop_assert!(outcome.error.is_some() || outcome.records == read(plain).whole());
    }
}
