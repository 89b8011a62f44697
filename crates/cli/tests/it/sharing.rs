//! `--tenants`, and a mix in `--cipher`.

use std::collections::BTreeMap;

use crate::support::{Folder, SAMPLE, number};

fn sample() -> Folder {
    Folder::new().with_copy("iot.csv", SAMPLE)
}

const BACKENDS: &[&str] =
    if cfg!(feature = "rtl") { &["model", "cpu", "rtl"] } else { &["model", "cpu"] };

#[test]
fn figures_of_each_tenant_and_cipher_are_those_of_its_rows_in_the_log() {
    for backend in BACKENDS {
        let folder = sample();
        let options = "--tenants 5 --cipher rocca-s=2,aes-gcm --limit 1500 --log log.csv";
        let report = folder.json(&format!("replay iot.csv --backend {backend} {options}"));
        let mut rows = BTreeMap::<_, Vec<f64>>::new();
        for row in folder.read("log.csv").lines().skip(1) {
            let cells: Vec<f64> = row.split(',').map(|cell| cell.parse().unwrap()).collect();
            let flow = cells[1] as u64;
            for group in [format!("tenants.{}", flow % 5), format!("ciphers.{}", flow % 3 / 2)] {
                rows.entry(group).or_default().push(cells[6] - cells[4]);
            }
        }
        assert_eq!(rows.len(), 7);
        for (group, latencies) in rows {
            let of = |field| number(&report, &format!("{group}.{field}"));
            assert_eq!(of("requests"), latencies.len() as f64, "{backend}");
            assert!(
                (of("latency_ns.max") - latencies.into_iter().fold(0.0, f64::max)).abs() < 0.01
            );
        }
        let shares: f64 = (0..5).map(|it| number(&report, &format!("tenants.{it}.share"))).sum();
        assert!((shares - 1.0).abs() < 1e-9);
        assert_eq!(report["key_loads"].as_u64(), (*backend == "rtl").then_some(10));
        assert!(report["key_switches"].as_u64().is_none_or(|count| (10..=1500).contains(&count)));
    }
}

#[test]
fn heavier_tenant_waits_less_under_overload() {
    for backend in BACKENDS.iter().filter(|&&backend| backend != "cpu") {
        let options = "--tenants 2 --weights 1,50 --rate 200G --limit 1500";
        let report = sample().json(&format!("replay iot.csv --backend {backend} {options}"));
        let [light, heavy] =
            [0, 1].map(|it| number(&report, &format!("tenants.{it}.latency_ns.mean")));
        assert!(light > 2.0 * heavy, "{backend}: {light} and {heavy} ns");
    }
}

#[test]
fn command_of_a_plan_for_a_mix_reproduces_it() {
    let folder = sample();
    let plan = folder.json("plan iot.csv --cipher nea2=2,nia2,nea3 --rate 20G --p99 15us");
    let command = plan["command"].as_str().unwrap().replace('\'', "");
    let replay = folder.json(command.strip_prefix("flexmesh ").unwrap());
    assert_eq!(replay["ciphers"], plan["best"]["ciphers"]);
    for cipher in 0..3 {
        assert!(number(&replay, &format!("ciphers.{cipher}.in_order_latency_ns.p99")) <= 15e3);
    }
}

#[test]
fn what_cannot_be_shared_is_refused_with_its_cause() {
    let folder = sample().with("one.csv", "Time,Length\n0,100\n1,100\n");
    for (line, status, cause) in [
        ("replay iot.csv --tenants 0", 2, "1..=4096"),
        ("replay iot.csv --tenants 1 --weights 1,2", 2, "more --weights"),
        ("replay iot.csv --cipher nea1=0,nea2", 2, "the weight `0`"),
        ("replay iot.csv --cipher nea1,NEA1", 2, "once"),
        ("replay iot.csv --cipher nea1,nea2 --cores nea1:S", 2, "no core is listed for nea2"),
        ("replay iot.csv --cipher nea1,nea2 --cores nea3:S", 2, "unknown core `nea3:S`"),
        ("replay iot.csv --backend cpu --cores nea1:cpu", 2, "every core serves every cipher"),
        ("compare iot.csv --cipher nea1,nea2", 2, "one cipher"),
        ("plan iot.csv --cipher nea1,nea2 --max-cores 1", 2, "more ciphers"),
        ("plan iot.csv --cipher nea1,nea2 --p99 1us", 1, "goal for nea1: the p99 would be"),
        ("plan iot.csv --cipher nea1,nea2 --max-area 5000", 1, "nea1:S,nea2:"),
        ("plan one.csv --cipher nea1,nea2", 1, "none of the trace's flows falls to nea2"),
    ] {
        let run = folder.run(line);
        assert!(run.status == status && run.stderr.contains(cause), "{line}: {}", run.stderr);
    }
}
