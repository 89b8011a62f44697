use crate::support::{Folder, SAMPLE};

#[test]
fn bad_replays_get_one_clear_line_and_leave_no_file() {
    let folder = Folder::new()
        .with_copy("iot.csv", SAMPLE)
        .with("empty.csv", "")
        .with("header.csv", "Time,Length\n")
        .with("notes.txt", "hello\nworld\n")
        .with("decades.csv", "Time,Length\n0,100\n1000000000,100\n")
        .with("bad.toml", "cipher = 'rocca-s'\nmax_request_bytes = 'many'\n")
        .with("log.csv", "earlier log");
    for (arguments, status, expected) in [
        ("missing.pcap", 1, "missing.pcap: "),
        ("empty.csv", 1, "empty.csv: the file is empty"),
        ("header.csv", 1, "header.csv: there are no requests"),
        ("notes.txt", 1, "notes.txt: unknown format"),
        ("decades.csv", 1, "213 days; compress time with --rate"),
        ("iot.csv --profile bad.toml", 1, "bad.toml, line 2: "),
        ("iot.csv --profile absent.toml", 1, "absent.toml: "),
        ("iot.csv --cipher des", 2, "cipher `des`"),
        ("iot.csv --cores M,XL", 2, "unknown core `XL`: the profile paper has S, M, L"),
        ("iot.csv --cores L,M", 2, "smallest kind first: M,L"),
        ("iot.csv --policy steal --threshold 1,2", 2, "take 1 threshold"),
        ("iot.csv --policy steal --cores S,M,L --threshold 2,1", 2, "must ascend"),
        ("iot.csv --threshold 1024", 2, "match does not use --threshold"),
        ("iot.csv --policy steal --age 1us", 2, "steal does not use --age"),
        ("iot.csv --policy fifo --window 4", 2, "fifo does not use --window"),
        ("iot.csv --window 0", 2, "window must be between"),
        (
            "iot.csv --backend cpu --cores M",
            2,
            "M is a core of a card, and the cpu back end has none",
        ),
        ("iot.csv --backend cpu --profile paper", 2, "does not use --profile"),
        ("decades.csv --backend cpu", 1, "in real time; compress time with --rate"),
        ("header.csv --backend cpu", 1, "there are no requests"),
        ("log.csv --time-column x", 1, "log.csv"),
    ] {
        let run = folder.run(&format!("replay {arguments} --log log.csv"));
        assert!(run.stderr.contains(expected), "{arguments}: {}", run.stderr);
        assert_eq!(
            (run.status, run.stderr.lines().count(), &*run.stdout),
            (status, 1, ""),
            "{arguments}"
        );
        assert_eq!((folder.file_count(), &*folder.read("log.csv")), (7, "earlier log"));
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let before = folder.read("iot.csv");
    for line in ["replay iot.csv --log ./iot.csv", "replay - --log iot.csv < iot.csv"] {
        assert_eq!(folder.run(line).status, 2, "{line}");
        assert_eq!(folder.read("iot.csv"), before);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn full_disk_fails_the_run() {
    let run = Folder::new().with_copy("iot.csv", SAMPLE).run("replay iot.csv --log /dev/full");
    assert_eq!((run.status, run.stderr.contains("cannot write /dev/full")), (1, true));
}
