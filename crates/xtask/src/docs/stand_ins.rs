//! Small files for the names that the pages give to a reader's own traces.

use std::path::Path;

use xshell::{Shell, cmd};

const PACKETS: u32 = 2000;

/// Provides the file that `word` names, if it is one of the checkout's or stands for a trace.
pub fn provide(shell: &Shell, checkout: &Path, word: &str) -> anyhow::Result<()> {
    let is_path = word.chars().all(|c| c.is_alphanumeric() || "./*_-".contains(c));
    if !is_path || word.starts_with(['/', '-']) || word.contains("..") || shell.path_exists(word) {
        return Ok(());
    }
    if checkout.join(word).is_file() {
        return Ok(shell.write_file(word, shell.read_binary_file(checkout.join(word))?)?);
    }
    // A wrong name of one of our samples must fail.
    if word.starts_with("datasets/") || word.contains("synthetic") {
        return Ok(());
    }
    let plain = word.strip_suffix(".gz");
    let mut content = match plain.unwrap_or(word).rsplit_once('.') {
        Some((_, "csv")) => shell.read_binary_file(checkout.join("datasets/synthetic-mmtc.csv"))?,
        // Formats are told apart by content, not by name.
        Some((_, "pcap" | "pcapng" | "dump")) => capture(),
        _ => return Ok(()),
    };
    if plain.is_some() {
        content = cmd!(shell, "gzip").stdin(content).output()?.stdout;
    }
    for match_ in ["one", "two"] {
        shell.write_file(word.replace('*', match_), &content)?;
    }
    Ok(())
}

/// A raw-IP pcap of UDP in GTP-U, so that every `--size` finds something: headers only, 5 us apart.
fn capture() -> Vec<u8> {
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let udp = |len: u16, host: u8, port: u16| {
        let ([a, b], [c, d], [e, f]) =
            (len.to_be_bytes(), (len - 20).to_be_bytes(), port.to_be_bytes());
        [
            0x45, 0, a, b, 0, 0, 0, 0, 64, 17, 0, 0, 10, 0, 0, host, 10, 0, 1, 1, e, f, e, f, c, d,
            0, 0,
        ]
    };
    let mut file = words(&[0xa1b2_c3d4, 0x0004_0002, 0, 0, 64, 101]);
    for number in 0..PACKETS {
        let inner = 40 + (number * number % 1400) as u16;
        file.extend(words(&[1_700_000_000, 5 * number, 64, u32::from(inner) + 36]));
        file.extend(udp(inner + 36, 1, 2152));
        file.extend([[0x30, 0xff], inner.to_be_bytes(), [0, 0], [0, 1]].as_flattened());
        file.extend(udp(inner, number as u8 % 16, 443));
    }
    file
}
