use std::{env, path::Path, process::Command};

use serde_json::Value;

use crate::support::{Folder, SAMPLE, number};

const CARD: &str = include_str!("../../../model/profiles/paper-rocca-s.toml");
/// 50 ns, and 0.1 ns for each byte.
const CPU: &str = "cipher = 'rocca-s'\nmax_request_bytes = 10000\narea_unit = 'thread'\n\
                   [[core]]\nname = 'cpu'\narea = 1\nservice_ns = [[0, 50], [10000, 1050]]";

#[test]
fn printed_command_reproduces_the_choice_in_a_shell_whatever_the_names() {
    let (trace, profile) = ("-it's {a,b} $(touch x);.csv", "my card!.toml");
    let folder = Folder::new().with_copy(trace, SAMPLE).with(profile, CARD);
    let binary = Path::new(env!("CARGO_BIN_EXE_flexmesh"));
    let json = |command: &mut Command| {
        let output = command.current_dir(folder.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice::<Value>(&output.stdout).unwrap()
    };
    let options =
        "plan --json --p99 25us --users 3 --seed 7 --phase 2ms,5G --phase 3ms,11G --depth 2";
    let mut plan = json(Command::new(binary).args(options.split(' ')).args([
        "--profile",
        profile,
        "--",
        trace,
    ]));
    assert!(number(&plan, "best.in_order_latency_ns.p99") <= 25_000.0);
    assert!(plan["pareto"].as_array().unwrap().contains(&plan["best"]));

    let path = format!("{}:{}", binary.parent().unwrap().display(), env::var("PATH").unwrap());
    let line = format!("{} --json", plan["command"].as_str().unwrap());
    plan["best"]["trace"] = format!("./{trace}").into();
    assert_eq!(json(Command::new("sh").args(["-c", &line]).env("PATH", path)), plan["best"]);
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn goal_out_of_reach_fails_with_the_closest_design_and_the_reason() {
    let folder = Folder::new()
        .with_copy("t.csv", SAMPLE)
        .with("slow.toml", format!("{CARD}[link]\ngbps = 2\ndepth = 4"));
    for (options, expected) in [
        ("--p99 1us", "even if no request waited"),
        ("--max-watts 4", "not even one core is within the limits; S,S would do"),
        ("--rate 20G --max-area 700000", "the cores within the limits cannot carry 20 Gbit/s"),
        ("--rate 200G", "16 cores cannot carry 200 Gbit/s"),
        ("--p99 4us --max-cores 2", "queue for too long in the bursts, on 2 cores"),
        ("--profile slow.toml", "the link cannot carry 3.9 Gbit/s, whatever the cores"),
    ] {
        let run = folder.run(&format!("plan t.csv {options}"));
        assert!(run.status == 1 && run.stderr.contains(expected), "{options}: {}", run.stderr);
        assert!(run.stdout.contains("Closest"), "{}", run.stdout);
    }
}

#[test]
fn limit_that_equals_the_sum_admits_the_cores() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let plan = folder.json("plan t.csv --rate 6.5G --max-watts 5.75 --max-area 550994");
    assert_eq!(plan["best"]["cores"].to_string(), r#"["M","L"]"#);
}

#[test]
fn papers_choice_is_replayed_and_found_wanting() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let plan = folder.json("plan t.csv --rate 20G --method paper");
    assert!(number(&plan, "paper.busiest_bin") <= 1.0 && number(&plan, "paper.all_bins") > 1.0);
    assert_eq!(plan["carries_load"], false);
    assert!(number(&plan, "best.throughput_gbps") < 19.0);
    assert_eq!(folder.run("plan t.csv --rate 20G --method paper --p99 50us").status, 1);
}

#[test]
fn card_is_weighed_against_the_cpu_with_a_stated_host_cost() {
    let link = "[link]\ngbps = 100\ndepth = 4\nhost_ns = [[0, 70], [1000, 120]]";
    let folder = (Folder::new().with_copy("t.csv", SAMPLE))
        .with("cpu.toml", CPU)
        .with("card.toml", format!("{CARD}{link}"));
    let line = |options| format!("plan t.csv --rate 20G --cpu-profile cpu.toml {options}");
    let assumed = folder.json(&line(""));
    let busy = 20e9 / 8.0 / 1010.74 * (50.0 + 101.074) * 1e-9;
    assert!((number(&assumed, "cpu.software_load") / busy - 1.0).abs() < 1e-3);
    assert_eq!(
        (&assumed["cpu"]["cores"], &assumed["cpu"]["break_even_bytes"]),
        (&1.into(), &501.into())
    );
    assert!(folder.run(&line("")).stdout.contains("100 ns a request: ASSUMED"));
    assert_eq!(folder.json(&line("--profile card.toml"))["cpu"]["break_even_bytes"], 401);
    assert!(folder.run(&line("--host-cost 2us")).stdout.contains("DOES NOT PAY"));
    assert_eq!(folder.run(&line("--cipher aes-gcm")).status, 2);
}

#[test]
fn trace_of_one_request_or_none_gets_an_answer_or_an_error() {
    let folder =
        Folder::new().with("one.csv", "Time,Length\n0,0\n").with("none.csv", "Time,Length\n");
    for command in ["plan", "compare", "replay --adaptive"] {
        let run = folder.run(&format!("{command} one.csv --html one.html"));
        assert_eq!(run.status, 0, "{command}: {}", run.stderr);
        assert!(!folder.read("one.html").contains("NaN"), "{command}");
        assert!(folder.run(&format!("{command} none.csv")).stderr.contains("no requests"));
    }
}

#[test]
fn burst_at_one_instant_needs_only_the_cores_that_meet_the_target() {
    let folder = Folder::new().with("t.csv", format!("Time,Length\n{}", "0,1000\n".repeat(20)));
    // An L core takes 2.2206 us over each, so two need 22.206 us.
    let plan = folder.json("plan t.csv --p99 22.3us");
    assert_eq!(plan["best"]["cores"].to_string(), r#"["L","L"]"#);
}
