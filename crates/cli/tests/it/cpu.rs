//! The commands that run real ciphers.

use flexmesh::Cipher;
use itertools::Itertools;
use serde_json::json;
use strum::VariantNames;

use crate::support::{Folder, SAMPLE, number, real_traces};

#[test]
fn replay_serves_each_request_once_after_its_time_and_checks_a_sample() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let report = folder.json("replay iot.csv --backend cpu --cores cpu,cpu-bulk --policy size-split --rate 1G --log log.csv");
    assert_eq!(
        (&report["backend"], &report["requests"], &report["failed"]),
        (&json!("cpu"), &json!(5000), &json!(0))
    );
    assert!(number(&report, "checked") >= 128.0 && number(&report, "throughput_gbps") <= 1.0);

    let log = folder.read("log.csv");
    let rows = log
        .lines()
        .skip(1)
        .map(|row| row.split(',').map(|cell| cell.parse::<f64>().unwrap()).collect_vec());
    let rows = rows.collect_vec();
    assert!(rows.iter().map(|row| row[0] as u64).sorted().eq(0..5000));
    for row in rows {
        assert_eq!(row[3] == 1.0, row[2] > number(&report, "thresholds.0"));
        assert!(row[4..].is_sorted(), "{row:?}");
    }
}

#[test]
fn by_default_the_sender_is_a_core_too() {
    let report = Folder::new().with_copy("iot.csv", SAMPLE).json("replay iot.csv --backend cpu");
    assert_eq!((&report["sender_is_core"], &report["failed"]), (&json!(true), &json!(0)));
    let served = report["per_core"].as_array().unwrap().iter().map(|core| number(core, "requests"));
    assert_eq!(served.sum::<f64>(), 5000.0);
}

#[test]
fn replay_and_profile_round_payloads_up_to_whole_blocks() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    for cipher in ["aes-cbc", "aes-ecb", "sm4-cbc", "sm4-ecb"] {
        let report =
            folder.json(&format!("replay iot.csv --backend cpu --rate 1G --cipher {cipher}"));
        assert!(report["failed"] == 0 && number(&report, "checked") >= 128.0, "{report}");
    }
    folder.json("profile --backend cpu --cipher aes-cbc -o cbc.toml");
    assert_eq!(folder.json("replay iot.csv --profile cbc.toml --cores cpu")["requests"], 5000);
}

#[test]
fn impossible_pace_is_reported() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let run =
        folder.run("replay iot.csv --backend cpu --cipher ascon-aead128 --users 10 --rate 900T");
    assert!(
        run.stdout.contains("could not keep the pace") && run.stderr.contains("try --rate"),
        "{}",
        run.stdout
    );
}

#[test]
fn every_cipher_passes_its_built_in_answers() {
    for cipher in Cipher::VARIANTS {
        let report = Folder::new().json(&format!("verify --backend cpu --cipher {cipher}"));
        assert!(number(&report, "passed") > 0.0 && report["failed"] == 0, "{report}");
    }
}

#[test]
fn rocca_s_passes_the_full_vector_files() {
    let Some(traces) = real_traces() else { return };
    let vectors = traces.with_file_name("ciphers").join("vectors/rocca-s-extra.json");
    let report = Folder::new().with_copy("v.json", vectors).json("verify --cores cpu,cpu v.json");
    assert!(number(&report, "passed") > 7.0 && report["failed"] == 0, "{report}");
}

#[test]
fn file_of_several_algorithms_gives_each_its_own_vectors() {
    let Some(traces) = real_traces() else { return };
    let vectors = traces.with_file_name("ciphers").join("vectors");
    let folder = Folder::new()
        .with_copy("5g.json", vectors.join("nea-nia.json"))
        .with_copy("v.json", vectors.join("snow-v.json"));
    for (cipher, count) in
        [("nea1", 5), ("nea2", 6), ("nea3", 5), ("nia1", 7), ("nia2", 8), ("nia3", 5)]
    {
        assert_eq!(folder.json(&format!("verify --cipher {cipher} 5g.json"))["passed"], count);
    }
    assert_eq!(folder.json("verify --cipher snow-v-gcm v.json")["passed"], 6);
    assert_eq!(folder.run("verify --cipher nea0 5g.json").status, 1);
}

#[test]
fn nea_and_nia_replay_and_profile() {
    let folder = Folder::new().with("some.csv", "Time,Length\n0,1500\n0,64\n0,7\n");
    for cipher in ["nea1", "nia2"] {
        for command in ["replay some.csv", "profile -o cpu.toml"] {
            let run = folder.run(&format!("{command} --backend cpu --cipher {cipher}"));
            assert_eq!(run.status, 0, "{}", run.stderr);
        }
    }
}

#[test]
fn wrong_or_missing_answers_fail() {
    let vector = |key_len: usize| {
        json!({"name": key_len.to_string(), "key": "00".repeat(key_len), "nonce": "00".repeat(16),
               "ad": "", "plaintext": "00", "ciphertext": "00", "tag": "00".repeat(32)})
    };
    let folder = Folder::new()
        .with("wrong.json", json!({"vectors": [vector(32), vector(3)]}).to_string())
        .with("none.json", r#"{"vectors": []}"#);
    let run = folder.run("verify wrong.json");
    for expected in
        ["32: sealing does not give", "3: rocca-s takes a key of 32 bytes", "0 passed, 2 failed"]
    {
        assert!(run.status == 1 && run.stdout.contains(expected), "{}", run.stdout);
    }
    assert_eq!(folder.run("verify none.json").status, 1);
}

#[test]
fn measured_profile_drives_the_model() {
    let folder = Folder::new().with("one.csv", "Time,Length\n0,1500\n");
    let measured = folder.json("profile --backend cpu --cipher aes-gcm -o cpu.toml");
    let modelled =
        folder.json("replay one.csv --profile cpu.toml --cipher aes-gcm --cores cpu,cpu");
    assert_eq!(measured["service_ns"][6][0], 1500);
    assert!(
        (number(&measured, "service_ns.6.1") - number(&modelled, "latency_ns.max")).abs() < 0.06
    );
}
