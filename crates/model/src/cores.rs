use std::fmt;

use flexmesh_histogram::Sizes;
use flexmesh_scheduler::{Core, by_class};
use flexmesh_types::{BitRate, Bytes, Picos};
use itertools::Itertools;

use crate::{
    CoreKind, Profile,
    balance::{self, Grain},
};

/// Some cores from a [`Profile`], smallest kind first.
#[derive(Clone, Debug)]
pub struct CoreSet<'a> {
    profile: &'a Profile,
    /// Each core's place in the profile's kinds.
    kinds: Vec<usize>,
}

/// What bounds the capacity of a [`CoreSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Bottleneck {
    /// The cores' service times.
    Cores,
    /// The link's bandwidth.
    Link,
    /// Too few requests are committed at once to hide the link's round trip.
    Depth,
}

/// Why some names are not a [`CoreSet`].
#[derive(Debug, thiserror::Error)]
pub enum CoreSetError {
    /// The profile has no such core.
    #[error("unknown core `{name}`: the profile {profile} has {known}")]
    Unknown {
        /// The name asked for.
        name: String,
        /// The profile's name.
        profile: String,
        /// The names that it has.
        known: String,
    },
    /// The cores are not in the profile's order, which is given here.
    #[error("list the cores smallest kind first: {0}")]
    Order(String),
    /// There are none, or too many.
    #[error("there must be between 1 and {} cores", CoreSet::MOST)]
    Count,
    /// This cipher of a mix has no core.
    #[error("no core is listed for {0}")]
    Unserved(String),
}

impl<'a> CoreSet<'a> {
    /// The most cores in a set.
    pub const MOST: usize = 1024;

    /// One core for each of `names`, in any letter case. In a [mix](Profile::mix), one without a
    /// cipher before it stands for a core of every cipher that no name has.
    pub fn new(profile: &'a Profile, names: &[impl AsRef<str>]) -> Result<Self, CoreSetError> {
        let names = qualified(profile, names.iter().map(|name| name.as_ref().trim()));
        if !(1..=Self::MOST).contains(&names.len()) {
            return Err(CoreSetError::Count);
        }
        let known = || profile.kinds.iter().map(|kind| &kind.name);
        let place = |name: &String| {
            let unknown = || CoreSetError::Unknown {
                name: name.clone(),
                profile: profile.name.clone(),
                known: known().join(", "),
            };
            known().position(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)
        };
        let cores = Self { profile, kinds: names.iter().map(place).try_collect()? };
        if !cores.kinds.is_sorted() {
            return Err(CoreSetError::Order(Self::of(profile, cores.kinds).to_string()));
        }
        let unserved = cores.classes().position(|class| class.kinds.is_empty());
        unserved.map_or(Ok(cores), |it| Err(CoreSetError::Unserved(profile.ciphers[it].clone())))
    }

    /// One core for each of `kinds`, which are places in the profile's kinds, in any order.
    pub(crate) fn of(profile: &'a Profile, mut kinds: Vec<usize>) -> Self {
        kinds.sort_unstable();
        Self { profile, kinds }
    }

    /// One each of the two largest kinds, or of the only one, for each cipher.
    pub fn largest_pair(profile: &'a Profile) -> Self {
        let of_class = |class| profile.kinds_of(class).tail(2);
        Self { profile, kinds: (0..profile.ciphers.len()).flat_map(of_class).collect() }
    }

    /// The profile that they come from.
    pub fn profile(&self) -> &'a Profile {
        self.profile
    }

    /// Each core's kind.
    pub fn iter(&self) -> impl Iterator<Item = &'a CoreKind> {
        self.kinds.iter().map(|&kind| &self.profile.kinds[kind])
    }

    /// How many distinct kinds there are.
    pub fn kind_count(&self) -> usize {
        self.tiers().len()
    }

    /// The summed area, in the profile's unit.
    pub fn area(&self) -> f64 {
        self.iter().map(|kind| kind.area).sum()
    }

    /// The static watts plus those of the cores, if the profile gives them all.
    pub fn watts(&self) -> Option<f64> {
        self.iter().map(|kind| kind.watts).chain([self.profile.static_watts]).sum()
    }

    /// The thresholds that leave the busiest kind of core least to do, cipher after cipher.
    pub fn balanced_thresholds(&self, sizes: &Sizes) -> Vec<Bytes> {
        let split = |class: Self| {
            balance::best_split(&class.tiers(), sizes, Grain::Size, CoreKind::service_time)
        };
        let served = self.classes().filter(|class| !class.kinds.is_empty());
        served.flat_map(|class| split(class).thresholds).collect()
    }

    /// The rate at which these cores of one cipher carry that mix of sizes when none ever idles and
    /// the smaller kinds get the smaller requests, or the link's if that is less. `None` if the
    /// requests take no time.
    pub fn capacity(&self, sizes: &Sizes) -> Option<BitRate> {
        self.capacity_at(usize::MAX, std::slice::from_ref(sizes)).0
    }

    /// As [`Self::capacity`] for the sizes of each cipher, with at most `depth` requests committed
    /// to each core, and what bounds it.
    pub fn capacity_at(&self, depth: usize, sizes: &[Sizes]) -> (Option<BitRate>, Bottleneck) {
        let busiest = |time: &dyn Fn(&CoreKind, Bytes) -> Picos| {
            let seconds = |(class, sizes): (Self, &Sizes)| match class.tiers() {
                tiers if tiers.is_empty() => f64::INFINITY,
                tiers => balance::best_split(&tiers, sizes, Grain::Fluid, time).seconds,
            };
            self.classes().zip(sizes).map(seconds).fold(0.0, f64::max)
        };
        let mut longest = (busiest(&CoreKind::service_time), Bottleneck::Cores);
        if let Some(link) = &self.profile.link {
            let round_trips = busiest(&|kind, size| self.profile.lone_latency(kind, size));
            for other in [
                (sizes.iter().map(|sizes| link.busy_seconds(sizes)).sum(), Bottleneck::Link),
                (if link.schedules { 0.0 } else { round_trips / depth as f64 }, Bottleneck::Depth),
            ] {
                if other.0 > longest.0 {
                    longest = other;
                }
            }
        }
        (BitRate::of(sizes.iter().map(Sizes::bytes).sum(), longest.0), longest.1)
    }

    /// The cores of each cipher, which may be none.
    pub(crate) fn classes(&self) -> impl Iterator<Item = Self> {
        (0..self.profile.ciphers.len()).map(|class| {
            let is_own = |&kind: &usize| self.profile.kinds[kind].class == class;
            Self { kinds: self.kinds.iter().copied().filter(is_own).collect(), ..*self }
        })
    }

    /// For how many seconds each core of the busiest kind works under `thresholds`.
    pub(crate) fn busiest_under(&self, thresholds: &[Bytes], sizes: &Sizes) -> f64 {
        let tiers = self.tiers();
        let mut seconds = vec![0.0; tiers.len()];
        for &(size, count) in sizes.iter() {
            let tier = thresholds.partition_point(|&most| size > most);
            let (cores, kind) = tiers[tier];
            seconds[tier] += kind.service_time(size).seconds() * count as f64 / cores as f64;
        }
        seconds.into_iter().fold(0.0, f64::max)
    }

    /// Each core's place in the profile's kinds.
    pub(crate) fn places(&self) -> &[usize] {
        &self.kinds
    }

    /// How many cores there are of each of the profile's kinds.
    pub(crate) fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.profile.kinds.len()];
        self.kinds.iter().for_each(|&kind| counts[kind] += 1);
        counts
    }

    /// The distinct kinds, each with its number of cores.
    pub(crate) fn tiers(&self) -> Vec<(usize, &'a CoreKind)> {
        let counted = self.kinds.iter().dedup_with_count();
        counted.map(|(count, &kind)| (count, &self.profile.kinds[kind])).collect()
    }

    /// The cores for a scheduler; each one's `kind` is its place in the profile's kinds.
    pub(crate) fn scheduled(&self, depth: usize) -> Vec<Option<Core>> {
        self.kinds.iter().map(|&kind| Some(Core { kind, depth })).collect()
    }
}

/// The names as the profile has them, sorted by cipher.
fn qualified<'n>(profile: &Profile, names: impl Iterator<Item = &'n str>) -> Vec<String> {
    let split = |name: &'n str| {
        let known = name.split_once(':').and_then(|(cipher, kind)| {
            let class = profile.ciphers.iter().position(|it| it.eq_ignore_ascii_case(cipher))?;
            Some((Some(class), kind))
        });
        known.unwrap_or((None, name))
    };
    let join = |(class, kind): (usize, &str)| match kind.contains(':') || !profile.is_mix() {
        true => kind.into(),
        false => format!("{}:{kind}", profile.ciphers[class]),
    };
    by_class(profile.ciphers.len(), &names.map(split).collect_vec()).into_iter().map(join).collect()
}

/// Sets of one profile are equal if they have the same kinds.
impl PartialEq for CoreSet<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kinds == other.kinds
    }
}

/// The names, as `--cores` takes them.
impl fmt::Display for CoreSet<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(|kind| &kind.name).join(","))
    }
}
