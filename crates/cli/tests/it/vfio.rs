//! `flexmesh emulate`, and the commands that drive its card over the socket.

#![cfg(all(feature = "rtl", target_os = "linux"))]

use std::{
    fs,
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use crate::support::{Folder, SAMPLE, number};

const CARD: &str = "--backend vfio --device card.sock";

/// A `flexmesh` in the background, which does not outlive its test.
struct Background(Child);

impl Background {
    fn start(folder: &Folder, line: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flexmesh"));
        command.args(line.split_whitespace()).current_dir(folder.path(""));
        Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn server(folder: &Folder, options: &str) -> Self {
        let mut server = Self::start(folder, &format!("emulate --socket card.sock {options}"));
        let mut line = String::new();
        BufReader::new(server.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("serving"), "{line}");
        server
    }

    /// A replay that has half a million requests, once it has kept `server` busy for a while.
    fn load(folder: &Folder, server: &Self) -> Self {
        let busy = server.ticks() + 30;
        let line = format!("replay iot.csv {CARD} --users 100 --rate 100G");
        let mut replay = Self::start(folder, &line);
        while server.ticks() < busy {
            assert_eq!(replay.0.try_wait().unwrap(), None);
            thread::sleep(Duration::from_millis(10));
        }
        replay
    }

    /// The CPU time so far, in hundredths of a second.
    fn ticks(&self) -> u64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0.id())).unwrap();
        stat.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    fn signal(&self, name: &str) {
        let line = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    /// The exit status, and what it wrote to standard error.
    fn ending_within(&mut self, limit: Duration) -> (Option<i32>, String) {
        let start = Instant::now();
        while self.0.try_wait().unwrap().is_none() {
            assert!(start.elapsed() < limit, "it still runs");
            thread::sleep(Duration::from_millis(10));
        }
        (self.0.wait().unwrap().code(), io::read_to_string(self.0.stderr.take().unwrap()).unwrap())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn folder() -> Folder {
    Folder::new().with_copy("iot.csv", SAMPLE)
}

fn assert_replays_correctly(folder: &Folder) {
    let report = folder.json(&format!("replay iot.csv {CARD} --limit 1000"));
    assert_eq!(report["backend"], "vfio");
    assert_eq!((number(&report, "requests"), number(&report, "failed")), (1000.0, 0.0));
    assert!(number(&report, "checked") > 0.0);
}

#[test]
fn served_card_gives_the_known_answers_of_each_cipher() {
    for cipher in ["rocca-s", "aes-gcm"] {
        let folder = folder();
        let _server = Background::server(&folder, &format!("--cipher {cipher}"));
        let report = folder.json(&format!("verify {CARD} --cipher {cipher}"));
        assert!(number(&report, "passed") > 0.0 && number(&report, "failed") == 0.0);
    }
}

#[test]
fn client_after_a_killed_one_finds_a_clean_card() {
    let folder = folder();
    let server = Background::server(&folder, "");
    drop(Background::load(&folder, &server));
    assert_replays_correctly(&folder);
}

#[test]
fn server_that_dies_or_freezes_under_load_fails_the_replay_within_five_seconds() {
    for signal in ["KILL", "STOP"] {
        let folder = folder();
        let server = Background::server(&folder, "");
        let mut replay = Background::load(&folder, &server);
        server.signal(signal);
        let (status, stderr) = replay.ending_within(Duration::from_secs(5));
        assert_eq!(status, Some(1), "{stderr}");
        assert!(signal == "STOP" || stderr.contains("server has closed the socket"), "{stderr}");
    }
}

#[test]
fn server_keeps_its_socket_from_a_second_and_removes_it_when_told_to_stop() {
    let folder = folder();
    drop(Background::server(&folder, ""));
    assert!(folder.path("card.sock").exists());
    let mut server = Background::server(&folder, "");
    let second = folder.run("emulate --socket card.sock");
    assert!(second.status == 1 && second.stderr.contains("card.sock: another server"));
    assert_replays_correctly(&folder);
    server.signal("TERM");
    assert_eq!(server.ending_within(Duration::from_secs(60)).0, Some(0));
    assert!(!folder.path("card.sock").exists());
}

#[test]
fn server_sleeps_while_its_client_has_no_work() {
    let folder = folder();
    let server = Background::server(&folder, "");
    let mut bus = flexmesh_device::open(folder.path("card.sock").to_str().unwrap()).unwrap();
    bus.reset().unwrap();
    let before = server.ticks();
    thread::sleep(Duration::from_millis(500));
    assert!(server.ticks() - before < 5);
}

#[test]
fn card_that_cannot_be_built_is_wrong_usage() {
    for options in ["--cores XL", "--cipher snow-v", &format!("--cores L{}", ",L".repeat(16))] {
        let folder = Folder::new();
        let run = folder.run(&format!("emulate --socket card.sock {options}"));
        assert_eq!((run.status, folder.file_count()), (2, 0), "{}", run.stderr);
    }
}

#[test]
fn one_card_serves_two_ciphers_and_the_cpu_a_third() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let _server = Background::server(&folder, "--cores rocca-s:L,nea3:S,nea3:L");
    let report =
        folder.json(&format!("replay iot.csv {CARD} --limit 600 --cipher rocca-s,nea3,nea2"));
    assert_eq!(report["cores"], serde_json::json!(["rocca-s:L", "nea3:S", "nea3:L", "nea2:cpu"]));
    let served = |cores: &[usize]| -> f64 {
        cores.iter().map(|core| number(&report, &format!("per_core.{core}.requests"))).sum()
    };
    let asked = [0, 1, 2].map(|cipher| number(&report, &format!("ciphers.{cipher}.requests")));
    assert_eq!([served(&[0]), served(&[1, 2]), served(&[3])], asked);
    assert!(asked.iter().all(|&requests| requests > 50.0) && number(&report, "checked") > 100.0);
}
