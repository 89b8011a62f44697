use std::{
    fs::File,
    io::{self, Read},
    ops::Range,
    path::Path,
};

use flexmesh_types::{Bytes, Picos};
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

/// Name, cipher and text.
const BUILT_IN: [(&str, &str, &str); 2] = [
    ("paper", "rocca-s", include_str!("../profiles/paper-rocca-s.toml")),
    ("paper", "aes-gcm", include_str!("../profiles/paper-aes-gcm.toml")),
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
    /// Smallest first; never empty.
    pub kinds: Vec<CoreKind>,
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
    max_request: u64,
    /// Bytes and nanoseconds, ascending from 0 to at least `max_request`.
    service: Vec<(u64, f64)>,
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
    #[error(
        "no built-in profile `{name}` for the cipher `{cipher}`; there are {}",
        BUILT_IN.iter().map(|(name, cipher, _)| format!("`{name}` for `{cipher}`")).join(", ")
    )]
    NotBuiltIn {
        /// The name asked for.
        name: String,
        /// The cipher asked for.
        cipher: String,
    },
}

impl Profile {
    /// Whether `name` is that of a built-in profile.
    pub fn is_built_in(name: &str) -> bool {
        BUILT_IN.iter().any(|&(known, ..)| known == name)
    }

    /// A built-in profile: `paper`, for `rocca-s` or `aes-gcm`.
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
}

impl CoreKind {
    /// How long a request takes: whole fragments of the profile's largest size, then the rest.
    /// It saturates at [`Picos::MAX`].
    pub fn service_time(&self, size: Bytes) -> Picos {
        let (fragments, rest) = (size.0 / self.max_request, size.0 % self.max_request);
        if fragments == 0 {
            return Picos(self.interpolate(rest));
        }
        let last = if rest > 0 { self.interpolate(rest) } else { 0 };
        Picos(self.interpolate(self.max_request).saturating_mul(fragments).saturating_add(last))
    }

    fn interpolate(&self, size: u64) -> u64 {
        let above = self.service.partition_point(|&(bytes, _)| bytes < size).max(1);
        let ((from, start), (to, end)) = (self.service[above - 1], self.service[above]);
        let nanos = start + (end - start) * (size - from) as f64 / (to - from) as f64;
        (nanos * 1000.0).round() as u64
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ProfileFile {
    cipher: String,
    max_request_bytes: Spanned<u64>,
    static_watts: Option<Spanned<f64>>,
    area_unit: String,
    core: Spanned<Vec<CoreTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CoreTable {
    name: Spanned<String>,
    area: Spanned<f64>,
    watts: Option<Spanned<f64>>,
    service_ns: Spanned<Vec<(u64, f64)>>,
}

/// Where the text is wrong, and how.
type Flaw = (Range<usize>, String);

fn require<T>(value: &Spanned<T>, holds: impl Fn(&T) -> bool, rule: &str) -> Result<(), Flaw> {
    holds(value.get_ref()).then_some(()).ok_or_else(|| (value.span(), rule.into()))
}

fn is_amount(value: &f64) -> bool {
    value.is_finite() && *value >= 0.0
}

fn check_watts(watts: Option<Spanned<f64>>) -> Result<Option<f64>, Flaw> {
    let Some(watts) = watts else { return Ok(None) };
    require(&watts, is_amount, "watts must be a number, 0 or more")?;
    Ok(Some(watts.into_inner()))
}

impl ProfileFile {
    fn check(self, name: &str) -> Result<Profile, Flaw> {
        require(&self.max_request_bytes, |&most| most > 0, "max_request_bytes must be above 0")?;
        require(&self.core, |cores| !cores.is_empty(), "a profile needs at least one [[core]]")?;
        let names = self.core.get_ref().iter().map(|core| &core.name);
        if let Some(twin) = names.duplicates_by(|name| name.get_ref().to_ascii_lowercase()).next() {
            return Err((twin.span(), format!("two cores are named `{}`", twin.get_ref())));
        }
        let max_request = self.max_request_bytes.into_inner();
        Ok(Profile {
            name: name.into(),
            cipher: self.cipher,
            static_watts: check_watts(self.static_watts)?,
            area_unit: self.area_unit,
            kinds: (self.core.into_inner().into_iter())
                .map(|core| core.check(max_request))
                .try_collect()?,
        })
    }
}

impl CoreTable {
    fn check(self, max_request: u64) -> Result<CoreKind, Flaw> {
        let is_name = |name: &String| !name.is_empty() && !name.contains(',');
        require(&self.name, is_name, "a core needs a name without commas")?;
        require(&self.area, |area| is_amount(area) && *area > 0.0, "area must be above 0")?;
        let points = &self.service_ns;
        require(
            points,
            |points| points.iter().all(|(_, nanos)| is_amount(nanos)),
            "service times must be numbers, 0 or more",
        )?;
        require(
            points,
            |points| points.is_sorted_by(|a, b| a.0 < b.0),
            "the sizes in service_ns must ascend",
        )?;
        require(
            points,
            |points| matches!(points[..], [(0, _), .., (last, _)] if last >= max_request),
            &format!("service_ns must run from 0 bytes to max_request_bytes, {max_request}"),
        )?;
        Ok(CoreKind {
            name: self.name.into_inner(),
            area: self.area.into_inner(),
            watts: check_watts(self.watts)?,
            max_request,
            service: self.service_ns.into_inner(),
        })
    }
}
