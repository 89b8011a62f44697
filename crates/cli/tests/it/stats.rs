use std::{collections::HashMap, fs};

use serde_json::{Value, json};

use crate::support::{Folder, PHONE, capture, number, real_traces};

fn groups(stats: &Value) -> Value {
    let brief = |group: &Value| json!([group["name"], group["requests"], group["bytes"]]);
    stats["groups"].as_array().unwrap().iter().map(brief).collect()
}

#[test]
fn totals_match_wireshark_and_pandas_on_every_public_trace() {
    let Some(traces) = real_traces() else { return };
    let table = fs::read_to_string(traces.join("EXPECTED.tsv")).unwrap();
    let (header, rows) = table.split_once('\n').unwrap();
    assert_eq!(rows.lines().count(), 64);
    for row in rows.lines() {
        let row: HashMap<_, _> = header.split('\t').zip(row.split('\t')).collect();
        let folder = Folder::new().with_copy("trace", traces.join(row["file"]));
        for (layer, columns, fields) in [
            (
                "wire",
                "packets wire_bytes wire_min wire_max duration_ns",
                "requests bytes min max duration_ns",
            ),
            ("ip", "ip_packets ip_bytes", "requests bytes"),
            ("tunnel", "gtpu_packets gtpu_inner_ip_bytes", "requests bytes"),
        ] {
            // Tables have no layers.
            if layer != "wire" && row["ip_packets"].is_empty() {
                continue;
            }
            let stats = folder.json(&format!("stats trace --size {layer}"));
            for (column, field) in columns.split(' ').zip(fields.split(' ')) {
                assert_eq!(
                    stats[field].as_u64(),
                    row[column].parse().ok(),
                    "{} {column}",
                    row["file"]
                );
            }
            let lacking = stats["anomalies"]["missing_layer"].as_u64().unwrap_or(0);
            assert_eq!((number(&stats, "requests") as u64 + lacking).to_string(), row["packets"]);
        }
    }
}

#[test]
fn small_table_gives_the_figures_worked_out_on_paper() {
    let stats = Folder::new().with("phone.csv", PHONE).json("stats phone.csv --by app");
    for (field, expected) in [
        ("requests", 5.0),
        ("bytes", 10_600.0),
        ("p50", 600.0),
        ("mean", 2120.0),
        ("flows", 3.0),
        ("duration_ns", 2.5e9),
        ("mean_gbps", 10_600.0 * 8.0 / 2.5 / 1e9),
        ("peak_1ms_gbps", 8900.0 * 8.0 / 1e6),
        ("inter_arrival_ns.max", 1.998e9),
        ("rank_bins.0", 1.0),
        ("rank_bins.13", 1.0),
        ("rank_bins.15", 2.0),
        ("anomalies.backwards_timestamp", 1.0),
    ] {
        assert!((number(&stats, field) / expected - 1.0).abs() < 1e-12, "{field}");
    }
    assert_eq!(stats["histogram"], json!([[100, 2], [600, 1], [1500, 1], [8300, 1]]));
    assert_eq!(groups(&stats), json!([["Maps", 3, 8500], ["Café", 2, 2100]]));
}

#[test]
fn groups_survive_the_shaping_and_the_report_records_it() {
    let folder = Folder::new().with("phone.csv", PHONE);
    let line = "stats phone.csv --by direction --protocol tcp --loop 2 --users 3 --rate 1G";
    let stats = folder.json(line);
    assert_eq!(groups(&stats), json!([["b > a", 12, 12_600], ["a > b", 12, 1200]]));
    assert_eq!((number(&stats, "flows"), number(&stats, "shaping.users")), (6.0, 3.0));
    assert!((number(&stats, "mean_gbps") - 1.0).abs() < 1e-4);
    assert!(
        folder
            .run(line)
            .stdout
            .contains("protocol tcp, 2 loops, 3 users with seed 1, scaled to 1 Gbit/s")
    );
}

#[test]
fn capture_groups_by_flow() {
    let stats =
        Folder::new().with("c", capture(&[1, 2, 2])).json("stats - --by flow --size payload < c");
    let flow = |host| format!("UDP 10.0.0.{host}:7 > 10.0.0.99:53");
    assert_eq!(groups(&stats), json!([[flow(2), 2, 144], [flow(1), 1, 72]]));
}

#[test]
fn capture_without_packets_is_a_success() {
    let folder = Folder::new().with("c", capture(&[]));
    assert_eq!(folder.run("stats c --by flow --svg c.svg").status, 0);
    assert_eq!(folder.json("stats c")["requests"], 0);
}

#[test]
fn cut_capture_is_reported_as_far_as_it_goes_and_never_passes_as_whole() {
    let folder = Folder::new().with("cut.pcap", &capture(&[1, 2, 3])[..24 + 2 * 44 + 20]);
    let run = folder.run("stats cut.pcap --json");
    let stats: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.status, &stats["requests"], &stats["partial"]), (1, &json!(2), &json!(true)));
    assert!(run.stderr.contains("cut.pcap: at byte 112, after 2 whole packets"), "{}", run.stderr);

    let folder = folder.with("cut.json", run.stdout);
    for line in
        ["stats cut.json", "replay cut.json", "replay cut.pcap", "export cut.pcap -o out.csv"]
    {
        let run = folder.run(line);
        assert!(run.status == 1 && run.stderr.contains("cut short"), "{line}");
    }
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn bad_row_among_several_files_is_named_and_gives_no_report() {
    let folder = Folder::new().with("a.csv", PHONE).with("b.csv", PHONE.replace("1500", "-1"));
    let run = folder.run("stats a.csv b.csv");
    assert_eq!((run.status, &*run.stdout), (1, ""));
    assert!(run.stderr.contains("b.csv: line 3: "), "{}", run.stderr);
}

#[test]
fn names_from_a_trace_stay_text_in_the_table_and_the_plot() {
    let folder = Folder::new().with("phone.csv", PHONE.replace("Café", "<script>&\x1b[2J"));
    let table = folder.run("stats phone.csv --by app --svg plot.svg").stdout;
    assert!(table.contains(r"<script>&\u{1b}[2J"), "{table}");
    assert!(folder.read("plot.svg").contains(r"&lt;script&gt;&amp;\u{1b}[2J"));
}
