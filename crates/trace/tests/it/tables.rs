//! Tables as programs write them and as people save them.

use flexmesh_trace::{Columns, ReadOptions, Record, SizeLayer};
use proptest::prelude::*;

use crate::{
    files::{ETHERNET, LITTLE, MICRO, SECOND, gzip},
    support::{read, read_with, seeded},
};

const CLEAN: &str = "App name,No.,Time,Source,Destination,Protocol,Length
Café,1,0,phone,mast,DNS,124
Maps,2,0.009306,phone,mast,DNS,132
Café,3,1.25,mast,phone,DNS,1500
Café,4,600,phone,mast,DNS,88
Café,5,600,phone,mast,TCP,88
";

/// Numbers the flows in order of first sight.
fn flow_pattern(records: &[Record]) -> Vec<usize> {
    records
        .iter()
        .map(|record| records.iter().position(|first| first.flow == record.flow).unwrap())
        .collect()
}

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

/// Each time less the first, from a table with these cells for times.
fn elapsed(times: &[&str]) -> Vec<u64> {
    let rows: String = times.iter().map(|time| format!("\"{time}\",1\n")).collect();
    let records = read(format!("Time,Length\n{rows}")).times_and_sizes();
    records.iter().map(|record| record.0 - records[0].0).collect()
}

#[test]
fn tractor_flow_is_app_source_destination_and_protocol() {
    let expected =
        [(0, 124), (9_306_000, 132), (1_250_000_000, 1500), (600 * SECOND, 88), (600 * SECOND, 88)];
    assert_eq!(read(CLEAN).times_and_sizes(), expected);
    assert_eq!(flow_pattern(&read(CLEAN).whole()), [0, 1, 2, 0, 4]);
}

#[test]
fn saved_forms_give_the_records_of_the_clean_file() {
    let texts = [
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n,,,,,,\n  \n"),
        CLEAN.replace("Time", " TIME (s)").replace("Length", "length [bytes]"),
        CLEAN.replacen("Café", " cafe\u{301}\u{a0}", 1),
        CLEAN.replace("1.25", "1.25E+00").replace("1500", "1500.0"),
        CLEAN.trim_end().to_owned(),
        format!("\u{feff}{CLEAN}"),
        format!("sep=,\nTime and length of packets, by app\nTime,12:00\n\n{CLEAN}"),
        each_line(|line| format!("{line},")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in texts.map(String::into_bytes).into_iter().chain([utf16, gzip(CLEAN.as_bytes())]) {
        assert_eq!(read(&file).whole(), read(CLEAN).whole(), "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn integer_flow_ids_are_kept_and_others_are_hashed() {
    let records = read(
        "Time,Length,Flow ID\n0,1,7\n0,1,18446744073709551615\n0,1,7.0\n0,1,a\n0,1,b\n0,1,a\n",
    )
    .whole();
    assert_eq!([records[0].flow.0, records[1].flow.0], [7, u64::MAX]);
    assert_eq!(flow_pattern(&records), [0, 1, 0, 3, 4, 3]);
    assert_eq!(flow_pattern(&read("Time,Length\n0,1\n1,2\n").whole()), [0, 0]);
}

#[test]
fn wireshark_and_tshark_exports_need_no_options() {
    let wireshark = r#""No.","Time","Source","Destination","Protocol","Length","Info"
"1","0,000000","a","b","MDNS","87","PTR _ipp._tcp.local, \"QM\", twice"
"2","0,000250","a","b","MDNS","66","He said ""hello, there"""
"#;
    assert_eq!(read(wireshark).times_and_sizes(), [(0, 87), (250_000, 66)]);
    let tshark = "frame.time_epoch\tip.src\tip.dst\ttcp.srcport\tudp.srcport\tframe.len
1700000000.000000001\ta\tb\t80\t\t60\n1700000001\ta\tb\t\t80\t60\n1700000002\ta\tb\t80\t\t60\n";
    assert_eq!(read(tshark).times_and_sizes()[0], (1_700_000_000_000_000_001, 60));
    assert_eq!(flow_pattern(&read(tshark).whole()), [0, 1, 0]);
}

#[test]
fn options_name_the_columns_of_any_table() {
    let table = "seen_ms|octets|user|cell\n1.5|10|ab|c\n2|20|a|bc\n3|30|ab|c\n";
    let options = |size: &str| ReadOptions {
        columns: Columns {
            time: Some("seen_ms".into()),
            size: Some(size.into()),
            flow: vec!["user".into(), "cell".into()],
        },
        ..ReadOptions::default()
    };
    assert_eq!(
        read_with(table, &options("Octets")).times_and_sizes(),
        [(1_500_000, 10), (2_000_000, 20), (3_000_000, 30)]
    );
    assert_eq!(flow_pattern(&read_with(table, &options("octets")).whole()), [0, 1, 0]);
    read_with(table, &options("bytes"))
        .assert_refused(r#"line 1: no size column "bytes" among "seen_ms", "octets""#);
    read_with(LITTLE.pcap(MICRO, ETHERNET, &[]), &options("octets")).assert_refused("no columns");
}

#[test]
fn clock_times_and_dates_give_exact_gaps() {
    for times in [
        ["12:00:00", "12:00:01.5"],
        ["23:59:59,25", "0:00:00,75"],
        ["11:59:59 AM", "12:00:00.5 PM"],
        ["2024-02-29 23:59:59.500000001", "2024-03-01 00:00:01.000000001"],
        ["2024-03-31T01:59:59+01:00", "2024-03-31T03:00:00.5+02:00"],
        ["2024-03-31 01:59:59 +0100", "2024-03-31 00:00:00.5 -0100"],
        ["2024/02/29 23:59:59", "2024/03/01 00:00:00.5"],
        ["29.02.2024 23:59:59", "01.03.2024 00:00:00,5"],
        ["Feb 29, 2024 23:59:59.000000000 CET", "Mar  1, 2024 00:00:00.500000000 CET"],
    ] {
        assert_eq!(elapsed(&times), [0, 1_500_000_000], "{times:?}");
    }
    let late_at_midnight = ["23:59:58", "00:00:00", "23:59:59", "00:00:01", "13:00:00"];
    assert_eq!(elapsed(&late_at_midnight), [0, 2, 1, 3, 46_802].map(|seconds| seconds * SECOND));
}

#[test]
fn times_within_one_second_differ_by_their_fractions() {
    for (before, after) in
        [("11:59:59", " PM"), ("2024-03-31T01:59:59", "+01:00"), ("Feb 29, 2024 23:59:59", " CET")]
    {
        let times = [".25", ".250000001", ",5", ".75"].map(|part| format!("{before}{part}{after}"));
        let times = times.each_ref().map(String::as_str);
        assert_eq!(elapsed(&times), [0, 1, 250_000_000, 500_000_000], "{times:?}");
    }
    assert_eq!(elapsed(&["1:00:00.5 AM", "1:00:00.5 PM"]), [0, 43_200 * SECOND]);
    read("Time,Length\n1:00:00.5,1\n1:00:00.5x,1\n").assert_refused("line 3");
}

#[test]
fn digits_below_a_nanosecond_round_to_the_nearest() {
    assert_eq!(
        elapsed(&["0", "0.29999999999999999", "0.30000000000000004", "6e-10", "1e-300"]),
        [0, 300_000_000, 300_000_000, 1, 0]
    );
}

#[test]
fn bad_row_is_named_by_line_and_cause_whatever_the_line_ends() {
    for (row, cause) in [
        ("2,-5,a", "negative"),
        ("-2,5,a", "negative"),
        ("2,many,\"two\nlines\"", "\"many\" in column \"Length\" is not a number"),
        ("NaN,5,a", "not a time"),
        ("12:34,5,a", "not a time"),
        ("2,5.5,a", "not a whole number"),
        ("2,1.000,a", "thousands separator"),
        ("\"1,234\",5,a", "thousands separator"),
        ("\"2,5\",5,a", "differs in form"),
        ("12:00:00,5,a", "differs in form"),
        ("01/02/2024 10:00:00,5,a", "day or the month"),
        ("1700000000000,5,a", "unit in the header"),
        ("2,4294967296,a", "limit of 1 GiB"),
        ("2,5", "too few cells"),
        ("2,5,60,a", "too many cells"),
        ("Total,5,a", "totals"),
        ("2,5,\"a", "never closed"),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let outcome = read(
                format!("Title\nTime,Length,Note\n0.5,1,\"two\nlines\"\n\n{row}\n3,1,a")
                    .replace('\n', end),
            );
            outcome.assert_refused("line 6: ");
            outcome.assert_refused(cause);
            assert_eq!(outcome.records.len(), 1);
        }
    }
}

#[test]
fn line_numbers_hold_across_buffers() {
    let rows: String = (0..30_000).map(|number| format!("{number},60\r\n")).collect();
    let outcome = read(format!("Time,Length\r\n{rows}1,x"));
    outcome.assert_refused("line 30002: ");
    assert_eq!(outcome.records.len(), 30_000);
}

#[test]
fn doubtful_tables_are_refused() {
    read("Time,Length,length\n0,1,2\n").assert_refused("two columns");
    read("Time,Length (bits)\n0,8\n").assert_refused("no size column");
    read("Time;Length\n1.234;8\n").assert_refused("thousands separator");
    read("Time;Length\nMar 31, 2024 01:59:59 CET;1\nMar 31, 2024 03:00:00 CEST;1\n")
        .assert_refused("zone");
    read_with(CLEAN, &ReadOptions { size: SizeLayer::Ip, ..ReadOptions::default() })
        .assert_refused("no `ip` layer");
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn decimal_times_are_read_exactly(nanos: u64, size in 0..=1_u64 << 30) {
        let table = format!("Time,Length\n{}.{:09},{size}\n{nanos}e-9,{size}.0\n", nanos / SECOND, nanos % SECOND);
        prop_assert_eq!(read(table).times_and_sizes(), [(nanos, size); 2]);
    }
}
