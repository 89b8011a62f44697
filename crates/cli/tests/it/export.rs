use crate::support::{Folder, SAMPLE, capture};

#[test]
fn capture_becomes_rows_with_short_flow_numbers() {
    let run = Folder::new()
        .with("c", capture(&[1, 2, 1]))
        .run("export c -o - --size payload --max-gap 1.5ms");
    assert_eq!(
        run.stdout,
        "Time,Length,Flow ID\n0,72,1000000000\n0.0015,72,1000000001\n0.003,72,1000000000\n"
    );
}

#[test]
fn exported_workload_replays_like_the_shaped_trace() {
    let folder = Folder::new().with_copy("iot.csv", SAMPLE);
    let shaping = "--join 4000 --join-wait 20us --users 3 --limit 9000 --rate 6G";
    assert_eq!(folder.run(&format!("export iot.csv -o out.csv {shaping}")).status, 0);
    let (direct, exported) =
        (folder.json(&format!("replay iot.csv {shaping}")), folder.json("replay out.csv"));
    for field in
        ["requests", "bytes", "throughput_gbps", "in_order_latency_ns", "reorder_peak_bytes"]
    {
        assert_eq!(direct[field], exported[field], "{field}");
    }
}
