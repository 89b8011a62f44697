//! No file may make the header decoding or the table reader panic, hang or exhaust memory.

#![no_main]

use std::io::Write;

use flexmesh_trace::{Distribution, Label, Progress, ReadOptions, Shaping, SizeLayer, Source};

const LAYERS: [SizeLayer; 4] =
    [SizeLayer::Wire, SizeLayer::Ip, SizeLayer::Payload, SizeLayer::Tunnel];

/// Puts `body` behind a valid start, so that the fuzzer spends its time past the format checks.
fn file(kind: u8, link: u16, body: &[u8]) -> Vec<u8> {
    let length = body.len() as u32;
    let pcap = [0xa1b2_c3d4, 0x0004_0002, 0, 0, 65_535, link.into(), 1, 0, length, length + 100];
    let pcapng = [0x0a0d_0d0a, 28, 0x1a2b_3c4d, 1, u32::MAX, u32::MAX, 28];
    let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let start: Vec<u8> = match kind % 6 {
        0 | 1 => words(&pcap),
        2 => words(&pcapng),
        3 => b"Time,Length,Flow ID\n".into(),
        4 => b"App name;Time;Source;Destination;Length\r\n".into(),
        _ => Vec::new(),
    };
    [&start, body].concat()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [kind, layer, low, high, body @ ..] = data else { return };
    let mut trace = tempfile::NamedTempFile::new().unwrap();
    trace.write_all(&file(*kind, u16::from_le_bytes([*low, high & 1]), body)).unwrap();
    let source = Source::Path(trace.path().into());
    let options = ReadOptions { size: LAYERS[usize::from(layer % 4)], ..ReadOptions::default() };
    let by = Some(Label::Flow).filter(|_| layer & 4 > 0);
    if let Err(error) =
        Distribution::measure(&source, &options, &Shaping::default(), by, &Progress::new())
    {
        assert!(error.to_string().starts_with(&source.to_string()), "{error}");
    }
});
