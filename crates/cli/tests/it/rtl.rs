//! The commands on the simulated card.

use std::{fs, path::Path};

use itertools::Itertools;

use crate::support::{Folder, SAMPLE, number, real_traces};

const CIPHERS: [&str; 12] = [
    "rocca-s", "aes-gcm", "nea1", "nea2", "nea3", "nia1", "nia2", "nia3", "aes-cbc", "aes-ecb",
    "sm4-cbc", "sm4-ecb",
];

fn in_repository(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn with_mmtc() -> Folder {
    Folder::new().with_copy("mmtc.csv", in_repository("datasets/synthetic-mmtc.csv"))
}

#[test]
fn replay_protects_real_payloads_and_is_repeatable() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let line = "replay iot.csv --backend rtl --cores M,L --rate 20G --limit 1500 --log log.csv";
    let report = folder.json(line);
    let log = folder.read("log.csv");
    assert_eq!((number(&report, "requests"), number(&report, "failed")), (1500.0, 0.0));
    assert!(number(&report, "checked") > 100.0 && log.lines().count() == 1501);
    assert_eq!((&report["backend"], &report["profile"]), (&"rtl".into(), &"simulated".into()));
    assert_eq!(number(&report, "link.read_delay_ns"), 900.0);
    assert_eq!((folder.json(line), folder.read("log.csv")), (report, log));
}

#[test]
fn link_costs_can_be_set_and_idle_time_is_free() {
    let folder = Folder::new().with("rare.csv", "Time,Length\n0,64\n86400,64\n864000,64\n");
    let latency = |link: &str| {
        number(&folder.json(&format!("replay rare.csv --backend rtl {link}")), "latency_ns.p50")
    };
    let added = latency("--read-delay 1900ns --write-delay 400ns") - latency("");
    assert!((added - 2200.0).abs() < 20.0, "{added}");
}

#[test]
fn slow_link_is_not_taken_for_a_stuck_card() {
    let folder = Folder::new().with("one.csv", "Time,Length\n0,1500\n");
    let report = folder.json("replay one.csv --backend rtl --clock-mhz 1 --link-bits 1");
    assert!(number(&report, "latency_ns.max") > 12e6);
}

#[test]
fn saturated_card_carries_five_times_the_papers_rate_with_busy_cores() {
    let report = with_mmtc().json("replay mmtc.csv --backend rtl --cores M,L --rate 200G");
    assert!(number(&report, "throughput_gbps") > 5.0 * 5.94);
    assert!((0..2).all(|core| number(&report, &format!("per_core.{core}.utilisation")) > 0.9));
}

fn assert_model_predicts(folder: &Folder, trace: &str, options: &str) {
    for cores in ["M,L", "L,L,L,L"].map(|cores| format!("{cores} {options}")) {
        let both = |rate: &str, field| {
            ["--backend rtl", "--profile flexmesh"].map(|how| {
                number(
                    &folder.json(&format!("replay {trace} {how} --cores {cores} --rate {rate}")),
                    field,
                )
            })
        };
        let [simulated, modelled] = both("300G", "throughput_gbps");
        assert!((modelled / simulated - 1.0).abs() < 0.03, "{cores}: {modelled} for {simulated}");
        let [simulated, modelled] = both(&format!("{:.3}G", simulated / 2.0), "latency_ns.p50");
        assert!((modelled / simulated - 1.0).abs() < 0.1, "{cores}: {modelled} for {simulated}");
    }
}

#[test]
fn model_predicts_the_card_whether_cores_or_link_are_the_limit() {
    assert_model_predicts(&with_mmtc(), "mmtc.csv", "--limit 3000");
    assert_model_predicts(&with_mmtc(), "mmtc.csv", "--limit 3000 --schedule host");
}

#[test]
fn model_predicts_the_card_on_real_traffic() {
    let Some(traces) = real_traces() else { return };
    assert_model_predicts(
        &Folder::new().with_copy("mmtc.csv", traces.join("tractor/mmtc.csv")),
        "mmtc.csv",
        "--users 20 --limit 15000",
    );
}

#[test]
fn card_schedules_with_a_lower_p99_than_the_host_at_any_depth_and_as_much_throughput() {
    let folder = with_mmtc();
    let run = |options: &str| {
        folder.json(&format!("replay mmtc.csv --backend rtl --limit 3000 {options}"))
    };
    let saturated = run("--rate 200G");
    assert_eq!(saturated["schedule"], "card");
    let most = number(&saturated, "throughput_gbps");
    let p99 =
        |options| number(&run(&format!("--rate {:.2}G {options}", 0.8 * most)), "latency_ns.p99");
    let on_card = p99("--schedule card".into());
    for depth in [12, 16, 32] {
        assert!(on_card < p99(format!("--schedule host --depth {depth}")), "depth {depth}");
    }
    assert!(most >= number(&run("--rate 200G --schedule host"), "throughput_gbps"));
}

#[test]
fn adaptive_replay_swaps_the_cores_of_the_emulated_card() {
    let options = "--limit 2000 --rate 15G --cores S --adaptive --interval 100us --switch-time 50us --slots 2";
    let report = with_mmtc().json(&format!("replay mmtc.csv --backend rtl {options}"));
    assert_eq!((number(&report, "requests"), number(&report, "failed")), (2000.0, 0.0));
    assert!(number(&report, "adaptive.reconfigurations") >= 1.0);
    // S alone carries under 4 Gbit/s.
    assert!(number(&report, "throughput_gbps") > 10.0 && number(&report, "area") > 4352.0);
}

#[test]
fn built_in_profile_is_current() {
    let simulated = |text: &str| {
        text.lines()
            .filter(|line| !line.starts_with("host_ns") && !line.starts_with("# Measured"))
            .join("\n")
    };
    for cipher in CIPHERS {
        let (folder, file) =
            (Folder::new(), format!("crates/model/profiles/flexmesh-{cipher}.toml"));
        folder.json(&format!("profile --backend rtl --cipher {cipher} -o new.toml"));
        assert_eq!(
            simulated(&fs::read_to_string(in_repository(&file)).unwrap()),
            simulated(&folder.read("new.toml")),
            "run `flexmesh profile --backend rtl --cipher {cipher} -o {file}`"
        );
    }
}

#[test]
fn every_core_passes_the_known_answers_and_a_wrong_one_fails() {
    for cipher in CIPHERS.into_iter().chain(["aes-128-gcm"]) {
        let report = Folder::new().json(&format!("verify --backend rtl --cipher {cipher}"));
        let sizes = if cipher.starts_with('n') { &["S", "L"][..] } else { &["S", "M", "L"] };
        assert!(number(&report, "passed") >= 2.0 && report["cores"] == serde_json::json!(sizes));
    }
    let vectors = fs::read_to_string(in_repository("crates/cipher/vectors/rocca-s.json")).unwrap();
    let mut wrong: serde_json::Value = serde_json::from_str(&vectors).unwrap();
    wrong["vectors"][2]["tag"] = "00".repeat(32).into();
    let run = Folder::new()
        .with("wrong.json", wrong.to_string())
        .run("verify --backend rtl --cores L wrong.json");
    assert!(run.status == 1 && run.stdout.contains("ciphertext and tag on L"), "{}", run.stdout);
}

#[test]
fn what_the_card_cannot_do_is_refused_with_the_cause() {
    let folder = with_mmtc().with("huge.csv", "Time,Length\n0,262145\n");
    for (line, status, cause) in [
        ("huge.csv --backend rtl", 1, "over the card's limit"),
        ("mmtc.csv --backend rtl --cipher aegis-256", 2, "no hardware core for aegis-256"),
        (
            "mmtc.csv --backend rtl --cipher nea1 --cores M",
            2,
            "no snow-3g M core; the sizes are [S, L]",
        ),
        ("mmtc.csv --backend rtl --cores L,M", 2, "smallest kind first"),
        ("mmtc.csv --backend rtl --cores cpu,L", 2, "cannot be a core on rtl"),
        ("mmtc.csv --backend rtl --link-bits 0", 2, "1 to 256 bits a cycle"),
        ("mmtc.csv --link-bits 64", 2, "need --backend rtl"),
        ("mmtc.csv --backend rtl --device card.sock", 2, "needs --backend vfio"),
        ("mmtc.csv --schedule card", 2, "has no scheduler on a card"),
        ("mmtc.csv --backend rtl --schedule card --depth 4", 2, "does not use --depth"),
        ("mmtc.csv --backend vfio", 2, "give it with --device"),
    ] {
        let run = folder.run(&format!("replay {line}"));
        assert!(run.status == status && run.stderr.contains(cause), "{line}: {}", run.stderr);
    }
}

#[test]
fn cores_of_5g_pass_the_3gpp_test_sets_and_replay_with_checked_results() {
    let Some(traces) = real_traces() else { return };
    let folder = with_mmtc().with_copy("sets.json", traces.join("../ciphers/vectors/nea-nia.json"));
    for cipher in &CIPHERS[2..8] {
        let verified = folder.json(&format!("verify --backend rtl --cipher {cipher} sets.json"));
        let replayed =
            folder.json(&format!("replay mmtc.csv --backend rtl --cipher {cipher} --limit 100"));
        assert!(number(&verified, "passed") >= 3.0 && number(&replayed, "checked") == 100.0);
    }
}
