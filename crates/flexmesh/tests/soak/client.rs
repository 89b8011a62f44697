//! One user of the runtime, who checks all that comes back.

use std::{collections::BTreeMap, num::NonZeroU32, ops::AddAssign};

use flexmesh::{Buffer, Cipher, Error, FlowId, Order, Quota, Runtime};
use futures_util::{FutureExt, StreamExt, stream};
use rand::{Rng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use strum::VariantArray;

use crate::keys::{Outcome, TestKey, bytes, message};

/// Four clients have more keys between them than a card has room for.
const KEYS: usize = 120;
/// The most requests of one action.
pub const BURST: usize = 64;
const FLOWS: u64 = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Ended as they had to: with the right bytes, or refused for their own fault.
    pub right: u64,
    pub card_failed: u64,
    pub queue_full: u64,
    /// Given up by their client, at whatever stage.
    pub cancelled: u64,
    pub keys: u64,
    pub tenants: u64,
}

pub struct Client {
    root: Runtime,
    /// `root`, or a tenant of it.
    runtime: Runtime,
    /// Whether any of its keys may belong to a tenant with a queue limit.
    is_limited: bool,
    favourites: &'static [Cipher],
    keys: Vec<TestKey>,
    random: ChaCha8Rng,
    pub tally: Tally,
}

impl Client {
    pub fn new(
        root: &Runtime,
        favourites: &'static [Cipher],
        is_limited: bool,
        random: ChaCha8Rng,
    ) -> Self {
        let (root, runtime, keys, tally) =
            (root.clone(), root.clone(), Vec::new(), Tally::default());
        let mut client = Self { root, runtime, is_limited, favourites, keys, random, tally };
        client.keys = (0..KEYS).map(|_| client.new_key()).collect();
        client
    }

    /// Its later keys are a new tenant's. The earlier ones stay with theirs.
    pub fn become_new_tenant(&mut self) {
        let weight = NonZeroU32::new(self.random.random_range(1..9)).unwrap();
        let queue_limit =
            if self.is_limited { self.random.random_range(1..20) } else { usize::MAX };
        self.runtime = self.root.tenant(Quota { weight, queue_limit });
        self.tally.tenants += 1;
    }

    pub async fn act(&mut self) {
        let cancels = self.random.random_ratio(1, 4);
        match self.random.random_range(0..6) {
            0 => self.one_by_one(cancels).await,
            1 => self.stream(cancels).await,
            2..4 => self.burst(Order::Any, cancels).await,
            _ => self.burst(Order::PerFlow, cancels).await,
        }
    }

    fn new_key(&mut self) -> TestKey {
        let ciphers =
            if self.random.random_ratio(2, 3) { self.favourites } else { Cipher::VARIANTS };
        self.tally.keys += 1;
        TestKey::new(&self.runtime, *ciphers.choose(&mut self.random).unwrap(), &mut self.random)
    }

    /// Now and then the key is dropped while the request still needs it.
    fn request(&mut self) -> (flexmesh::Request, Outcome) {
        let index = self.random.random_range(0..KEYS);
        let request = self.keys[index].request(&mut self.random);
        if self.random.random_ratio(1, 10) {
            self.keys[index] = self.new_key();
        }
        request
    }

    fn check(&mut self, result: Result<Buffer, Error>, wanted: &Outcome) {
        match result {
            Err(Error::CardFailed) => self.tally.card_failed += 1,
            Err(Error::QueueFull) if self.is_limited => self.tally.queue_full += 1,
            result => {
                assert_eq!(result.as_deref(), wanted.as_deref());
                self.tally.right += 1;
            }
        }
    }

    async fn one_by_one(&mut self, cancels: bool) {
        for _ in 0..4 {
            let (request, wanted) = self.request();
            let running = self.runtime.run(request);
            match if cancels { running.now_or_never() } else { Some(running.await) } {
                Some(result) => self.check(result, &wanted),
                None => self.tally.cancelled += 1,
            }
        }
    }

    async fn burst(&mut self, order: Order, cancels: bool) {
        let mut queue = self.runtime.queue(self.random.random_range(1..=2 * BURST), order);
        let (mut burst, mut done, mut open) = (Vec::new(), Vec::new(), BTreeMap::new());
        for token in 0..self.random.random_range(1..=BURST as u64) {
            let (request, wanted) = self.request();
            burst.push(request.with_token(token).in_flow(FlowId(token % FLOWS)));
            open.insert(token, wanted);
        }
        let given_up = if cancels { self.random.random_range(1..=open.len()) } else { 0 };
        queue.submit(&mut burst);
        while open.len() > given_up {
            assert!(queue.wait(&mut done).await > 0, "{} requests never ended", open.len());
            for done in done.drain(..) {
                let wanted = open.remove(&done.token).expect("a request ends only once");
                let overtook =
                    open.range(..done.token).any(|(token, _)| token % FLOWS == done.token % FLOWS);
                assert!(order == Order::Any || !overtook, "a flow is out of order");
                self.check(done.result, &wanted);
            }
            queue.submit(&mut burst);
        }
        assert_eq!(queue.outstanding() + burst.len(), open.len());
        self.tally.cancelled += queue.outstanding() as u64;
    }

    /// A new channel seals a stream, and its peer opens each message.
    async fn stream(&mut self, cancels: bool) {
        let (runtime, key) = (self.runtime.clone(), bytes(&mut self.random, 32));
        let channel = runtime.channel(Cipher::RoccaS, &key).unwrap();
        let peer = runtime.opener(Cipher::RoccaS, &key, channel.header()).unwrap();
        self.tally.keys += 2;
        let messages = Vec::from_iter((0..16).map(|_| message(&mut self.random)));
        let inputs =
            Vec::from_iter(messages.iter().map(|message| (runtime.buffer(message), *b"header")));
        let mut sealing = channel.seal_stream(stream::iter(inputs));
        let taken =
            if cancels { self.random.random_range(1..messages.len()) } else { messages.len() };
        self.tally.cancelled += (messages.len() - taken) as u64;
        for message in messages.into_iter().take(taken) {
            let opened = match sealing.next().await.expect("each message has its result") {
                Ok(sealed) => {
                    self.tally.right += 1;
                    peer.open(sealed, b"header").await
                }
                failed => failed,
            };
            self.check(opened, &Ok(message));
        }
        assert!(cancels || sealing.next().await.is_none());
    }
}

impl Tally {
    pub fn collected(&self) -> u64 {
        self.right + self.card_failed + self.queue_full
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.right += other.right;
        self.card_failed += other.card_failed;
        self.queue_full += other.queue_full;
        self.cancelled += other.cancelled;
        self.keys += other.keys;
        self.tenants += other.tenants;
    }
}
