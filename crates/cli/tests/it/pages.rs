//! The pages of `--html`, as headless Chromium lays them out.

use std::{env, fs, os::unix::fs::MetadataExt, process::Command};

use serde::Deserialize;

use crate::support::{Folder, PHONE, SAMPLE, skip};

/// What `inspect.js` finds.
#[derive(Debug, Deserialize)]
struct Findings {
    captions: Vec<String>,
    labels: Vec<String>,
    clipped: Vec<String>,
    narrowest: f64,
    overflows: bool,
    active: usize,
    fetched: usize,
    title: String,
    command: String,
}

/// Writes the page of `line` and opens it, unless there is no browser.
fn open(folder: &Folder, line: &str, width: u32) -> Option<Findings> {
    let run = folder.run(&format!("{line} --html page.html"));
    assert_eq!(run.status, 0, "{line}: {}", run.stderr);
    let page = folder.read("page.html");
    assert!(page.contains("default-src 'none'"));
    // Without its policy, the page would run or fetch whatever a trace had slipped into it.
    let script = format!("<script>{}</script></body>", include_str!("inspect.js"));
    let page = page.replace("Content-Security-Policy", "Unused").replace("</body>", &script);
    fs::write(folder.path("open.html"), page).unwrap();

    let mut browser = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    browser.args(["--headless", "--disable-gpu", "--no-first-run", "--dump-dom"]);
    browser.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    browser.args(["--host-resolver-rules=MAP * ~NOTFOUND", &format!("--window-size={width},900")]);
    browser.arg(format!("--user-data-dir={}", folder.path("browser").display()));
    // Chromium refuses to start as root with its sandbox.
    if fs::metadata(folder.path("page.html")).unwrap().uid() == 0 {
        browser.arg("--no-sandbox");
    }
    let Ok(output) = browser.arg(folder.path("open.html")).output() else {
        skip("there is no chromium on PATH or in CHROMIUM");
        return None;
    };
    let dom = String::from_utf8(output.stdout).unwrap();
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let (body, _) = body.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&output.stderr)));
    let findings: Findings = serde_json::from_str(body).unwrap();
    assert_eq!((findings.active, findings.fetched), (0, 0), "{line}");
    assert!(findings.clipped.is_empty(), "{line}: {:?}", findings.clipped);
    assert!(findings.narrowest > 400.0 && !findings.overflows, "{line}: {findings:?}");
    Some(findings)
}

#[test]
fn every_page_shows_its_charts_whole_with_units_and_its_command() {
    let folder = Folder::new().with_copy("t.csv", SAMPLE);
    let phases = "--phase 5ms,1G --phase 5ms,9G --adaptive --interval 1ms --switch-time 100us";
    for (line, width, caption, label) in [
        ("stats t.csv --by flow", 1280, "Request sizes", "Request size in bytes (wire)"),
        (
            &format!("replay t.csv {phases}"),
            1280,
            "Reconfigurations: what each slot held",
            "5 Gbit/s",
        ),
        ("replay t.csv --backend cpu", 520, "Backlog over time", "Latency (log scale)"),
        ("compare t.csv", 1280, "Resource efficiency", "bit/s per GE"),
        ("compare t.csv --sweep-age 0,5us", 800, "In-order p99", "5 us"),
        ("plan t.csv --p99 9us", 1280, "The Pareto front: what lower latency costs", "10 us"),
        (
            "plan t.csv --p99 100us --profile flexmesh --cipher nea2,nea3",
            1280,
            "Efficiency along the front, at this load",
            "bit/s per LUT",
        ),
    ] {
        let Some(page) = open(&folder, line, width) else { continue };
        assert!(page.captions.iter().any(|found| found == caption), "{line}: {:?}", page.captions);
        assert!(page.labels.iter().any(|found| found == label), "{line}: {:?}", page.labels);
        assert_eq!(page.command, format!("flexmesh {line} --html page.html"));
    }
}

#[test]
fn names_from_a_trace_stay_text() {
    let (app, file) = ("</text><script>document.title=1</script>", "<img>&amp;.csv");
    let folder = Folder::new().with(file, PHONE.replace("Café", app));
    let Some(page) = open(&folder, &format!("stats {file} --by app"), 1280) else { return };
    assert!(page.labels.iter().any(|label| label == app), "{:?}", page.labels);
    assert_eq!(page.title, format!("The requests of {file} - FlexMesh"));
}
