//! `--cipher` where it takes a mix, such as `nea2=3,nea1`.

use std::{num::NonZeroU32, str::FromStr};

use itertools::Itertools;

/// Names of ciphers, each with its weight among the trace's flows.
#[derive(Clone, Default)]
pub struct CipherList(pub Vec<(String, NonZeroU32)>);

impl CipherList {
    /// The list as it was `given`, or else the ciphers that stand before the names of `cores`.
    pub fn or_those_of(given: Option<&Self>, cores: &[String]) -> Self {
        let named = cores.iter().filter_map(|core| Some(core.split_once(':')?.0.trim()));
        let named = named.map(str::to_lowercase).unique().map(|name| (name, NonZeroU32::MIN));
        given.cloned().unwrap_or_else(|| Self(named.collect()))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| &name[..])
    }

    /// Those of the ciphers, and then 1 for ever.
    pub fn weights(&self) -> impl Iterator<Item = NonZeroU32> {
        self.0.iter().map(|&(_, weight)| weight).chain(std::iter::repeat(NonZeroU32::MIN))
    }
}

impl FromStr for CipherList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let entry = |entry: &str| {
            let (name, weight) = entry.split_once('=').unwrap_or((entry, "1"));
            let not_whole = |_| format!("the weight `{weight}` is not a whole number above 0");
            Ok((name.trim().into(), weight.trim().parse().map_err(not_whole)?))
        };
        text.split(',').map(entry).try_collect().map(Self)
    }
}
