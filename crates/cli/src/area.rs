//! The areas of the card's cores, as synthesis counted them.

use std::sync::LazyLock;

use anyhow::Context;
use flexmesh::{Cipher, Core};
use serde::Deserialize;

pub const UNIT: &str = "LUT";

static MANIFEST: LazyLock<Manifest> =
    LazyLock::new(|| toml::from_str(include_str!("../manifest.toml")).expect("it is generated"));

#[derive(Deserialize)]
struct Manifest {
    core: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    cipher: String,
    size: String,
    luts: u32,
    lut_rams: u32,
}

/// The area of some cores and its unit: the LUTs of those on a card, or else the threads.
pub fn of(cipher: Cipher, cores: &[Core]) -> anyhow::Result<(f64, &'static str)> {
    Ok(match cores.iter().map(|&core| luts(cipher, core)).sum::<anyhow::Result<u32>>()? {
        0 => (cores.len() as f64, "thread"),
        luts => (luts.into(), UNIT),
    })
}

/// The LUTs of a core, those that serve as RAM included. A CPU core has none. `cipher` is that of a
/// core that names none.
pub fn luts(cipher: Cipher, core: impl Into<Core>) -> anyhow::Result<u32> {
    let core = core.into();
    let hardware = flexmesh::core_cipher(core.cipher.unwrap_or(cipher));
    let Some((cipher, size)) = hardware.zip(core.kind.on_card()) else { return Ok(0) };
    let is_it = |it: &&Entry| it.cipher.parse() == Ok(cipher) && it.size.parse() == Ok(size);
    let entry = MANIFEST.core.iter().find(is_it);
    entry.map(|it| it.luts + it.lut_rams).with_context(|| format!("no area for {cipher} {size}"))
}
