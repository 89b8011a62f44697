//! The options that choose real ciphers and cores.

use std::str::FromStr;

use flexmesh::{Builder, Cipher, CoreKind, Picos, Runtime};
use strum::VariantNames;

use crate::usage::wrong_usage;

/// The back ends that run real ciphers.
#[derive(Clone, Copy, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum RealBackend {
    /// Real ciphers on worker threads
    Cpu,
}

/// The cores of these names, or the library's default ones.
pub fn cores(names: &[String]) -> anyhow::Result<Vec<CoreKind>> {
    if names.is_empty() {
        return Ok(Builder::default_cores());
    }
    names.iter().map(|name| parse("core", name)).collect()
}

pub fn cipher(name: Option<&str>) -> anyhow::Result<Cipher> {
    name.map_or(Ok(Cipher::default()), |name| parse("cipher", name))
}

/// A runtime whose cores get every request, since they are what the commands are about.
pub fn builder(cores: &[CoreKind]) -> Builder {
    Runtime::builder().cores(cores.iter().copied()).inline_limit(Picos(0))
}

fn parse<T: FromStr + VariantNames>(what: &str, name: &str) -> anyhow::Result<T> {
    let known = || T::VARIANTS.join(", ");
    name.trim().parse().map_err(|_| {
        wrong_usage(format!("unknown {what} `{name}`: the cpu back end has {}", known()))
    })
}
