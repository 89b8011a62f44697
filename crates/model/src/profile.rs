use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use flexmesh_types::{Bytes, Picos};
use itertools::Itertools;

use crate::{Curve, Deal, Link, profile_file::ProfileFile};

/// Name, cipher and text.
const BUILT_IN: &[(&str, &str, &str)] = &[
    ("paper", "rocca-s", include_str!("../profiles/paper-rocca-s.toml")),
    ("paper", "aes-gcm", include_str!("../profiles/paper-aes-gcm.toml")),
    ("flexmesh", "rocca-s", include_str!("../profiles/flexmesh-rocca-s.toml")),
    ("flexmesh", "aes-gcm", include_str!("../profiles/flexmesh-aes-gcm.toml")),
    ("flexmesh", "nea1", include_str!("../profiles/flexmesh-nea1.toml")),
    ("flexmesh", "nea2", include_str!("../profiles/flexmesh-nea2.toml")),
    ("flexmesh", "nea3", include_str!("../profiles/flexmesh-nea3.toml")),
    ("flexmesh", "nia1", include_str!("../profiles/flexmesh-nia1.toml")),
    ("flexmesh", "nia2", include_str!("../profiles/flexmesh-nia2.toml")),
    ("flexmesh", "nia3", include_str!("../profiles/flexmesh-nia3.toml")),
    ("flexmesh", "aes-cbc", include_str!("../profiles/flexmesh-aes-cbc.toml")),
    ("flexmesh", "aes-ecb", include_str!("../profiles/flexmesh-aes-ecb.toml")),
    ("flexmesh", "sm4-cbc", include_str!("../profiles/flexmesh-sm4-cbc.toml")),
    ("flexmesh", "sm4-ecb", include_str!("../profiles/flexmesh-sm4-ecb.toml")),
];

const MAX_FILE: Bytes = Bytes(16_000_000);

/// What some kinds of core cost, and how long they take over a request of each size.
#[derive(Clone, Debug)]
pub struct Profile {
    /// A built-in name, or the file that it came from.
    pub name: String,
    /// The cipher that the cores run.
    pub cipher: String,
    /// Watts drawn whatever the cores, if known.
    pub static_watts: Option<f64>,
    /// What areas are counted in, such as `GE` or `LUT`.
    pub area_unit: String,
    /// The link that the cores share, if the service times leave it out.
    pub link: Option<Link>,
    /// By class, and then smallest first; never empty.
    pub kinds: Vec<CoreKind>,
    pub(crate) ciphers: Vec<String>,
    pub(crate) deal: Deal,
}

/// One kind of core in a [`Profile`].
#[derive(Clone, Debug)]
pub struct CoreKind {
    /// Its name, such as `M`.
    pub name: String,
    /// Its area, in the profile's unit.
    pub area: f64,
    /// The watts that it adds, if known.
    pub watts: Option<f64>,
    /// Its cipher's place in a [mix](Profile::mix), or else 0.
    pub class: usize,
    pub(crate) max_request: u64,
    /// Its points reach at least `max_request`.
    pub(crate) service: Curve,
}

/// Why there is no profile.
#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    /// The file cannot be read as text.
    #[error("{name}: {cause}")]
    Read {
        /// The file.
        name: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// The text is not a valid profile.
    #[error("{name}, line {line}: {cause}")]
    Malformed {
        /// The file.
        name: String,
        /// The line, from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// No built-in profile has this name and cipher.
    #[error("no built-in profile `{name}` for the cipher `{cipher}`; {}", built_in_list())]
    NotBuiltIn {
        /// The name asked for.
        name: String,
        /// The cipher asked for.
        cipher: String,
    },
    /// A mix has no cipher, or one twice.
    #[error("name each cipher of a mix once")]
    Mix,
}

impl Profile {
    /// Whether `name` is that of a built-in profile.
    pub fn is_built_in(name: &str) -> bool {
        BUILT_IN.iter().any(|&(known, ..)| known == name)
    }

    /// A built-in profile: `paper` for `rocca-s` or `aes-gcm`, or `flexmesh` for any cipher that has cores.
    pub fn built_in(name: &str, cipher: &str) -> Result<Self, ProfileError> {
        let (.., text) = BUILT_IN
            .iter()
            .find(|known| known.0 == name && known.1.eq_ignore_ascii_case(cipher))
            .ok_or_else(|| ProfileError::NotBuiltIn { name: name.into(), cipher: cipher.into() })?;
        Self::parse(name, text)
    }

    /// Reads a profile file.
    pub fn read(path: &Path) -> Result<Self, ProfileError> {
        let name = path.display().to_string();
        let text = File::open(path).and_then(|file| io::read_to_string(file.take(MAX_FILE.0)));
        let cause = match text {
            Ok(text) if (text.len() as u64) < MAX_FILE.0 => return Self::parse(&name, &text),
            Ok(_) => io::Error::other(format!("a profile must be smaller than {MAX_FILE}")),
            Err(cause) => cause,
        };
        Err(ProfileError::Read { name, cause })
    }

    /// Reads a profile from TOML; `name` stands in errors and reports.
    pub fn parse(name: &str, text: &str) -> Result<Self, ProfileError> {
        toml::from_str::<ProfileFile>(text)
            .map_err(|error| (error.span().unwrap_or_default(), error.message().to_owned()))
            .and_then(|file| file.check(name))
            .map_err(|(span, cause)| ProfileError::Malformed {
                name: name.into(),
                line: 1 + text.bytes().take(span.start).filter(|&byte| byte == b'\n').count(),
                cause: cause.lines().join("; "),
            })
    }

    /// The latency of a request that has a core of `kind`, and the link, to itself.
    pub fn lone_latency(&self, kind: &CoreKind, size: Bytes) -> Picos {
        let delay = self.link.as_ref().map_or(0, |link| link.delay(size).0);
        Picos(kind.service_time(size).0.saturating_add(delay))
    }

    /// Whether it gives the static watts and those of every kind.
    pub fn has_watts(&self) -> bool {
        self.static_watts.is_some() && self.kinds.iter().all(|kind| kind.watts.is_some())
    }

    /// How many requests to commit to a core at once: enough to hide the link, or else 1.
    pub fn default_depth(&self) -> usize {
        self.link.as_ref().filter(|link| !link.schedules).map_or(1, |link| link.depth)
    }

    /// Leaves a card's own scheduler unused.
    pub fn schedule_on_host(&mut self) {
        self.link.iter_mut().for_each(|link| link.schedules = false);
    }
}

fn built_in_list() -> String {
    let of_name = |profiles: &[(&str, &str, &str)]| {
        format!("`{}` has {}", profiles[0].0, profiles.iter().map(|profile| profile.1).join(", "))
    };
    BUILT_IN.chunk_by(|a, b| a.0 == b.0).map(of_name).join("; ")
}

impl CoreKind {
    /// How long a request takes: whole fragments of the profile's largest size, then the rest.
    /// It saturates at [`Picos::MAX`].
    pub fn service_time(&self, size: Bytes) -> Picos {
        let (fragments, rest) = (size.0 / self.max_request, size.0 % self.max_request);
        if fragments == 0 {
            return self.service.at(size);
        }
        let last = if rest > 0 { self.service.at(Bytes(rest)).0 } else { 0 };
        let whole = self.service.at(Bytes(self.max_request)).0;
        Picos(whole.saturating_mul(fragments).saturating_add(last))
    }
}
