//! The figures of each cipher and each tenant.

use flexmesh_histogram::{SizeCounter, Times};
use flexmesh_types::{Bytes, Picos};

use crate::{Deal, Latency, Metrics, Profile, Served, Tariff, Tenants};

const RECENT: usize = 4096;

/// What came of the requests of one cipher or one tenant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Group {
    /// How many there were.
    pub requests: u64,
    /// Their summed size.
    pub bytes: Bytes,
    /// The seconds that they take by the [`Tariff`] of their cipher's largest kind of core.
    pub work: f64,
    /// From arrival to finish.
    pub latency: Latency,
    /// From arrival to release.
    pub in_order_latency: Latency,
}

pub(crate) struct Groups {
    deal: Deal,
    tariffs: Vec<Tariff>,
    tenants: Tenants,
    by_cipher: Vec<(Tally, SizeCounter)>,
    by_tenant: Vec<Tally>,
}

#[derive(Default)]
struct Tally {
    group: Group,
    /// Both latencies of the latest requests. The histograms of thousands of tenants would be mostly
    /// empty, and would miss the cache.
    recent: Vec<[Picos; 2]>,
    histograms: Option<[Times; 2]>,
}

impl Groups {
    /// `None` if there is one cipher and no tenant.
    pub fn new(profile: &Profile, tenants: &Tenants) -> Option<Self> {
        let ciphers = if profile.is_mix() { profile.deal.takers() } else { 0 };
        (ciphers + tenants.0.len() > 0).then(|| Self {
            deal: profile.deal.clone(),
            tariffs: profile.tariffs(),
            tenants: tenants.clone(),
            by_cipher: (0..ciphers).map(|_| Default::default()).collect(),
            by_tenant: tenants.0.iter().map(|_| Tally::default()).collect(),
        })
    }

    #[inline(never)]
    pub fn add(&mut self, served: &Served, release: Picos) {
        let (job, cipher) = (served.job, self.deal.of(served.job.flow));
        let of_cipher = self.by_cipher.get_mut(cipher).map(|(tally, sizes)| {
            sizes.add(job.size);
            tally
        });
        let of_tenant = self.tenants.of(job.flow).map(|tenant| &mut self.by_tenant[tenant]);
        for tally in of_cipher.into_iter().chain(of_tenant) {
            tally.group.requests += 1;
            tally.group.bytes += job.size;
            tally.group.work += self.tariffs[cipher].work(job.size).seconds();
            tally.recent.push([served.finish - job.arrival, release - job.arrival]);
            if tally.recent.len() == RECENT {
                tally.flush();
            }
        }
    }

    pub fn report(self, metrics: &mut Metrics) {
        let of_cipher = |(tally, sizes): (Tally, SizeCounter)| (tally.sum_up(), sizes.sizes());
        (metrics.ciphers, metrics.cipher_sizes) = self.by_cipher.into_iter().map(of_cipher).unzip();
        metrics.tenants = self.by_tenant.into_iter().map(Tally::sum_up).collect();
    }
}

impl Tally {
    fn flush(&mut self) -> &[Times; 2] {
        let histograms = self.histograms.get_or_insert_default();
        for [latency, in_order] in self.recent.drain(..) {
            histograms[0].add(latency.0);
            histograms[1].add(in_order.0);
        }
        histograms
    }

    fn sum_up(mut self) -> Group {
        let [latency, in_order_latency] = self.flush().each_ref().map(Latency::of);
        Group { latency, in_order_latency, ..self.group }
    }
}
