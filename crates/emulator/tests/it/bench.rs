//! A test bench that feeds a core and collects what it gives.

use flexmesh_cipher::{Cipher, Direction, Purpose};
use flexmesh_emulator::{Command, Core, Response};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use crate::request::{Request, variant_3gpp};

/// A core that does nothing for this many cycles has nothing left to do.
const QUIET_CYCLES: usize = 400;

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A core's entry in `hls/cores.toml`.
#[derive(Clone, Deserialize)]
pub struct Listing {
    pub cipher: String,
    pub size: String,
    pub top: String,
    /// Only a block core has any.
    #[serde(default)]
    pub units: usize,
    pub cycles_per_block: usize,
    pub block_bytes: usize,
}

impl Listing {
    /// The software ciphers that the core serves.
    pub fn ciphers(&self) -> &'static [Cipher] {
        match self.cipher.as_str() {
            "rocca-s" => &[Cipher::RoccaS],
            "aes-gcm" => &[Cipher::Aes128Gcm, Cipher::Aes256Gcm],
            "aes-3gpp" => &[Cipher::Nea2, Cipher::Nia2],
            "snow-3g" => &[Cipher::Nea1, Cipher::Nia1],
            "zuc" => &[Cipher::Nea3, Cipher::Nia3],
            "aes-block" => &[Cipher::AesCbc, Cipher::AesEcb],
            "sm4" => &[Cipher::Sm4Cbc, Cipher::Sm4Ecb],
            cipher => panic!("no software cipher checks {cipher}"),
        }
    }
}

/// The odds that each side does nothing in a cycle.
#[derive(Clone, Copy, Default)]
pub struct Stalls {
    pub sender: f64,
    pub receiver: f64,
}

/// The cycles in which beats passed, from 0.
#[derive(Debug, Default, PartialEq)]
pub struct Timeline {
    pub commands: Vec<usize>,
    pub responses: Vec<usize>,
}

pub struct Bench {
    pub listing: Listing,
    pub cipher: Cipher,
    pub core: Core,
    pub stalls: Stalls,
    random: ChaCha8Rng,
}

/// A bench for each core and each of its ciphers.
fn benches_where(is_wanted: fn(Cipher) -> bool) -> Vec<Bench> {
    #[derive(Deserialize)]
    struct List {
        core: Vec<Listing>,
    }
    let list: List = toml::from_str(include_str!("../../../../hls/cores.toml")).unwrap();
    let pairs =
        list.core.iter().flat_map(|core| core.ciphers().iter().map(move |&cipher| (core, cipher)));
    pairs.filter(|pair| is_wanted(pair.1)).map(|(core, cipher)| Bench::new(core, cipher)).collect()
}

/// Those of the cores that have one context.
pub fn benches() -> Vec<Bench> {
    benches_where(|cipher| cipher.purpose() != Purpose::Unauthenticated)
}

pub fn block_benches() -> Vec<Bench> {
    benches_where(|cipher| cipher.purpose() == Purpose::Unauthenticated)
}

/// Those of the ciphers that take associated data and whole bytes.
pub fn aead_benches() -> impl Iterator<Item = Bench> {
    benches().into_iter().filter(|bench| variant_3gpp(bench.cipher).is_none())
}

pub fn nea_nia_benches() -> impl Iterator<Item = Bench> {
    benches().into_iter().filter(|bench| variant_3gpp(bench.cipher).is_some())
}

impl Bench {
    fn new(listing: &Listing, cipher: Cipher) -> Self {
        let core = Core::new(&listing.top).unwrap();
        Self {
            listing: listing.clone(),
            cipher,
            core,
            stalls: Stalls::default(),
            random: seeded(0),
        }
    }

    /// A request of the given lengths, whose key and content come from the seed.
    pub fn request(&self, seed: u64, direction: Direction, ad: usize, message: usize) -> Request {
        Request::random(&mut seeded(seed), self.cipher, direction, ad, message)
    }

    /// Sends all the commands and waits for the core to fall quiet.
    pub fn run_timed(&mut self, commands: &[Command]) -> (Vec<Response>, Timeline) {
        let (mut responses, mut timeline) = (Vec::new(), Timeline::default());
        let (mut offer, mut untaken) = (None, None);
        let (mut now, mut last_beat) = (0, 0);
        while now < last_beat + QUIET_CYCLES {
            if !self.random.random_bool(self.stalls.sender) {
                offer = commands.get(timeline.commands.len()).copied();
            }
            let ready = !self.random.random_bool(self.stalls.receiver);
            let cycle = self.core.cycle(offer, ready);
            assert!(untaken.is_none() || untaken == cycle.response, "a waiting response changed");
            untaken = cycle.response;
            if cycle.took_command {
                timeline.commands.push(now);
                (offer, last_beat) = (None, now);
            }
            if let Some(response) = untaken.take_if(|_| ready) {
                responses.push(response);
                timeline.responses.push(now);
                last_beat = now;
                assert!(responses.len() <= timeline.commands.len(), "a response to no command");
            }
            now += 1;
        }
        assert_eq!(timeline.commands.len(), commands.len(), "{} is stuck", self.listing.top);
        (responses, timeline)
    }

    /// Sends the commands for this many cycles, and leaves the core in the middle of its work.
    pub fn run_partly(&mut self, commands: &[Command], cycles: usize) {
        let mut commands = commands.iter().copied().peekable();
        for _ in 0..cycles {
            let cycle = self.core.cycle(commands.peek().copied(), true);
            commands.next_if(|_| cycle.took_command);
        }
    }

    pub fn run(&mut self, commands: &[Command]) -> Vec<Response> {
        self.run_timed(commands).0
    }

    #[track_caller]
    pub fn assert_gives(&mut self, commands: &[Command], expected: &[Response]) {
        let responses = self.run(commands);
        let top = &self.listing.top;
        for (index, (response, expected)) in responses.iter().zip(expected).enumerate() {
            assert_eq!(response, expected, "response {index} of {top}");
        }
        assert_eq!(responses.len(), expected.len(), "the number of responses of {top}");
    }

    /// Runs the requests back to back, loading a key only where it changes.
    #[track_caller]
    pub fn assert_serves(&mut self, requests: &[Request]) {
        let mut commands = Vec::new();
        for same_key in requests.chunk_by(|a, b| a.answer.key == b.answer.key) {
            commands.push(same_key[0].load_key());
            commands.extend(same_key.iter().flat_map(Request::commands));
        }
        let expected: Vec<_> = requests.iter().flat_map(Request::responses).collect();
        self.assert_gives(&commands, &expected);
    }
}
