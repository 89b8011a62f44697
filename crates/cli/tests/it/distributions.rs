//! What `stats --json` writes, as an input.

use serde_json::Value;

use crate::support::{Folder, PHONE, SAMPLE, capture};

fn with_saved(folder: Folder, name: &str, arguments: &str) -> Folder {
    let saved = folder.json(&format!("stats {arguments}")).to_string();
    folder.with(name, saved)
}

#[test]
fn merging_saved_distributions_equals_reading_the_traces_together() {
    let folder =
        Folder::new().with("a", PHONE).with("b", capture(&[1, 2, 2])).with_copy("c", SAMPLE);
    let folder =
        with_saved(with_saved(folder, "a.json", "a --by protocol"), "bc.json", "b c --by protocol");
    let both = folder.read("a.json") + "\n" + &folder.read("bc.json");
    let folder = folder.with("both.json", both);
    let together = folder.json("stats a b c --by protocol");
    assert_eq!(together["requests"], 5008);
    for saved in ["a.json bc.json", "a bc.json", "- < both.json"] {
        assert_eq!(folder.json(&format!("stats --by protocol {saved}")), together, "{saved}");
    }
}

#[test]
fn groups_of_many_parts_in_one_file_are_joined_and_ranked() {
    let (mut folder, mut parts) = (Folder::new(), String::new());
    for host in 1..=9 {
        folder = folder.with(&host.to_string(), capture(&[host, host / 2, 9]));
        parts += &folder.run(&format!("stats {host} --by flow --json")).stdout;
    }
    let together = folder.json("stats 1 2 3 4 5 6 7 8 9 --by flow");
    assert_eq!(together["groups"][0]["requests"], 10);
    assert_eq!(folder.with("parts", parts).json("stats parts --by flow"), together);
}

#[test]
fn drawn_requests_have_the_saved_sizes_and_rate_and_follow_the_seed() {
    let folder = with_saved(Folder::new().with_copy("iot.csv", SAMPLE), "iot.json", "iot.csv");
    let draw = |seed| folder.run(&format!("export iot.json -o - --seed {seed}")).stdout;
    let drawn = draw(1);
    assert!(drawn == draw(1) && drawn != draw(2));
    let folder = folder.with("drawn.csv", drawn);
    for field in ["histogram", "duration_ns"] {
        assert_eq!(folder.json("stats drawn.csv")[field], folder.json("stats iot.csv")[field]);
    }
    assert_eq!(folder.json("replay iot.json --users 2")["requests"], 10_000);
}

/// Each file in `stored` was written by a release, and is never changed.
#[test]
fn first_format_version_opens_whole() {
    let stored = include_str!("../stored/distribution-1.json");
    let reopened = Folder::new().with("old.json", stored).json("stats old.json --by app");
    let stored: Value = serde_json::from_str(stored).unwrap();
    for (field, value) in
        stored.as_object().unwrap().iter().filter(|(field, _)| *field != "shaping")
    {
        assert_eq!(&reopened[field], value, "{field}");
    }
}

#[test]
fn distributions_that_do_not_fit_are_refused_with_the_cause() {
    let folder = with_saved(Folder::new().with("c", capture(&[1, 2])), "ip.json", "c --size ip");
    let saved = folder.read("ip.json");
    let folder = folder
        .with("new.json", saved.replace("\"version\":1", "\"version\":9"))
        .with("huge.json", saved.replace("[[100,2]]", "[[100,18446744073709551615]]"))
        .with("twice.json", saved.replace("[[100,2]]", "[[100,1],[100,1]]"))
        .with("half.json", &saved[..saved.len() / 2])
        .with("other.json", "{\"requests\": 1}");
    for (line, expected) in [
        ("stats new.json", "format version 9"),
        ("replay huge.json", "past the limits"),
        ("stats twice.json", "ascending sizes"),
        ("stats half.json", "half.json: cannot read it as a distribution"),
        ("replay other.json", "missing field `version`"),
        ("stats ip.json c", "ip sizes but c counts wire sizes"),
        ("stats ip.json --size payload", "saved with --size ip"),
        ("stats ip.json --by flow", "not saved with --by flow"),
        ("replay ip.json --protocol udp", "no labels"),
    ] {
        let run = folder.run(line);
        assert!(run.status == 1 && run.stderr.contains(expected), "{line}: {}", run.stderr);
    }
}
