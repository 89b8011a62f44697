//! Replays of the real TRACTOR traces, against figures from a separate model of the rules.

use std::{fs, ops::RangeInclusive};

use serde_json::Value;

use crate::support::{Folder, number, real_traces};

const PRIORITY: &str = "--policy priority --threshold 1024";

/// The separate model's range, widened by what other seeds may add.
fn assert_near(found: f64, range: RangeInclusive<f64>, slack: f64) {
    let widened = range.start() * (1.0 - slack)..=range.end() * (1.0 + slack);
    assert!(widened.contains(&found), "{found} is outside {widened:?}");
}

#[test]
fn papers_headline_case_reproduces() {
    let Some(traces) = real_traces() else { return };
    let folder = Folder::new().with_copy("mmtc.csv", traces.join("tractor/mmtc.csv"));
    let replay =
        |options| folder.json(&format!("replay mmtc.csv --users 20 --rate 12.07G {options}"));
    let base = replay("--cores S,S --policy round-robin");
    assert_near(number(&base, "throughput_gbps"), 3.68..=3.71, 0.03);
    assert_near(number(&base, "latency_ns.p50") / 1e6, 246.0..=250.0, 0.15);

    let check = |report: &Value, median, in_order_ms, peak_mb: f64| {
        let ratio = |field| number(report, field) / number(&base, field);
        assert_near(number(report, "throughput_gbps"), 5.94..=5.97, 0.03);
        assert_near(ratio("resource_efficiency"), 1.18..=1.20, 0.03);
        assert_near(ratio("power_efficiency"), 1.46..=1.48, 0.03);
        assert_near(ratio("latency_ns.p50"), median, 0.15);
        assert_near(number(report, "in_order_latency_ns.p50") / 1e6, in_order_ms, 0.15);
        assert_near(number(report, "reorder_peak_bytes") / 1e6, peak_mb..=peak_mb, 0.15);
    };
    let (priority, matched) = (replay(PRIORITY), replay(""));
    check(&replay("--policy steal --threshold 1024"), 0.62..=0.64, 183.0..=188.0, 157.0);
    check(&priority, 0.62..=0.64, 183.0..=188.0, 157.0);
    check(&matched, 0.45..=0.46, 111.0..=115.0, 0.14);
    assert!(
        number(&priority, "reorder_peak_bytes") >= 500.0 * number(&matched, "reorder_peak_bytes")
    );
}

#[test]
fn match_holds_its_own_against_priority_on_every_tractor_file() {
    let Some(traces) = real_traces() else { return };
    let files = fs::read_dir(traces.join("tractor")).unwrap().map(|entry| entry.unwrap().path());
    let (mut throughputs, mut medians) = (Vec::new(), Vec::new());
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "csv")) {
        let folder = Folder::new().with_copy("t.csv", &file);
        let replay =
            |options| folder.json(&format!("replay t.csv --users 40 --rate 30G {options}"));
        let (matched, priority) = (replay(""), replay(PRIORITY));
        let ratio = |field| number(&matched, field) / number(&priority, field);
        assert!(number(&matched, "reorder_peak_bytes") < 400e3, "{file:?}");
        assert!(ratio("throughput_gbps") >= 0.96, "{file:?}");
        throughputs.push(ratio("throughput_gbps"));
        medians.push(ratio("in_order_latency_ns.p50"));
    }
    let geometric_mean =
        |ratios: &[f64]| ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    assert_eq!(medians.len(), 17);
    assert!(geometric_mean(&throughputs) >= 1.0, "{throughputs:?}");
    assert!(geometric_mean(&medians) <= 0.95, "{medians:?}");
}
