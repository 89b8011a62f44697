use std::path::{Path, PathBuf};

use flexmesh_model::Profile;

use crate::usage::wrong_usage;

#[derive(clap::Args)]
#[command(next_help_heading = "Cores")]
pub struct ProfileArgs {
    /// The cipher: rocca-s or aes-gcm [default: the profile file's, or rocca-s]
    #[arg(long)]
    cipher: Option<String>,
    /// The cores' service times, areas and watts: `paper`, or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = "paper")]
    profile: PathBuf,
}

impl ProfileArgs {
    /// The profile's file, unless it is built in.
    pub fn file(&self) -> Option<&Path> {
        Some(&*self.profile).filter(|path| !path.to_str().is_some_and(Profile::is_built_in))
    }

    pub fn load(&self) -> anyhow::Result<Profile> {
        let Some(file) = self.file() else {
            let cipher = self.cipher.as_deref().unwrap_or("rocca-s");
            return Profile::built_in(&self.profile.to_string_lossy(), cipher).map_err(wrong_usage);
        };
        let profile = Profile::read(file)?;
        match &self.cipher {
            Some(cipher) if !cipher.eq_ignore_ascii_case(&profile.cipher) => {
                let Profile { name, cipher: actual, .. } = profile;
                Err(wrong_usage(format!("{name} describes {actual}, not {cipher}; drop --cipher")))
            }
            _ => Ok(profile),
        }
    }
}
