//! Real traces against totals that Wireshark and pandas computed.

use std::{
    collections::HashMap,
    env,
    io::{self, Write},
    path::Path,
};

use flexmesh_trace::{ReadOptions, SizeLayer};

use crate::support::Outcome;

#[test]
fn totals_match_every_expected_column() {
    let Some(folder) = env::var_os("FLEXMESH_TEST_DATA") else {
        writeln!(io::stderr(), "skipped: set FLEXMESH_TEST_DATA to check the public traces")
            .unwrap();
        return;
    };
    let folder = Path::new(&folder).join("traces");
    let mut table =
        csv::ReaderBuilder::new().delimiter(b'\t').from_path(folder.join("EXPECTED.tsv")).unwrap();
    let rows: Vec<HashMap<String, String>> = table.deserialize().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    for row in rows {
        let read = |size| {
            Outcome::of(
                &folder.join(&row["file"]).into(),
                &ReadOptions { size, ..ReadOptions::default() },
            )
            .whole()
        };
        let check = |column: &str, found: Option<u64>| {
            assert_eq!(found, row[column].parse().ok(), "{} {column}", row["file"])
        };
        for (layer, count, bytes) in [
            (SizeLayer::Wire, "packets", "wire_bytes"),
            (SizeLayer::Ip, "ip_packets", "ip_bytes"),
            (SizeLayer::Tunnel, "gtpu_packets", "gtpu_inner_ip_bytes"),
        ] {
            // Tables have no layers.
            if !row[count].is_empty() {
                let records = read(layer);
                check(count, Some(records.len() as u64));
                check(bytes, Some(records.iter().map(|record| record.size.0).sum()));
            }
        }
        let records = read(SizeLayer::Wire);
        let sizes = records.iter().map(|record| record.size.0);
        check("wire_min", sizes.clone().min());
        check("wire_max", sizes.max());
        let times = records.iter().filter_map(|record| record.time);
        check(
            "duration_ns",
            times.clone().max().zip(times.min()).map(|(latest, earliest)| (latest - earliest).0),
        );
    }
}
