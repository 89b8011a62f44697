use flexmesh_histogram::Sizes;
use flexmesh_types::{Bytes, Picos};

use crate::{CoreKind, Curve};

/// The host's CPU time with and without a card.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Offload {
    /// With every request served on the CPU.
    pub software_seconds: f64,
    /// With every request handed to the card.
    pub offload_seconds: f64,
    /// With only those from the break-even size on handed to the card.
    pub selective_seconds: f64,
    /// From this size up to the largest that the CPU's profile times whole, handing a request over
    /// takes the host less time than serving it.
    pub break_even: Option<Bytes>,
    /// How many requests have at least that size.
    pub requests_past: u64,
}

impl Offload {
    /// Weighs serving `sizes` on a `cpu` core against the `host_time` of handing each to a card.
    pub fn weigh(cpu: &CoreKind, host_time: &Curve, sizes: &Sizes) -> Self {
        let break_even = break_even(cpu, host_time);
        let is_past = |size| break_even.is_some_and(|least| size >= least);
        let total = |time: &dyn Fn(Bytes) -> Picos| {
            sizes.iter().map(|&(size, count)| time(size).seconds() * count as f64).sum()
        };
        Self {
            software_seconds: total(&|size| cpu.service_time(size)),
            offload_seconds: total(&|size| host_time.at(size)),
            selective_seconds: total(&|size| match is_past(size) {
                true => host_time.at(size),
                false => cpu.service_time(size),
            }),
            break_even,
            requests_past: sizes.iter().filter(|bin| is_past(bin.0)).map(|bin| bin.1).sum(),
        }
    }
}

/// Both times are linear between the points of the two curves, so the last crossing lies just above
/// the last point at which the card does not pay.
fn break_even(cpu: &CoreKind, host_time: &Curve) -> Option<Bytes> {
    let pays = |size| host_time.at(Bytes(size)) < cpu.service_time(Bytes(size));
    let points =
        cpu.service.0.iter().chain(&host_time.0).map(|&(size, _)| size.min(cpu.max_request));
    let Some(mut loses) = points.filter(|&size| !pays(size)).max() else { return Some(Bytes(0)) };
    let mut wins = Some(cpu.max_request).filter(|&largest| largest > loses)?;
    while wins - loses > 1 {
        let size = loses.midpoint(wins);
        *(if pays(size) { &mut wins } else { &mut loses }) = size;
    }
    Some(Bytes(wins))
}
