//! Each cipher that has cores of its own has a gate and a scheduler, so that none waits behind another.

use flexmesh_model::{Profile, Tariff};
use flexmesh_scheduler::{Allowance, Gate, Scheduler};
use flexmesh_types::Picos;
use strum::VariantArray;

use crate::{Cipher, CoreKind, Request, core_cipher, estimate};

/// How much work a thread has past the gate among tenants. It is a batch of cheap requests.
const THREAD_HORIZON: Picos = Picos(20_000_000);

pub(crate) struct Class {
    /// Absent for a class that takes whatever no other does.
    pub cipher: Option<Cipher>,
    pub gate: Gate<Request>,
    pub scheduler: Scheduler<Request>,
    /// The speeds of a card's cores for `cipher`.
    profile: Option<Profile>,
}

pub(crate) struct Classes {
    /// Beside a card, the last is that of the spare worker, which needs no scheduler.
    pub all: Vec<Class>,
    /// How many have cores in the list.
    listed: usize,
    /// For each cipher, its class, and what a card's cores take over it.
    routes: [Option<(u8, Option<Tariff>)>; Cipher::VARIANTS.len()],
}

impl Classes {
    /// `ciphers` are empty if there is no card.
    pub fn new(ciphers: &[Cipher]) -> Self {
        let class = |cipher: Option<Cipher>| Class {
            cipher,
            gate: Gate::new(Allowance::of_requests(1)),
            scheduler: Scheduler::default(),
            profile: cipher.and_then(estimate::built_in),
        };
        let route = |number: usize| {
            let (cipher, hardware) =
                (Cipher::VARIANTS[number], core_cipher(Cipher::VARIANTS[number]));
            let is_alike = |&other: &Cipher| hardware.is_some() && core_cipher(other) == hardware;
            let own = ciphers.iter().position(|&other| other == cipher);
            let class = own.or_else(|| ciphers.iter().position(is_alike))?;
            Some((class as u8, estimate::built_in(cipher).map(|profile| profile.tariffs()[0])))
        };
        Self {
            all: ciphers.iter().copied().map(Some).chain([None]).map(class).collect(),
            listed: ciphers.len().max(1),
            routes: std::array::from_fn(route),
        }
    }

    pub fn listed(&self) -> &[Class] {
        &self.all[..self.listed]
    }

    /// The class for a request, and about how long its cores take over it.
    #[inline]
    pub fn route(&self, request: &Request) -> (usize, Picos) {
        let (size, on_cpu) = (request.particulars().size, request.particulars().work);
        match self.routes[request.cipher() as usize] {
            Some((class, None)) => (class.into(), on_cpu),
            Some((class, Some(tariff))) if request.suits_a_card() => {
                (class.into(), tariff.work(size))
            }
            _ => (self.all.len() - 1, on_cpu),
        }
    }

    #[inline]
    pub fn is_spare(&self, class: usize) -> bool {
        class == self.listed
    }

    pub fn held_back(&self) -> usize {
        self.all.iter().map(|class| class.gate.held()).sum()
    }

    pub fn waiting(&self) -> usize {
        self.all.iter().map(|class| class.scheduler.waiting()).sum()
    }

    pub fn committed(&self, core: usize) -> usize {
        self.all.iter().map(|class| class.scheduler.committed(core)).sum()
    }
}

impl Class {
    /// Lets no more past the gate than keeps these cores busy, each with the number of requests that
    /// it runs at once.
    pub fn limit_work(&mut self, cores: &[(CoreKind, usize)], capacity: usize) {
        let allowance = match &self.profile {
            Some(profile) => {
                let largest = profile.tariffs()[0];
                let tariff = |&(kind, tasks): &(CoreKind, usize)| {
                    let known = profile.kinds.iter().find(|known| known.name == kind.to_string());
                    (known.map_or(largest, Tariff::of), tasks)
                };
                largest.allowance(cores.iter().map(tariff))
            }
            None => {
                let servers = cores.len().max(1);
                Allowance { requests: 0, work: Picos(THREAD_HORIZON.0 * servers as u64), servers }
            }
        };
        self.gate.allow(Allowance { requests: capacity, ..allowance });
    }
}
