//! The areas of the card's cores, as synthesis counted them.

use anyhow::Context;
use flexmesh::{Cipher, CoreKind};
use serde::Deserialize;

pub const UNIT: &str = "LUT";

#[derive(Deserialize)]
struct Manifest {
    core: Vec<Core>,
}

#[derive(Deserialize)]
struct Core {
    cipher: String,
    size: String,
    luts: u32,
    lut_rams: u32,
}

/// The area of some cores and its unit: the LUTs of those on a card, or else the threads.
pub fn of(cipher: Cipher, kinds: &[CoreKind]) -> anyhow::Result<(f64, &'static str)> {
    Ok(match kinds.iter().map(|&kind| luts(cipher, kind)).sum::<anyhow::Result<u32>>()? {
        0 => (kinds.len() as f64, "thread"),
        luts => (luts.into(), UNIT),
    })
}

/// The LUTs of a core, those that serve as RAM included. A CPU core has none.
pub fn luts(cipher: Cipher, kind: CoreKind) -> anyhow::Result<u32> {
    let Some((cipher, size)) = flexmesh::core_cipher(cipher).zip(kind.on_card()) else {
        return Ok(0);
    };
    let manifest: Manifest = toml::from_str(include_str!("../manifest.toml"))?;
    let is_it = |core: &&Core| core.cipher.parse() == Ok(cipher) && core.size.parse() == Ok(size);
    let core = manifest.core.iter().find(is_it);
    core.map(|core| core.luts + core.lut_rams)
        .with_context(|| format!("no area for {cipher} {size}"))
}
