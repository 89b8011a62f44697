//! What a replay reports. The field names are those of the JSON.

use flexmesh_histogram::Sizes;
use flexmesh_model::{Bottleneck, Latency, Load, Metrics};
use flexmesh_scheduler::{Eligibility, Policy};
use flexmesh_trace::{Anomalies, ReadOptions, Shaping, Source};
use flexmesh_types::{BitRate, Bytes, Picos};
use serde::{Serialize, Serializer};

use super::{Backend, adaptive::Adapted, groups::GroupReport};
use crate::trace_args::TraceArgs;

/// What a back end tells of its run.
pub struct Run {
    pub profile: String,
    pub cipher: String,
    /// The names of the metrics' ciphers.
    pub ciphers: Vec<String>,
    pub cores: Vec<String>,
    pub area: f64,
    pub area_unit: String,
    pub watts: Option<f64>,
    pub capacity: Option<BitRate>,
    pub policy: Policy,
    pub depth: usize,
    pub metrics: Metrics,
    pub real_time: Option<RealTime>,
}

/// What only a run with real payloads and a real clock has.
#[derive(Serialize)]
pub struct RealTime {
    #[serde(skip)]
    pub failed: u64,
    pub checked: u64,
    pub sender_is_core: bool,
    pub kept_pace: bool,
    pub sent_late: u64,
    pub sender_lag_ns: InNanos<Picos>,
    #[serde(flatten)]
    pub card: Option<OnCard>,
}

/// What only a run on a card has.
#[derive(Serialize)]
pub struct OnCard {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<flexmesh_device::Link>,
    #[serde(serialize_with = "as_text")]
    pub schedule: flexmesh::Scheduling,
    pub key_loads: u64,
    pub key_switches: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crossover_bytes: Option<Bytes>,
}

/// What only a run of the model has.
#[derive(Serialize)]
pub struct Modelled {
    pub bottleneck: Bottleneck,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link_utilisation: Option<f64>,
    /// The energy of the cores alone over the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core_joules: Option<f64>,
}

/// A run, with what the model and the orchestrator add if they took part.
pub struct Outcome {
    pub run: Run,
    pub modelled: Option<Modelled>,
    pub adaptive: Option<Adapted>,
}

/// What the command line says of a run.
#[derive(Clone)]
pub struct Origin {
    pub trace: String,
    pub reading: ReadOptions,
    pub shaping: Shaping,
    pub(super) backend: Backend,
    pub thresholds_given: bool,
}

impl Origin {
    pub fn modelled(source: &Source, input: &TraceArgs) -> Self {
        Self {
            trace: source.to_string(),
            reading: input.read_options(),
            shaping: input.shaping(),
            backend: Backend::Model,
            thresholds_given: false,
        }
    }
}

/// What was replayed, on what.
#[derive(Serialize)]
pub struct Setup {
    pub trace: String,
    pub reading: ReadOptions,
    pub shaping: Shaping,
    pub(super) backend: Backend,
    pub profile: String,
    pub cipher: String,
    pub area_unit: String,
    pub cores: Vec<String>,
    pub policy: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<Vec<Bytes>>,
    #[serde(skip)]
    pub thresholds_given: bool,
    #[serde(rename = "age_ns", skip_serializing_if = "Option::is_none")]
    pub age: Option<InNanos<Picos>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<usize>,
    pub depth: usize,
}

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub setup: Setup,
    pub requests: u64,
    pub bytes: Bytes,
    pub failed: u64,
    #[serde(flatten)]
    pub real_time: Option<RealTime>,
    #[serde(flatten)]
    pub modelled: Option<Modelled>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adaptive: Option<Adapted>,
    #[serde(rename = "offered_gbps", serialize_with = "in_gbps")]
    pub offered: Option<BitRate>,
    #[serde(rename = "capacity_gbps", serialize_with = "in_gbps")]
    pub capacity: Option<BitRate>,
    pub load: Load,
    #[serde(rename = "throughput_gbps", serialize_with = "in_gbps")]
    pub throughput: BitRate,
    pub latency_ns: InNanos<Latency>,
    pub in_order_latency_ns: InNanos<Latency>,
    pub reorder_peak_bytes: Bytes,
    pub area: f64,
    pub resource_efficiency: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watts: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_efficiency: Option<f64>,
    pub per_core: Vec<CoreReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ciphers: Vec<GroupReport>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tenants: Vec<GroupReport>,
    pub anomalies: Anomalies,
    /// The in-order p99 of the cipher that fares worst.
    #[serde(skip)]
    pub worst_p99: Picos,
    #[serde(skip)]
    pub sizes: Sizes,
    /// The last finish.
    #[serde(skip)]
    pub end: Picos,
}

#[derive(Serialize)]
pub struct CoreReport {
    pub name: String,
    pub requests: u64,
    pub bytes: Bytes,
    pub utilisation: f64,
}

impl Setup {
    fn new(origin: Origin, run: &Run) -> Self {
        let policy = &run.policy;
        Self {
            trace: origin.trace,
            reading: origin.reading,
            shaping: origin.shaping,
            backend: origin.backend,
            profile: run.profile.clone(),
            cipher: run.cipher.clone(),
            area_unit: run.area_unit.clone(),
            cores: run.cores.clone(),
            policy: policy.name().to_string(),
            thresholds: policy.thresholds().map(Vec::from),
            thresholds_given: origin.thresholds_given,
            age: match policy {
                &Policy::Priority { eligibility: Eligibility::Age(age), .. } => Some(InNanos(age)),
                _ => None,
            },
            window: policy.window(),
            depth: run.depth,
        }
    }
}

impl Report {
    pub fn new(
        origin: Origin,
        Outcome { run, modelled, adaptive }: Outcome,
        anomalies: Anomalies,
    ) -> Self {
        let setup = Setup::new(origin, &run);
        let Run { metrics, capacity, area, real_time, .. } = run;
        let throughput = metrics.throughput();
        let watts = run.watts.filter(|&watts| watts > 0.0);
        let names = adaptive.as_ref().map_or_else(|| setup.cores.clone(), Adapted::slot_names);
        let per_core = (names.into_iter().zip(&metrics.cores))
            .map(|(name, core)| CoreReport {
                name,
                requests: core.requests,
                bytes: core.bytes,
                utilisation: metrics.utilisation(core),
            })
            .collect();
        Self {
            setup,
            requests: metrics.requests,
            bytes: metrics.bytes,
            failed: real_time.as_ref().map_or(0, |real| real.failed),
            offered: metrics.offered(),
            capacity,
            load: match &real_time {
                Some(RealTime { kept_pace: false, .. }) if metrics.fell_behind() => {
                    Load::Overloaded
                }
                _ => metrics.load(capacity),
            },
            real_time,
            modelled,
            adaptive,
            throughput,
            latency_ns: InNanos(metrics.latency),
            in_order_latency_ns: InNanos(metrics.in_order_latency),
            reorder_peak_bytes: metrics.reorder_peak,
            area,
            resource_efficiency: throughput.0 / area,
            watts,
            power_efficiency: watts.map(|watts| throughput.gbps() / watts),
            per_core,
            ciphers: GroupReport::all(run.ciphers.iter(), &metrics.ciphers),
            tenants: GroupReport::all(0..metrics.tenants.len(), &metrics.tenants),
            worst_p99: metrics.worst_p99(),
            anomalies,
            end: metrics.last_finish,
            sizes: metrics.sizes,
        }
    }
}

/// Times that JSON gives in nanoseconds.
pub struct InNanos<T>(pub T);

impl Serialize for InNanos<Picos> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        json.serialize_f64(self.0.nanos())
    }
}

impl Serialize for InNanos<Latency> {
    fn serialize<S: Serializer>(&self, json: S) -> Result<S::Ok, S::Error> {
        let Latency { p50, p99, p999, max, mean } = self.0;
        let fields = [("p50", p50), ("p99", p99), ("p999", p999), ("max", max), ("mean", mean)];
        json.collect_map(fields.map(|(name, time)| (name, InNanos(time))))
    }
}

pub fn in_gbps<S: Serializer>(
    rate: &(impl Into<Option<BitRate>> + Copy),
    json: S,
) -> Result<S::Ok, S::Error> {
    (*rate).into().map(BitRate::gbps).serialize(json)
}

fn as_text<S: Serializer>(value: &impl std::fmt::Display, json: S) -> Result<S::Ok, S::Error> {
    json.collect_str(value)
}
