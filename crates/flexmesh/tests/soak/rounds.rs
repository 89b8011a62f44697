//! In a round the clients act at once while the runtime is reconfigured. Between rounds it is idle.

use std::{
    env, mem,
    num::NonZeroUsize,
    panic, thread,
    time::{Duration, Instant},
};

use flexmesh::{Builder, Bytes, Cipher, Core, Job, Policy, Rank, Runtime};
use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use tokio::task::JoinSet;

use crate::{
    client::{BURST, Client, Tally},
    keys::LONGEST,
    memory::Peaks,
};

const CLIENTS: usize = 4;
/// Small enough that requests are held back.
const CAPACITY: NonZeroUsize = NonZeroUsize::new(48).unwrap();
/// A round that takes longer has lost a request or a wake-up.
const PATIENCE: Duration = Duration::from_secs(120);
/// Until then the runtime has no tenants, which is a mode of its own.
const TENANTS_FROM: f64 = 0.1;
const WARM_FROM: f64 = 0.4;

pub struct Soak {
    pub runtime: Runtime,
    pub random: ChaCha8Rng,
    tokio: tokio::runtime::Runtime,
    clients: Vec<Client>,
    core_lists: Vec<Vec<Core>>,
    actions: usize,
    started: Instant,
    /// From 0 to 1.
    progress: f64,
    rounds: u32,
    changes: u64,
    tally: Tally,
    /// By the runtime's own count.
    finished: u64,
    memory: Peaks,
}

fn setting(name: &str) -> Option<u64> {
    Some(env::var(format!("FLEXMESH_SOAK_{name}")).ok()?.parse().expect("it is a number"))
}

impl Soak {
    /// Most keys are of the `favourites`. Each client takes so many `actions` in a round.
    pub fn new(
        builder: Builder,
        core_lists: Vec<Vec<Core>>,
        favourites: &'static [Cipher],
        actions: usize,
    ) -> Self {
        let runtime = builder.cores(core_lists[0].clone()).capacity(CAPACITY).build().unwrap();
        let mut random = ChaCha8Rng::seed_from_u64(setting("SEED").unwrap_or(1));
        let client = |index| {
            Client::new(&runtime, favourites, index == 1, ChaCha8Rng::from_rng(&mut random))
        };
        let clients = (0..CLIENTS).map(client).collect();
        // The pool grows to the most that was ever in use, which is no leak.
        for size in (8..=LONGEST.ilog2()).map(|power| 1 << power) {
            drop(Vec::from_iter((0..2 * CLIENTS * BURST).map(|_| runtime.empty_buffer(size))));
        }
        let tokio = tokio::runtime::Builder::new_multi_thread().worker_threads(2).build().unwrap();
        let (started, tally, memory) = (Instant::now(), Tally::default(), Peaks::default());
        Self {
            runtime,
            random,
            tokio,
            clients,
            core_lists,
            actions,
            started,
            progress: 0.0,
            rounds: 0,
            changes: 0,
            finished: 0,
            tally,
            memory,
        }
    }

    /// Whether there is time left, or in the short form, any of so many `rounds`.
    pub fn goes_on(&mut self, rounds: u32) -> bool {
        self.progress = match setting("SECONDS") {
            Some(seconds) => self.started.elapsed().as_secs_f64() / seconds as f64,
            None => f64::from(self.rounds) / f64::from(rounds),
        };
        self.progress < 1.0
    }

    pub fn round(&mut self, card_may_fail: bool) {
        let failed = self.round_with(|| ());
        assert!(card_may_fail || failed == 0, "{failed} requests failed on a sound card");
    }

    /// Calls `strike` while the clients are at work. Says how many requests the card failed.
    pub fn round_with(&mut self, strike: impl FnOnce()) -> u64 {
        let (before, deadline) = (self.runtime.stats().finished, Instant::now() + PATIENCE);
        let mut tasks = JoinSet::new();
        for (index, mut client) in mem::take(&mut self.clients).into_iter().enumerate() {
            if index > 0 && self.progress >= TENANTS_FROM {
                client.become_new_tenant();
            }
            let actions = self.actions;
            let work = async move {
                for _ in 0..actions {
                    client.act().await;
                }
                (index, client)
            };
            tasks.spawn_on(work, self.tokio.handle());
        }
        // How many changes fit in a round depends on the machine, so they have a source of their own.
        let mut random = ChaCha8Rng::from_rng(&mut self.random);
        let (mut strike, mut ended) = (Some(strike), Vec::new());
        while !tasks.is_empty() || !self.is_idle() {
            assert!(Instant::now() < deadline, "the round hangs: {:?}", self.runtime.stats());
            thread::sleep(Duration::from_micros(random.random_range(0..4000)));
            strike.take().into_iter().for_each(|strike| strike());
            self.reconfigure(&mut random);
            ended.extend(std::iter::from_fn(|| tasks.try_join_next()).map(Result::unwrap));
        }
        ended.sort_by_key(|&(index, _)| index);
        self.clients = ended.into_iter().map(|(_, client)| client).collect();

        let mut tally = Tally::default();
        self.clients.iter_mut().for_each(|client| tally += mem::take(&mut client.tally));
        let finished = self.runtime.stats().finished - before;
        assert!(finished >= tally.collected(), "only {finished} ended: {tally:?}");
        // A cancelled request on a core that is no longer listed may end in a later round.
        self.tally += tally;
        self.finished += finished;
        assert!(self.finished <= self.tally.collected() + self.tally.cancelled, "too many ended");
        self.rounds += 1;
        self.memory.sample(self.progress >= WARM_FROM);
        tally.card_failed
    }

    /// Has the card serve requests until several in a row succeed, so that a fault has struck.
    #[cfg(all(feature = "rtl", target_os = "linux"))]
    pub fn await_recovery(&mut self) {
        self.runtime.reconfigure(Policy::Fifo, &self.core_lists[0]).unwrap();
        let channel = self.runtime.channel(Cipher::RoccaS, &[1; 32]).unwrap();
        let succeeds =
            || self.tokio.block_on(channel.seal(self.runtime.buffer(&[0; 100]), b"")).is_ok();
        assert!((0..3).any(|_| (0..8).all(|_| succeeds())), "{:?}", self.runtime.stats().card);
    }

    pub fn finish(self, name: &str) {
        self.tokio.block_on(self.runtime.shutdown());
        let Self { rounds, changes, tally, memory, .. } = &self;
        let seconds = self.started.elapsed().as_secs();
        println!(
            "{name}: {seconds} s, {rounds} rounds, {changes} reconfigurations, {tally:?}, {memory}"
        );
        assert!(memory.is_flat(), "{memory}");
        assert!(tally.right > 0 && tally.cancelled > 0 && tally.tenants > 0);
    }

    fn is_idle(&self) -> bool {
        let stats = self.runtime.stats();
        stats.held_back + stats.waiting == 0 && stats.cores.iter().all(|core| core.committed == 0)
    }

    fn reconfigure(&mut self, random: &mut impl Rng) {
        let cores = self.core_lists.choose(random).unwrap();
        let boundaries =
            cores.windows(2).filter(|two| two[0].cipher == two[1].cipher && two[0] != two[1]);
        let thresholds = boundaries.map(|_| Bytes(random.random_range(0..1500))).collect();
        let policy = match random.random_range(0..7) {
            0 => Policy::RoundRobin,
            1 => Policy::Fifo,
            2 => Policy::SizeSplit { thresholds },
            3 => Policy::Steal { thresholds },
            4 => Policy::priority(thresholds),
            5 => {
                let (rank, eligibility) = (Rank::custom(rank_that_panics), Default::default());
                Policy::Priority { thresholds, window: 16, rank, eligibility }
            }
            _ => Policy::Match { window: random.random_range(1..64) },
        };
        self.runtime.reconfigure(policy, cores).unwrap();
        self.changes += 1;
    }
}

fn rank_that_panics(job: &Job) -> u32 {
    match job.size.0 % 16 {
        // This way prints nothing.
        0 => panic::resume_unwind(Box::new(())),
        rank => rank as u32,
    }
}
