//! The JSON form of a distribution. Stored files must open in every later release, so a change
//! that old readers would misread raises [`VERSION`], and reading keeps every earlier one.

use std::{
    borrow::Cow,
    io::{BufReader, Read},
};

use flexmesh_histogram::{Quantile, Sizes, Times};
use flexmesh_types::{BitRate, Bytes, Nanos};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error as _};

use super::{Distribution, Origin};
use crate::{
    Anomalies, FileFault, Label, SizeLayer, input::Window, limits, shape::Period, table::Text,
};

const VERSION: u64 = 1;

/// What a distribution is restored from.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(deserialize_with = "known_version")]
    version: u64,
    traces: Cow<'a, [Origin]>,
    partial: bool,
    size: SizeLayer,
    flows: u64,
    flows_estimated: bool,
    earliest_ns: Option<Nanos>,
    duration_ns: Option<Nanos>,
    recorded_ns: Nanos,
    peak_bytes: [Bytes; 2],
    anomalies: Anomalies,
    inter_arrival_ns: Cow<'a, Times>,
    histogram: Cow<'a, Sizes>,
    by: Option<Label>,
    groups: Vec<Group<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Group<'a> {
    name: Cow<'a, str>,
    #[serde(flatten, skip_deserializing)]
    summary: Summary,
    histogram: Cow<'a, Sizes>,
}

/// The stored fields, after those that follow from them.
#[derive(Serialize)]
struct Written<'a> {
    #[serde(flatten)]
    summary: Summary,
    rank_bins: [u64; Bytes::RANK_BINS],
    mean_gbps: Option<f64>,
    peak_1ms_gbps: Option<f64>,
    peak_1s_gbps: Option<f64>,
    #[serde(flatten)]
    stored: Stored<'a>,
}

#[derive(Default, Serialize)]
struct Summary {
    requests: u64,
    bytes: Bytes,
    min: Option<Bytes>,
    max: Option<Bytes>,
    mean: Option<f64>,
    p50: Option<Bytes>,
    p90: Option<Bytes>,
    p99: Option<Bytes>,
    p999: Option<Bytes>,
}

impl Summary {
    fn of(sizes: &Sizes) -> Self {
        Self {
            requests: sizes.requests(),
            bytes: sizes.bytes(),
            min: sizes.min(),
            max: sizes.max(),
            mean: sizes.mean(),
            p50: sizes.quantile(Quantile::MEDIAN),
            p90: sizes.quantile(Quantile::P90),
            p99: sizes.quantile(Quantile::P99),
            p999: sizes.quantile(Quantile::P999),
        }
    }
}

fn known_version<'de, D: Deserializer<'de>>(json: D) -> Result<u64, D::Error> {
    match u64::deserialize(json)? {
        VERSION => Ok(VERSION),
        other => Err(D::Error::custom(format!(
            "it has format version {other} and this release reads {VERSION}; upgrade FlexMesh"
        ))),
    }
}

impl Serialize for Distribution {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let groups = self.groups.iter().map(|(name, sizes)| Group {
            name: name.into(),
            summary: Summary::of(sizes),
            histogram: Cow::Borrowed(sizes),
        });
        let [peak_1ms_gbps, peak_1s_gbps] = self.peak_rates().map(|rate| rate.map(BitRate::gbps));
        let written = Written {
            summary: Summary::of(&self.sizes),
            rank_bins: self.sizes.rank_bins(),
            mean_gbps: self.mean_rate().map(BitRate::gbps),
            peak_1ms_gbps,
            peak_1s_gbps,
            stored: Stored {
                version: VERSION,
                traces: Cow::Borrowed(&self.origins),
                partial: self.is_partial,
                size: self.layer,
                flows: self.flows,
                flows_estimated: self.flows_are_estimated,
                earliest_ns: self.period.map(|period| period.earliest),
                duration_ns: self.duration(),
                recorded_ns: self.recorded,
                peak_bytes: self.peaks,
                anomalies: self.anomalies,
                inter_arrival_ns: Cow::Borrowed(&self.gaps),
                histogram: Cow::Borrowed(&self.sizes),
                by: self.by,
                groups: groups.collect(),
            },
        };
        written.serialize(json)
    }
}

impl Stored<'_> {
    fn restore(self) -> Result<Distribution, FileFault> {
        let period = self.earliest_ns.zip(self.duration_ns).map(|(earliest, duration)| Period {
            earliest,
            latest: Nanos(earliest.0.saturating_add(duration.0)),
        });
        let groups = self.groups.into_iter();
        let distribution = Distribution {
            origins: self.traces.into_owned(),
            is_partial: self.partial,
            layer: self.size,
            sizes: self.histogram.into_owned(),
            gaps: self.inter_arrival_ns.into_owned(),
            flows: self.flows,
            flows_are_estimated: self.flows_estimated,
            recorded: self.recorded_ns,
            anomalies: self.anomalies,
            by: self.by,
            groups: groups.map(|group| (group.name.into(), group.histogram.into_owned())).collect(),
            period,
            peaks: self.peak_bytes,
        };
        if distribution.sizes.max() > Some(limits::REQUEST_BYTES) || !distribution.is_countable() {
            return Err(FileFault::Distribution(
                "its histogram is past the limits of size or count".into(),
            ));
        }
        Ok(distribution)
    }
}

impl Distribution {
    /// Whether a file with these first bytes is JSON, in UTF-8 or UTF-16.
    pub(crate) fn starts(magic: &[u8]) -> bool {
        magic.iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'{')
    }

    /// Reads one saved distribution, or merges several that were written one after another.
    pub(crate) fn read(bytes: Window) -> Result<Self, FileFault> {
        let mut text = Text::new(bytes).into_reader().take(limits::DISTRIBUTION_BYTES);
        let merged = Self::merge_stored(BufReader::new(&mut text));
        if text.limit() == 0 { Err(FileFault::DistributionTooLong) } else { merged }
    }

    fn merge_stored(json: impl Read) -> Result<Self, FileFault> {
        let malformed = |error: &dyn ToString| FileFault::Distribution(error.to_string());
        let mut parts = serde_json::Deserializer::from_reader(json)
            .into_iter::<Stored>()
            .map(|stored| stored.map_err(|error| malformed(&error))?.restore());
        let mut merged = parts.next().ok_or(FileFault::Empty)??;
        let mut ranked = merged.groups.len();
        for part in parts {
            merged.append(part?).map_err(|error| malformed(&error))?;
            // Ranking goes over all groups, so it waits until they have doubled.
            if merged.groups.len() > 2 * ranked {
                merged.rank_groups();
                ranked = merged.groups.len();
            }
        }
        if merged.groups.len() > ranked {
            merged.rank_groups();
        }
        Ok(merged)
    }
}
