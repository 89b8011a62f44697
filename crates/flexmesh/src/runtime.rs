use std::{fmt, slice, sync::Arc};

use flexmesh_model::{Adaptation, Profile, Stage};
use flexmesh_scheduler::Policy;
use flexmesh_types::Nanos;

use crate::{
    Buffer, Builder, Channel, Cipher, Core, Error, Header, Opener, Order, Queue, Quota, Request,
    SetupError, Stats,
    engine::{Engine, Inline},
    pool::Pool,
    tenant::Tenant,
};

/// A scheduler and its cores. Clones are handles to the same one.
///
/// It runs until [`Runtime::shutdown`], or until it and all its channels and queues are dropped.
#[derive(Clone)]
pub struct Runtime {
    owner: Arc<Owner>,
    /// Whose keys this handle makes.
    pub(crate) tenant: Option<Arc<Tenant>>,
}

/// Workers share the engine but not this, so it goes with the last user.
struct Owner {
    engine: Arc<Engine>,
    pool: Arc<Pool>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.engine.close();
    }
}

impl Runtime {
    /// Starts a runtime with the default settings.
    pub fn new() -> Result<Self, SetupError> {
        Self::builder().build()
    }

    /// The default settings, to be changed.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn around(engine: Arc<Engine>) -> Self {
        Self { owner: Arc::new(Owner { engine, pool: Arc::default() }), tenant: None }
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.owner.engine
    }

    /// A handle for a new tenant. The channels and keys made through it share one `quota`, whichever
    /// queue their requests take.
    ///
    /// From the first tenant on, the cores get only enough requests to keep busy, and tenants take
    /// turns for that room. Requests of no tenant count as one of weight 1 for each queue.
    pub fn tenant(&self, quota: Quota) -> Self {
        self.engine().lock().expect_tenants();
        Self { owner: self.owner.clone(), tenant: Some(Tenant::new(quota).into()) }
    }

    /// A new channel for sealing. `key` is a uniformly random secret, not a password, of at least
    /// [`Cipher::key_len`] bytes. It is not kept.
    pub fn channel(&self, cipher: Cipher, key: &[u8]) -> Result<Channel, SetupError> {
        Channel::new(self, cipher, key)
    }

    /// Opens what the channel with this cipher, key and header sealed, here or elsewhere.
    pub fn opener(&self, cipher: Cipher, key: &[u8], header: Header) -> Result<Opener, SetupError> {
        Opener::new(self, cipher, key, header)
    }

    /// A pooled buffer with a copy of `bytes`.
    #[inline]
    pub fn buffer(&self, bytes: &[u8]) -> Buffer {
        let mut buffer = self.empty_buffer(bytes.len());
        buffer.extend_from_slice(bytes);
        buffer
    }

    /// A pooled buffer that can take `capacity` bytes, and be sealed, without allocating.
    #[inline]
    pub fn empty_buffer(&self, capacity: usize) -> Buffer {
        Buffer::new(&self.owner.pool, capacity)
    }

    /// A queue for bursts that holds up to `capacity` requests, and at least one.
    pub fn queue(&self, capacity: usize, order: Order) -> Queue {
        Queue::new(self.clone(), capacity.max(1), order)
    }

    /// Serves one request.
    ///
    /// If the future is dropped, the request is withdrawn or its result is discarded.
    pub async fn run(&self, mut request: Request) -> Result<Buffer, Error> {
        // A loop of requests that run at once must still let other tasks in.
        tokio::task::coop::consume_budget().await;
        if self.engine().choose_inline(slice::from_ref(&request)) == Inline::All {
            let service = self.engine().run_inline(slice::from_mut(&mut request), self.now()).0;
            return request.complete(service).result;
        }
        let (mut queue, mut done) = (self.queue(1, Order::Any), Vec::with_capacity(1));
        queue.submit(&mut vec![request]);
        queue.wait(&mut done).await;
        done.pop().expect("the request completes").result
    }

    /// Changes the policy, its thresholds and the cores, with nothing lost or stopped.
    ///
    /// Waiting requests are queued again in their order. A core that is no longer listed finishes
    /// what it has and then sleeps. On an error, nothing changes.
    pub fn reconfigure(
        &self,
        policy: Policy,
        cores: &[impl Into<Core> + Copy],
    ) -> Result<(), SetupError> {
        let cores: Vec<_> = cores.iter().map(|&core| core.into()).collect();
        self.owner.engine.reconfigure(policy, &cores)
    }

    /// Hands the cores and the policy's thresholds to the orchestrator, for good. It goes by
    /// `profile`, which for cores of several ciphers is their [mix](Profile::mix), in their order.
    ///
    /// Only the simulated card can load other cores; everywhere else they are parked and resumed.
    /// The settings come back as the back end allows them.
    pub fn adapt(&self, settings: Adaptation, profile: &Profile) -> Result<Adaptation, SetupError> {
        self.engine().lock().start_adapting(profile, settings, self.now())
    }

    /// How the orchestrator has arranged the cores over time: the latest 100,000 stages.
    pub fn stages(&self) -> Vec<Stage> {
        self.engine().lock().stages()
    }

    /// The speeds of the kinds of core that serve `cipher`: the built-in profile `flexmesh` for a
    /// card's, and a quick measurement for threads.
    pub fn profile(&self, cipher: Cipher) -> Profile {
        let cores = self.stats().cores;
        let own = cores.iter().filter(|core| core.cipher.is_none_or(|its| its == cipher));
        crate::estimate::profile(cipher, &own.map(|core| core.kind).collect::<Vec<_>>())
    }

    /// What the runtime has done and is doing.
    pub fn stats(&self) -> Stats {
        self.engine().stats()
    }

    /// The time since the runtime started: by the wall clock, or that of a simulated card.
    #[inline]
    pub fn now(&self) -> Nanos {
        self.engine().now()
    }

    /// Refuses new requests, serves all accepted ones, and ends the workers. Results can still be
    /// collected afterwards. Once polled, the shutdown goes on even if the future is dropped.
    pub async fn shutdown(&self) {
        self.engine().close();
        self.engine().workers_ended().await;
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}
