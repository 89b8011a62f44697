//! The options that choose the model's profile.

use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
};

use flexmesh_model::Profile;
use itertools::Itertools;

use crate::{cipher_list::CipherList, usage::wrong_usage};

#[derive(clap::Args)]
#[command(next_help_heading = "Cores")]
pub struct ProfileArgs {
    /// The cipher, such as aes-gcm, or a mix among which the flows are dealt, such as nea2=3,nea1=1
    /// [default: the profile file's, or rocca-s]
    #[arg(long, value_name = "NAME[=WEIGHT],...")]
    cipher: Option<CipherList>,
    /// The model's service times, areas and watts: a name, or a TOML file; repeat it for a mix
    /// [default: paper, or flexmesh for the ciphers that paper lacks]
    #[arg(long, value_name = "NAME|FILE")]
    pub profile: Vec<PathBuf>,
}

impl ProfileArgs {
    pub fn ciphers(&self, cores: &[String]) -> CipherList {
        CipherList::or_those_of(self.cipher.as_ref(), cores)
    }

    /// Those that are not built in.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.profile.iter().filter(|path| built_in_name(path).is_none())
    }

    pub fn load(&self, cores: &[String]) -> anyhow::Result<Profile> {
        let mut files: Vec<_> = self.files().map(|file| Profile::read(file)).try_collect()?;
        let mut ciphers = self.ciphers(cores).0;
        if ciphers.is_empty() {
            let names = files.iter().map(|file| file.cipher.clone());
            ciphers
                .extend(names.pad_using(1, |_| "rocca-s".into()).map(|it| (it, NonZeroU32::MIN)));
        }
        let is_in_paper = ciphers.iter().all(|(it, _)| Profile::built_in("paper", it).is_ok());
        let usual = if is_in_paper { "paper" } else { "flexmesh" };
        let name = self.profile.iter().rev().find_map(|path| built_in_name(path)).unwrap_or(usual);

        let is_wanted =
            |file: &&Profile| ciphers.iter().any(|it| is_same_cipher(&it.0, &file.cipher));
        if let Some(Profile { name, cipher, .. }) = files.iter().find(|file| !is_wanted(file)) {
            let wanted = ciphers.iter().map(|(name, _)| name).join(" or ");
            return Err(wrong_usage(format!(
                "{name} describes {cipher}, not {wanted}; drop --cipher"
            )));
        }
        let part = |(cipher, weight): &(String, NonZeroU32)| {
            let file = files.extract_if(.., |file| is_same_cipher(cipher, &file.cipher)).last();
            file.map_or_else(|| Profile::built_in(name, cipher), Ok).map(|part| (part, *weight))
        };
        let parts: Vec<_> = ciphers.iter().map(part).try_collect().map_err(wrong_usage)?;
        if let Some((a, b)) = parts.iter().map(|it| &it.0.area_unit).unique().next_tuple() {
            return Err(wrong_usage(format!("one profile counts area in {a}, and another in {b}")));
        }
        Profile::mix(parts).map_err(wrong_usage)
    }
}

/// A profile may name any cipher, and one that we know may have two names.
pub fn is_same_cipher(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || a.parse::<flexmesh::Cipher>().is_ok_and(|a| b.parse() == Ok(a))
}

fn built_in_name(path: &Path) -> Option<&str> {
    path.to_str().filter(|name| Profile::is_built_in(name))
}
