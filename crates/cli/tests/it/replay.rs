use std::{fs, path::Path};

use itertools::Itertools;

use crate::support::{Folder, SAMPLE, number};

#[test]
fn worked_cases_give_their_logs_exactly() {
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let table = fs::read_to_string(cases.join("CASES.tsv")).unwrap();
    assert_eq!(table.lines().count(), 11);
    for row in table.lines().skip(1) {
        let (input, flags, log, gbps, p50, p99, peak) = row.split('\t').collect_tuple().unwrap();
        let folder = Folder::new()
            .with_copy(input, cases.join(input))
            .with_copy("profile.toml", cases.join("profile.toml"));
        let report = folder.json(&format!("replay {input} {flags} --log log.csv"));
        let expected = fs::read_to_string(cases.join(log)).unwrap();
        itertools::assert_equal(folder.read("log.csv").lines().sorted(), expected.lines().sorted());
        for (field, expected, tolerance) in [
            ("throughput_gbps", gbps, 1e-6),
            ("latency_ns.p50", p50, 1e-3),
            ("latency_ns.p99", p99, 1e-3),
            ("reorder_peak_bytes", peak, 0.0),
        ] {
            let error = number(&report, field) / expected.parse::<f64>().unwrap() - 1.0;
            assert!(error.abs() <= tolerance, "{log}: {field}");
        }
    }
}

#[test]
fn one_request_gives_the_figures_of_the_papers_profile() {
    let folder = Folder::new().with("one.csv", "Time,Length,Flow ID\n5,1500,9\n");
    let report = folder.json("replay one.csv --log log.csv");
    assert_eq!(folder.read("log.csv").lines().nth(1), Some("0,9,1500,1,0,0,2415.15,2415.15"));
    assert_eq!((&report["backend"], &report["profile"]), (&"model".into(), &"paper".into()));
    let gbps = 12_000.0 / 2415.15;
    for (field, expected) in [
        ("throughput_gbps", gbps),
        ("resource_efficiency", gbps * 1e9 / (241_710.0 + 309_284.0)),
        ("power_efficiency", gbps / (3.4 + 1.1 + 1.25)),
    ] {
        assert!((number(&report, field) / expected - 1.0).abs() < 1e-12, "{field}");
    }
    let aes = folder.json("replay one.csv --cipher aes-gcm --cores S");
    assert_eq!(number(&aes, "latency_ns.max"), 7655.9);
}

#[test]
fn chosen_threshold_is_shown_and_reproduces_the_run() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let chosen = folder.json("replay iot.csv --policy size-split");
    let threshold = number(&chosen, "thresholds.0");
    assert_eq!(
        chosen,
        folder.json(&format!("replay iot.csv --policy size-split --threshold {threshold}"))
    );
    let table = folder.run("replay iot.csv --policy size-split").stdout;
    assert!(table.contains(&format!("threshold {threshold} B (chosen")), "{table}");
}

#[test]
fn standard_input_replays_like_the_file_even_in_two_passes() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let mut piped = folder.json("replay - --rate 5G --policy steal < iot.csv");
    piped["trace"] = "iot.csv".into();
    assert_eq!(piped, folder.json("replay iot.csv --rate 5G --policy steal"));
}

#[test]
fn meaningless_loads_come_with_a_rate_that_mends_them() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    for (options, finding) in [
        ("--rate 1M", "far below capacity"),
        ("--rate 20G", "only measures the backlog"),
        ("--rate 5G --policy size-split --threshold 9000", "only measures the backlog"),
    ] {
        let note = folder.run(&format!("replay iot.csv {options}")).stderr;
        assert!(note.contains(finding), "{note}");
        let rate = note.split_whitespace().last().unwrap();
        let others = options.split(' ').skip(2).join(" ");
        assert_eq!(folder.run(&format!("replay iot.csv --rate {rate} {others}")).stderr, "");
    }
}

#[test]
fn power_efficiency_is_absent_without_watts() {
    let profile = "cipher='x'\nmax_request_bytes=9\narea_unit='LUT'\n\
                   [[core]]\nname='only'\narea=5\nservice_ns=[[0,1],[9,2]]";
    let folder = Folder::new().with_copy("iot.csv", SAMPLE).with("p.toml", profile);
    let report = folder.json("replay iot.csv --profile p.toml --policy priority");
    assert_eq!(report["cores"], serde_json::json!(["only"]));
    assert_eq!(report.get("power_efficiency"), None);
}

#[test]
fn time_that_steps_back_is_clamped_and_counted() {
    let folder = Folder::new().with("t.csv", "Time,Length\n0,100\n0.002,100\n0.001,100\n");
    let report = folder.json("replay t.csv --log log.csv");
    assert_eq!(report["anomalies"].as_object().unwrap().values().collect_vec(), [1]);
    assert_eq!(folder.read("log.csv").matches(",2000000,2000000,").count(), 2);
}

#[test]
fn report_says_when_the_link_is_the_limit() {
    let profile = include_str!("../../../model/profiles/paper-rocca-s.toml").to_owned()
        + "[link]\ngbps = 8\ninbound_ns = 5000\ndepth = 16\n";
    let folder = Folder::new().with("card.toml", profile).with_copy("t.csv", SAMPLE);
    let replay = "replay t.csv --profile card.toml --rate 20G --cores";
    let report = folder.json(&format!("{replay} L,L,L,L"));
    assert_eq!((&report["bottleneck"], &report["depth"]), (&"link".into(), &16.into()));
    assert!((7.95..=8.0).contains(&number(&report, "throughput_gbps")));
    assert!(folder.run(&format!("{replay} L,L,L,L")).stdout.contains("more cores would not help"));
    assert_eq!(folder.json(&format!("{replay} L"))["bottleneck"], "cores");
    assert!(folder.run(&format!("{replay} L --depth 1")).stdout.contains("raise --depth"));
}
