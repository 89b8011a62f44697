use std::{fmt, slice, sync::Arc};

use flexmesh_model::{Adaptation, Profile, Stage};
use flexmesh_scheduler::Policy;
use flexmesh_types::Nanos;

use crate::{
    Buffer, Builder, Channel, Cipher, CoreKind, Error, Header, Opener, Order, Queue, Request,
    SetupError, Stats,
    engine::{Engine, Inline},
    pool::Pool,
};

/// A scheduler and its cores. Clones are handles to the same one.
///
/// It runs until [`Runtime::shutdown`], or until it and all its channels and queues are dropped.
#[derive(Clone)]
pub struct Runtime(Arc<Owner>);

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
        Self(Arc::new(Owner { engine, pool: Arc::default() }))
    }

    pub(crate) fn engine(&self) -> &Engine {
        &self.0.engine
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
        Buffer::new(&self.0.pool, capacity)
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
    pub fn reconfigure(&self, policy: Policy, cores: &[CoreKind]) -> Result<(), SetupError> {
        self.0.engine.reconfigure(policy, cores)
    }

    /// Hands the cores and the policy's thresholds to the orchestrator, for good. It goes by `profile`.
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

    /// The speeds of this runtime's kinds of core: the built-in profile `flexmesh` for a card's, and
    /// a quick measurement of `cipher` for threads.
    pub fn profile(&self, cipher: Cipher) -> Profile {
        let state = self.engine().lock();
        let on_card = state.cores.card.as_ref().map(|card| card.slots.cipher);
        let kinds: Vec<_> = state.cores.stats().map(|core| core.kind).collect();
        drop(state);
        crate::estimate::profile(cipher, on_card, &kinds)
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
