//! `flexmesh doctor`, whose checks the device crate tests, and other advice on setting up.

use crate::support::Folder;

#[test]
#[cfg(target_os = "linux")]
fn absent_card_is_a_fault_with_a_remedy() {
    use serde_json::Value;

    let run = Folder::new().run("doctor --device fffe:ff:1f.7 --json");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.status, &report["ready"]), (1, &Value::Bool(false)));
    let card = &report["checks"][1];
    assert_eq!((&card["check"], &card["verdict"]), (&"card".into(), &"fault".into()));
    assert!(card["remedy"].as_str().unwrap().starts_with("lspci"));
}

#[test]
fn socket_is_not_an_address() {
    let run = Folder::new().run("doctor --device card.sock");
    assert!(run.status == 2 && run.stderr.contains("expected a PCI address"), "{}", run.stderr);
}

#[test]
#[cfg(all(not(feature = "rtl"), target_os = "linux"))]
fn build_without_the_emulator_says_how_to_get_it() {
    let run = Folder::new().run("emulate --socket card.sock");
    assert!(run.status == 1 && run.stderr.contains("--features rtl"), "{}", run.stderr);
}
