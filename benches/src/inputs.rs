//! Large files for the commands and their peers to read.

use std::{
    env,
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use flexmesh_types::{BitRate, Request};

/// Four million requests in about 150,000 flows.
const USERS: u32 = 800;
/// Ethernet, IPv4 and TCP.
const HEADERS: u32 = 54;

/// The pcap that `FLEXMESH_BENCH_CAPTURE` names, or else a new one in `folder`. Like MAWI's, its
/// packets are cut after their headers.
pub fn capture(folder: &str) -> String {
    let words =
        |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>();
    let header = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, HEADERS, 1]);
    input("FLEXMESH_BENCH_CAPTURE", &Path::new(folder).join("capture.pcap"), &header, |request| {
        let (micros, length) = (request.arrival.0 / 1000, (request.size.0 as u32).max(HEADERS));
        let (seconds, micros) = ((micros / 1_000_000) as u32, (micros % 1_000_000) as u32);
        let ip_length = (length - 14) as u16;
        [
            &words(&[1_700_000_000 + seconds, micros, HEADERS, length])[..],
            &[2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 8, 0, 0x45, 0],
            &ip_length.to_be_bytes(),
            &[0, 0, 0x40, 0, 64, 6, 0, 0],
            &request.flow.0.to_be_bytes(),
            &[0xc0, 0, 1, 0xbb, 0, 0, 0, 0, 0, 0, 0, 0, 0x50, 0x10, 0xff, 0xff, 0, 0, 0, 0],
        ]
        .concat()
    })
}

/// The CSV that `FLEXMESH_BENCH_TABLE` names, or else a new one in `folder`, with TRACTOR's columns.
pub fn table(folder: &str) -> String {
    let (header, mut number) = (b"App name,No.,Time,Source,Destination,Protocol,Length\n", 0);
    input("FLEXMESH_BENCH_TABLE", &Path::new(folder).join("table.csv"), header, |request| {
        let [.., app, a, b] = request.flow.0.to_be_bytes();
        let (time, size) = (request.arrival.seconds(), request.size.0);
        number += 1;
        format!("App {},{number},{time:.6},10.0.{a}.{b},192.0.2.1,TCP,{size}\n", app % 8).into()
    })
}

fn input(
    variable: &str,
    path: &Path,
    header: &[u8],
    record: impl FnMut(Request) -> Vec<u8>,
) -> String {
    env::var(variable).unwrap_or_else(|_| {
        let mut file = BufWriter::new(File::create(path).expect("the target folder is writable"));
        let mut parts = crate::mmtc(USERS, BitRate(1e9)).into_iter().map(record);
        (file.write_all(header))
            .and_then(|()| parts.try_for_each(|part| file.write_all(&part)))
            .and_then(|()| file.flush())
            .expect("the disk has room");
        path.display().to_string()
    })
}
