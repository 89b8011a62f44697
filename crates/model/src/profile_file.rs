//! The TOML form of a [`Profile`], and its rules.

use std::ops::Range;

use flexmesh_types::{BitRate, Bytes, Picos};
use itertools::Itertools;
use serde::Deserialize;
use toml::Spanned;

use crate::{CoreKind, Curve, Deal, Link, Profile};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProfileFile {
    cipher: String,
    max_request_bytes: Spanned<u64>,
    static_watts: Option<Spanned<f64>>,
    area_unit: String,
    link: Option<LinkTable>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LinkTable {
    gbps: Spanned<f64>,
    beat_bytes: Option<Spanned<u64>>,
    #[serde(default)]
    overhead_bytes: u64,
    inbound_ns: Option<Spanned<f64>>,
    outbound_ns: Option<Spanned<f64>>,
    depth: Option<Spanned<u64>>,
    #[serde(default)]
    schedules: bool,
    fifo_bytes: Option<u64>,
    host_ns: Option<Spanned<Vec<(u64, f64)>>>,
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

fn check_curve(
    points: Spanned<Vec<(u64, f64)>>,
    (key, what): (&str, &str),
    (reach, end): (u64, &str),
) -> Result<Curve, Flaw> {
    require(
        &points,
        |points| points.iter().all(|(_, nanos)| is_amount(nanos)),
        &format!("{what} must be numbers, 0 or more"),
    )?;
    require(
        &points,
        |points| points.is_sorted_by(|a, b| a.0 < b.0),
        &format!("the sizes in {key} must ascend"),
    )?;
    require(
        &points,
        |points| matches!(points[..], [(0, _), .., (last, _)] if last >= reach),
        &format!("{key} must run from 0 bytes to {end}"),
    )?;
    Ok(Curve(points.into_inner()))
}

impl ProfileFile {
    pub fn check(self, name: &str) -> Result<Profile, Flaw> {
        require(&self.max_request_bytes, |&most| most > 0, "max_request_bytes must be above 0")?;
        require(&self.core, |cores| !cores.is_empty(), "a profile needs at least one [[core]]")?;
        let names = self.core.get_ref().iter().map(|core| &core.name);
        if let Some(twin) = names.duplicates_by(|name| name.get_ref().to_ascii_lowercase()).next() {
            return Err((twin.span(), format!("two cores are named `{}`", twin.get_ref())));
        }
        let max_request = self.max_request_bytes.into_inner();
        Ok(Profile {
            name: name.into(),
            ciphers: vec![self.cipher.clone()],
            deal: Deal::default(),
            cipher: self.cipher,
            static_watts: check_watts(self.static_watts)?,
            area_unit: self.area_unit,
            link: self.link.map(LinkTable::check).transpose()?,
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
        let end = format!("max_request_bytes, {max_request}");
        let service =
            check_curve(self.service_ns, ("service_ns", "service times"), (max_request, &end))?;
        Ok(CoreKind {
            class: 0,
            name: self.name.into_inner(),
            area: self.area.into_inner(),
            watts: check_watts(self.watts)?,
            max_request,
            service,
        })
    }
}

impl LinkTable {
    fn check(self) -> Result<Link, Flaw> {
        require(&self.gbps, |gbps| is_amount(gbps) && *gbps > 0.0, "gbps must be above 0")?;
        let count = |count: Option<Spanned<u64>>, key| -> Result<u64, Flaw> {
            let Some(count) = count else { return Ok(1) };
            require(&count, |&count| count > 0, &format!("{key} must be above 0"))?;
            Ok(count.into_inner())
        };
        let delay = |nanos: Option<Spanned<f64>>| -> Result<Picos, Flaw> {
            let Some(nanos) = nanos else { return Ok(Picos(0)) };
            let rule = "a link's delay must be between 0 and 1e9 ns";
            require(&nanos, |nanos| (0.0..=1e9).contains(nanos), rule)?;
            Ok(Picos((nanos.into_inner() * 1000.0).round() as u64))
        };
        let host_time =
            |points| check_curve(points, ("host_ns", "host times"), (1, "a larger size"));
        let bandwidth = BitRate(self.gbps.into_inner() * 1e9);
        Ok(Link {
            bandwidth,
            beat: Bytes(count(self.beat_bytes, "beat_bytes")?),
            overhead: Bytes(self.overhead_bytes),
            inbound: delay(self.inbound_ns)?,
            outbound: delay(self.outbound_ns)?,
            depth: count(self.depth, "depth")? as usize,
            schedules: self.schedules,
            lead: self.fifo_bytes.map(|bytes| Picos((bytes as f64 * 8e12 / bandwidth.0) as u64)),
            host_time: self.host_ns.map(host_time).transpose()?,
        })
    }
}
