use flexmesh_model::{CoreSet, Profile};
use flexmesh_types::{Bytes, Picos};

use crate::paper;

const FILE: &str = r#"cipher = "rocca-s"
max_request_bytes = 8000
static_watts = 3.4
area_unit = "GE"

[[core]]
name = "S"
area = 203760
watts = 0.92
service_ns = [[0, 2190.8], [8000, 15639.4]]
"#;

#[test]
fn service_is_linear_between_points_and_fragmented_above_the_limit() {
    let large = &paper().kinds[2];
    assert_eq!(large.service_time(Bytes(0)), Picos(1_897_300));
    assert_eq!(large.service_time(Bytes(1500)), Picos(2_415_150));
    assert_eq!(large.service_time(Bytes(16_000)), Picos(2 * 5_766_300));
    assert_eq!(large.service_time(Bytes(17_000)), Picos(2 * 5_766_300 + 2_220_600));
}

#[test]
fn power_is_unknown_unless_every_figure_is_given() {
    let watts = |text: &str| {
        CoreSet::new(&Profile::parse("p", text).unwrap(), &["S", "s"]).unwrap().watts()
    };
    assert_eq!(watts(FILE), Some(3.4 + 2.0 * 0.92));
    assert_eq!(watts(&FILE.replace("watts = 0.92", "")), None);
    assert_eq!(watts(&FILE.replace("static_watts = 3.4", "")), None);
}

#[test]
fn profile_saved_on_windows_reads_the_same() {
    let profile = Profile::parse("p", &format!("\u{feff}{}", FILE.replace('\n', "\r\n"))).unwrap();
    assert_eq!(profile.kinds[0].service_time(Bytes(8000)), Picos(15_639_400));
}

#[test]
fn malformed_profile_is_named_by_line_and_cause() {
    let twin = format!("]]\n{}", &FILE[FILE.find("[[core]]").unwrap()..]);
    for (from, to, expected) in [
        ("= 8000", "= 0", "line 2: max_request_bytes must be above 0"),
        ("3.4", "nan", "line 3: watts must be"),
        ("203760", "0", "line 8: area must be above 0"),
        ("watts = 0.92", "wats = 0.92", "line 9: unknown field `wats`"),
        ("2190.8", "-1", "line 10: service times must be"),
        ("[8000,", "[0,", "line 10: the sizes in service_ns must ascend"),
        ("[8000,", "[1500,", "line 10: service_ns must run from 0 bytes to"),
        ("4]]\n", &format!("4{twin}"), "line 12: two cores are named `S`"),
        ("name = \"S\"", "name = S", "line 7: "),
    ] {
        let error = Profile::parse("my.toml", &FILE.replace(from, to)).unwrap_err().to_string();
        assert!(error.starts_with(&format!("my.toml, {expected}")), "{error}");
    }
}

#[test]
fn link_is_read_with_its_defaults_and_checked() {
    let parse = |link: &str| Profile::parse("my.toml", &format!("{FILE}[link]\n{link}"));
    let plain = parse("gbps = 8").unwrap();
    assert_eq!(plain.default_depth(), 1);
    assert_eq!(plain.link.unwrap().delay(Bytes(33)), Picos(33_000));
    let full = "gbps = 8\nbeat_bytes = 32\noverhead_bytes = 6\ninbound_ns = 2.5\n\
                outbound_ns = 1\nhost_ns = [[0, 20], [100, 30]]";
    let link = parse(full).unwrap().link.unwrap();
    assert_eq!(link.delay(Bytes(33)), Picos(73_500));
    assert_eq!(link.host_time.unwrap().at(Bytes(300)), Picos(50_000));
    for (link, expected) in [
        ("depth = 1", "line 11: missing field `gbps`"),
        ("gbps = 0", "line 12: gbps must be above 0"),
        ("gbps = 1\nbeat_bytes = 0", "line 13: beat_bytes must be above 0"),
        ("gbps = 1\ndepth = 0", "line 13: depth must be above 0"),
        ("gbps = 1\ninbound_ns = -1", "line 13: a link's delay must be"),
        ("gbps = 1\nhost_ns = [[64, 20]]", "line 13: host_ns must run from 0 bytes"),
    ] {
        let error = parse(link).unwrap_err().to_string();
        assert!(error.starts_with(&format!("my.toml, {expected}")), "{error}");
    }
}
