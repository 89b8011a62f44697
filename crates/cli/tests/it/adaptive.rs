use itertools::Itertools;

use crate::support::{Folder, SAMPLE, number};

/// The tenfold load of docs/orchestrator.md, with all its times a hundredth as long.
#[test]
fn adapting_to_a_tenfold_load_saves_a_quarter_of_the_best_static_sets_energy() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE.replace("iot", "mmtc"));
    let rates = [1.2, 1.6, 2.2, 3.0, 4.0, 5.3, 7.0, 9.0, 12.0];
    let day = rates.iter().chain(rates.iter().rev()).map(|rate| format!("--phase 20ms,{rate}G"));
    let load = format!("t.csv {}", day.format(" "));
    let adaptive =
        folder.json(&format!("replay {load} --adaptive --interval 10ms --switch-time 1ms"));
    let p99 = number(&adaptive, "in_order_latency_ns.p99");
    let fixed = &folder.json(&format!("plan {load} --p99 {p99}ns"))["best"];
    assert_eq!(adaptive["requests"], fixed["requests"]);
    assert!(p99 < 50_000.0, "{p99}");
    assert!(number(&adaptive, "core_joules") <= 0.75 * number(fixed, "core_joules"));
}

#[test]
fn area_and_power_are_averaged_over_the_stages() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let line = "replay t.csv --phase 100ms,1G --cores L,L --adaptive --interval 10ms";
    // After three intervals it loads an S core for 20 ms, and then drops both L cores.
    let swapped = folder.json(&format!("{line} --switch-time 20ms"));
    let parked = folder.json(&format!("{line} --fixed-cores"));
    for (report, field, expected) in [
        (&swapped, "adaptive.reconfigurations", 1.0),
        (&swapped, "area", 0.5 * 2.0 * 309_284.0 + 0.7 * 203_760.0),
        (&swapped, "watts", 3.4 + 0.5 * 2.5 + 0.7 * 0.9195),
        (&parked, "area", 2.0 * 309_284.0),
        (&parked, "core_joules", 0.03 * 2.5 + 0.07 * 1.25),
    ] {
        assert!(
            (number(report, field) / expected - 1.0).abs() < 1e-3,
            "{field}: {}",
            report[field]
        );
    }
}
