use itertools::Itertools;
use serde_json::Value;

use crate::support::{Folder, SAMPLE, number};

fn runs(folder: &Folder, options: &str) -> Vec<Value> {
    folder.json(&format!("compare {options}"))["runs"].as_array().unwrap().clone()
}

/// Replays what `run` says that it is, and checks every field.
fn assert_is_a_replay(folder: &Folder, run: &Value) {
    let list = |name: &str| {
        let items = run[name].as_array().into_iter().flatten();
        items.map(|item| item.to_string().replace('"', "")).join(",")
    };
    let mut line = format!("replay t.csv --cores {} --policy ", list("cores"));
    line += &format!("{} --rate {}", run["policy"].as_str().unwrap(), run["shaping"]["rate"]);
    if !list("thresholds").is_empty() {
        line += &format!(" --threshold {}", list("thresholds"));
    }
    if let Some(age) = run.get("age_ns") {
        line += &format!(" --age {age}ns");
    }
    for (name, value) in folder.json(&line).as_object().unwrap() {
        assert_eq!(&run[name], value, "{name} of {line}");
    }
}

#[test]
fn every_pair_and_policy_is_ranked_against_round_robin_on_the_small_pair() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let runs = runs(&folder, "t.csv --rate 5G");
    assert_eq!(runs.len(), 3 * 3 + 3 * 6);
    assert!(runs.is_sorted_by_key(|run| number(run, "in_order_latency_ns.p99")));
    let base = runs.iter().filter(|run| run["is_baseline"] == true).exactly_one().unwrap();
    assert_eq!(format!("{} {}", base["cores"], base["policy"]), r#"["S","S"] "round-robin""#);
    for run in &runs {
        assert_is_a_replay(&folder, run);
        let ratio = number(run, "power_efficiency") / number(base, "power_efficiency");
        assert_eq!(number(run, "over_baseline.power_efficiency"), ratio);
    }
}

#[test]
fn swept_runs_are_the_replays_with_those_settings() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    for (sweep, field, values, count) in [
        ("--sweep-rate 6G,1.5G", "shaping.rate", [1.5e9, 6e9], 2 * 3),
        ("--rate 5G --sweep-threshold 200,1400", "thresholds.0", [200.0, 1400.0], 1 + 2 * 2),
        ("--rate 5G --sweep-age 0,20us", "age_ns", [0.0, 20_000.0], 1 + 2),
    ] {
        let runs = runs(&folder, &format!("t.csv --cores S,L --policy steal,priority {sweep}"));
        assert_eq!(runs.len(), count);
        runs.iter().for_each(|run| assert_is_a_replay(&folder, run));
        let swept = runs.iter().filter(|run| run["policy"] == "priority");
        assert!(swept.map(|run| number(run, field)).sorted_by(f64::total_cmp).eq(values));
    }
}

#[test]
fn ranking_follows_the_chosen_measure_from_one_reading_of_a_pipe() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let runs = runs(&folder, "- --rate 20G --rank-by resource < t.csv");
    assert!(runs.is_sorted_by_key(|run| -number(run, "resource_efficiency")));
}

#[test]
fn report_says_whether_the_trace_was_sampled() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    for command in ["compare", "plan"] {
        assert!(folder.run(&format!("{command} t.csv")).stdout.contains("all replayed"));
        let line = format!("{command} t.csv --sample 2000");
        assert!(folder.run(&line).stdout.contains("in evenly spaced stretches"));
        let report = folder.json(&line);
        assert_eq!((&report["sampled"], &report["trace_requests"]), (&true.into(), &5000.into()));
        assert!((1000.0..=2000.0).contains(&number(&report, "replayed_requests")));
    }
}

#[test]
fn options_that_make_no_sense_are_wrong_usage() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE).with_copy("u.csv", SAMPLE);
    for (line, expected) in [
        ("compare t.csv --cores X", "unknown core `X`"),
        ("compare t.csv --cores L,L --sweep-threshold 100", "nothing to compare"),
        ("compare t.csv --rate 1G --sweep-rate 2G", "cannot be used with"),
        ("compare t.csv --html t.csv", "is also an input"),
        ("plan t.csv --phase 1ms,1G,u.csv --html u.csv", "is also an input"),
        ("plan t.csv --max-area 0", "a number above 0"),
        ("plan t.csv --max-cores 1000", "allow fewer cores"),
        ("plan t.csv --latency-tolerance 0.2", "only --method paper"),
        ("replay t.csv --interval 1s", "--adaptive"),
        ("replay t.csv --adaptive --interval 0", "at least 10 us"),
        ("replay t.csv --adaptive --slots 1", "2 cores do not fit in 1 slots"),
        ("replay t.csv --adaptive --slots 99999999999", "allow fewer cores"),
        ("replay t.csv --adaptive --utilisation 70", "at most 1"),
        ("replay t.csv --phase 1s", "a time and a rate"),
    ] {
        let run = folder.run(line);
        assert!(run.status == 2 && run.stderr.contains(expected), "{line}: {}", run.stderr);
    }
    assert_eq!(folder.file_count(), 2);
}
