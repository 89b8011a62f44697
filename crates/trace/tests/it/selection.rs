//! The shaping that comes before the users: filters, gaps, joining and loops.

use std::num::NonZeroU32;

use flexmesh_trace::{Filter, Joining, Shaping};
use flexmesh_types::{BitRate, Bytes, Nanos};
use proptest::{collection::vec, prelude::*};

use crate::{
    files::{ETHERNET, LITTLE, NANO, Packet},
    frames::{TCP, UDP, ethernet, ipv4, ipv6, tcp, udp},
    shaping::{shaped, table, times_and_sizes},
    support::seeded,
};

const PHONE: &str = "App name,Time,Source,Destination,Protocol,Length\n\
                     Café,10,a,b,TCP,1\nMaps,11,b,a,TCP,2\nCAFÉ,12,b,a,DNS,3\nMail,14,a,b,UDP,4\n";

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn kept(file: impl AsRef<[u8]>, filter: Filter, limit: Option<u64>) -> Vec<(u64, u64)> {
    times_and_sizes(&shaped(file, &Shaping { filter, limit, ..Shaping::default() }).unwrap())
}

#[test]
fn filters_keep_what_passes_them_all_and_restart_the_clock() {
    let (second, none) = (1_000_000_000, Filter::default);
    let apps = || names(&["cafe\u{301}", "maps"]);
    assert_eq!(
        kept(PHONE, Filter { apps: apps(), ..none() }, None),
        [(0, 1), (second, 2), (2 * second, 3)]
    );
    assert_eq!(
        kept(PHONE, Filter { apps: apps(), protocols: names(&["dns"]), ..none() }, None),
        [(0, 3)]
    );
    assert_eq!(
        kept(PHONE, Filter { sources: names(&["b"]), ..none() }, Some(2)),
        [(0, 2), (second, 3)]
    );
    assert_eq!(
        kept(PHONE, Filter { destinations: names(&["b"]), ..none() }, None),
        [(0, 1), (4 * second, 4)]
    );
    let (start, end) = (Some(Nanos(second)), Some(Nanos(4 * second)));
    assert_eq!(kept(PHONE, Filter { start, end, ..none() }, None), [(0, 2), (second, 3)]);
}

#[test]
fn captures_filter_by_protocol_and_by_any_spelling_of_an_address() {
    let packets = [
        ethernet(0x0800, &ipv4([1, 2], UDP, &udp([1, 2], &[0; 8]))),
        ethernet(0x86dd, &ipv6([1, 2], TCP, &tcp([1, 2], &[0; 14]))),
    ];
    let file = LITTLE.pcap(NANO, ETHERNET, &packets.map(Packet::whole));
    assert_eq!(
        kept(&file, Filter { protocols: names(&["udp"]), ..Filter::default() }, None),
        [(0, 50)]
    );
    assert_eq!(
        kept(&file, Filter { sources: names(&["0:0::0001"]), ..Filter::default() }, None),
        [(0, 100)]
    );
}

#[test]
fn fault_past_the_end_is_not_an_error() {
    let file = table(&[(0, 1), (4, 2), (5, 3)]) + "not,a,row\n";
    let until = |end| Filter { end: Some(Nanos(end)), ..Filter::default() };
    assert_eq!(kept(&file, until(5), None), [(0, 1), (4, 2)]);
    assert!(shaped(&file, &Shaping { filter: until(6), ..Shaping::default() }).is_err());
}

#[test]
fn only_long_gaps_shrink() {
    let shaping = Shaping { max_gap: Some(Nanos(10)), ..Shaping::default() };
    let requests =
        shaped(table(&[(5, 1), (8, 1), (1000, 1), (1010, 1), (9000, 1)]), &shaping).unwrap();
    assert_eq!(times_and_sizes(&requests), [(0, 1), (3, 1), (13, 1), (23, 1), (33, 1)]);
}

#[test]
fn loops_keep_a_fractional_period_and_a_rate() {
    let file = table(&[(0, 1), (1, 2), (2, 3), (10, 4)]);
    let shaping = Shaping { loops: NonZeroU32::new(30_001), ..Shaping::default() };
    let requests = shaped(&file, &shaping).unwrap();
    // The period is 10 + 10/3.
    assert_eq!(
        times_and_sizes(&requests[120_000..]),
        [(400_000, 1), (400_001, 2), (400_002, 3), (400_010, 4)]
    );
    let scaled = shaped(&file, &Shaping { rate: Some(BitRate(8e6)), ..shaping }).unwrap();
    assert_eq!(scaled.last().unwrap().arrival, Nanos(300_010_000));
}

/// Each flow on its own: a message takes packets while they fit and come in time.
fn naive_join(rows: &[(u64, u64)], most: u64, wait: u64) -> Vec<(u64, u64, u64)> {
    let mut messages = Vec::new();
    for flow in 0..2 {
        let mut packets = rows.iter().skip(flow).step_by(2).peekable();
        while let Some(&(first, mut size)) = packets.next() {
            let mut done = if size >= most { first } else { first + wait };
            while size < most
                && let Some(&&(time, more)) = packets.peek().filter(|next| next.0 <= first + wait)
            {
                if size + more >= most {
                    done = time;
                }
                if size + more > most {
                    break;
                }
                size += more;
                packets.next();
            }
            messages.push((done, flow as u64, size));
        }
    }
    messages.sort();
    messages.iter().map(|&(time, flow, size)| (time - messages[0].0, flow, size)).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn joining_matches_a_naive_model(
        mut rows in vec((0..200_u64, 0..9_u64), 1..60), most in 1..20_u64, wait in 0..40_u64
    ) {
        rows.sort_by_key(|row| row.0);
        let join = Some(Joining { size: Bytes(most), wait: Nanos(wait) });
        let requests = shaped(table(&rows), &Shaping { join, ..Shaping::default() }).unwrap();
        prop_assert!(requests.is_sorted_by_key(|request| request.arrival));
        let mut messages: Vec<_> = requests.iter().map(|r| (r.arrival.0, r.flow.0, r.size.0)).collect();
        messages.sort();
        prop_assert_eq!(messages, naive_join(&rows, most, wait));
    }
}
