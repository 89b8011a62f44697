//! A driver on an emulated card, and requests that know their answers from the software ciphers.

use std::sync::{Arc, Mutex, mpsc::Sender};

use flexmesh_cipher::{Cipher, Direction, Key, Operation};
use flexmesh_device::{
    Bus, BusError, CoreIdentity, Driver, Ending, Error, Memory, Parts, Task,
    interface::{CoreCipher, Status},
};
use flexmesh_emulator::{Card, CardBus, Fault, Link};
use flexmesh_types::Nanos;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn cores(cipher: CoreCipher, sizes: &str) -> Vec<CoreIdentity> {
    sizes.split(',').map(|size| CoreIdentity { cipher, size: size.parse().unwrap() }).collect()
}

pub fn core_cipher(cipher: Cipher) -> CoreCipher {
    match cipher {
        Cipher::RoccaS => CoreCipher::RoccaS,
        Cipher::AesCbc | Cipher::AesEcb => CoreCipher::AesBlock,
        Cipher::Sm4Cbc | Cipher::Sm4Ecb => CoreCipher::Sm4,
        _ => CoreCipher::AesGcm,
    }
}

#[derive(Clone)]
pub struct Job {
    pub number: usize,
    cipher: Cipher,
    pub key: Arc<Vec<u8>>,
    opens: bool,
    nonce: Vec<u8>,
    pub associated: Vec<u8>,
    pub message: Vec<u8>,
    tag: Vec<u8>,
    /// The message and the tag before, and after a success.
    before: (Vec<u8>, Vec<u8>),
    pub after: (Vec<u8>, Vec<u8>),
    pub is_forged: bool,
}

impl Task for Job {
    type Key = Vec<u8>;

    fn parts(&mut self) -> Parts<'_, Vec<u8>> {
        let Self { key, opens, nonce, associated, message, tag, .. } = self;
        Parts {
            variant: matches!(self.cipher, Cipher::AesEcb | Cipher::Sm4Ecb).into(),
            unused_bits: 0,
            keeps_message: false,
            cipher: core_cipher(self.cipher),
            key,
            opens: *opens,
            nonce,
            associated,
            message,
            tag,
        }
    }
}

impl Job {
    /// The same with a shorter message, which a block core must refuse.
    pub fn cut_short(mut self, bytes: usize) -> Self {
        self.message.truncate(self.message.len() - bytes);
        self.before.0.clone_from(&self.message);
        Self { is_forged: true, ..self }
    }

    /// Whether it succeeded, after checking that its bytes are right for how it ended.
    pub fn check(&self, ending: Ending) -> bool {
        let is_done = ending.status == Some(Status::Done);
        let (message, tag) = if is_done { &self.after } else { &self.before };
        assert!(
            self.message == *message && self.tag == *tag,
            "job {} has wrong bytes",
            self.number
        );
        assert!(!(is_done && self.is_forged), "job {} is forged", self.number);
        is_done
    }
}

pub struct Jobs {
    pub random: ChaCha8Rng,
    pub cipher: Cipher,
    keys: Vec<Arc<Vec<u8>>>,
    made: usize,
}

impl Jobs {
    pub fn new(cipher: Cipher, keys: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(keys as u64);
        let lengths = cipher.key_lens().iter().cycle().take(keys);
        let keys = lengths.map(|&length| bytes(&mut random, length).into()).collect();
        Self { random, cipher, keys, made: 0 }
    }

    pub fn seal(&mut self, associated: usize, message: usize) -> Job {
        let key = self.random.random_range(0..self.keys.len());
        self.seal_under(key, associated, message)
    }

    pub fn seal_under(&mut self, key: usize, associated: usize, message: usize) -> Job {
        let Self { random, cipher, .. } = self;
        let key = self.keys[key].clone();
        let (nonce, associated) = (bytes(random, cipher.nonce_len()), bytes(random, associated));
        let (message, tag) = (bytes(random, message), vec![0; cipher.tag_len()]);
        let mut after = (message.clone(), tag.clone());
        Operation {
            key: &Key::new(*cipher, &key).unwrap(),
            direction: Direction::Seal,
            nonce: &nonce,
            associated: &associated,
            message: &mut after.0,
            tag: &mut after.1,
            authentic: &mut false,
        }
        .run();
        self.made += 1;
        let (number, before) = (self.made - 1, (message.clone(), tag.clone()));
        let (cipher, opens, is_forged) = (*cipher, false, false);
        Job {
            number,
            cipher,
            key,
            opens,
            nonce,
            associated,
            message,
            tag,
            before,
            after,
            is_forged,
        }
    }

    pub fn open(&mut self, associated: usize, message: usize, is_forged: bool) -> Job {
        let job = self.seal(associated, message);
        let (message, mut tag) = job.after.clone();
        if is_forged {
            tag[0] ^= 1;
        }
        let (before, after) = ((message.clone(), tag.clone()), (job.before.0.clone(), tag.clone()));
        Job { opens: true, message, tag, before, after, is_forged, ..job }
    }

    /// Seals, opens and forgeries, most of them short.
    pub fn mixed(&mut self, count: usize) -> Vec<Job> {
        let job = |_| {
            let mut length = |most: &[usize]| {
                let most = most[self.random.random_range(0..most.len())];
                self.random.random_range(0..=most)
            };
            let (associated, message) = (length(&[0, 0, 70]), length(&[0, 70, 70, 1500, 5000]));
            match self.random.random_range(0..5) {
                0..2 => self.seal(associated, message),
                kind => self.open(associated, message, kind == 4),
            }
        };
        (0..count).map(job).collect()
    }
}

fn bytes(random: &mut ChaCha8Rng, len: usize) -> Vec<u8> {
    (0..len).map(|_| random.random()).collect()
}

/// Shows a test the pool and the register writes.
struct Tap(CardBus, Arc<Mutex<Seen>>);

#[derive(Default)]
pub struct Seen {
    pub pool: Option<Memory>,
    pub writes: Vec<(u32, u32)>,
}

impl Bus for Tap {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        self.0.read(offset)
    }
    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        self.1.lock().unwrap().writes.push((offset, value));
        self.0.write(offset, value)
    }
    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        Ok(self.1.lock().unwrap().pool.insert(self.0.map(len)?).clone())
    }
    fn reset(&mut self) -> Result<(), BusError> {
        self.0.reset()
    }
    fn wait(&mut self, at_most: Nanos) -> Result<(), BusError> {
        self.0.wait(at_most)
    }
    fn waker(&self) -> std::task::Waker {
        self.0.waker()
    }
    fn pause(&mut self, at_most: Nanos) {
        self.0.pause(at_most);
    }
    fn patience(&self) -> Nanos {
        self.0.patience()
    }
    fn simulated_time(&self) -> Option<Nanos> {
        self.0.simulated_time()
    }
}

pub struct Host {
    pub driver: Driver<Job>,
    pub faults: Sender<Fault>,
    pub seen: Arc<Mutex<Seen>>,
    pub uses_interrupts: bool,
    pub leaves_to_card: fn(&Job) -> bool,
    pub errors: Vec<Error>,
    slots: usize,
}

impl Host {
    pub fn new(cores: &[CoreIdentity]) -> Self {
        Self::behind(cores, Link::default())
    }

    pub fn behind(cores: &[CoreIdentity], link: Link) -> Self {
        let (card, seen) = (Card::new(cores, link).unwrap(), Arc::<Mutex<Seen>>::default());
        let faults = card.injector();
        let driver = Driver::open(Box::new(Tap(CardBus::new(card), seen.clone()))).unwrap();
        Self {
            driver,
            faults,
            seen,
            uses_interrupts: false,
            leaves_to_card: |_| false,
            errors: Vec::new(),
            slots: cores.len(),
        }
    }

    pub fn now(&self) -> Nanos {
        self.driver.bus().simulated_time().unwrap()
    }

    /// Serves the jobs on the slots in turn, resetting the card when it fails. Checks that each ends
    /// exactly once with the right bytes, and gives them back in the order of their ends.
    pub fn serve(&mut self, jobs: Vec<Job>) -> Vec<(Job, Ending)> {
        let mut numbers: Vec<_> = jobs.iter().map(|job| job.number).collect();
        let (mut waiting, mut ended) = (std::collections::VecDeque::from(jobs), Vec::new());
        while ended.len() < numbers.len() {
            while let Some(job) = waiting.pop_front() {
                let slot =
                    Some((job.number % self.slots) as u8).filter(|_| !(self.leaves_to_card)(&job));
                if let Err(job) = self.driver.submit(job, slot) {
                    waiting.push_front(job);
                    break;
                }
            }
            let before = ended.len();
            if let Err(error) = self.driver.poll(|job, ending| ended.push((job, ending))) {
                self.errors.push(error);
                self.driver.reset().unwrap();
            } else if ended.len() == before && self.uses_interrupts {
                self.driver.wait(Nanos(u64::MAX));
            } else if ended.len() == before {
                self.driver.pause(Nanos(u64::MAX));
            }
        }
        ended.iter().for_each(|(job, ending)| _ = job.check(*ending));
        let mut seen: Vec<_> = ended.iter().map(|(job, _)| job.number).collect();
        seen.sort();
        numbers.sort();
        assert_eq!((seen, self.driver.outstanding()), (numbers, 0));
        ended
    }

    /// As `serve`, where only forgeries may fail.
    pub fn serve_all(&mut self, jobs: Vec<Job>) -> Vec<(Job, Ending)> {
        let errors = self.errors.len();
        let ended = self.serve(jobs);
        assert_eq!(self.errors.len(), errors, "{:?}", self.errors);
        for (job, ending) in &ended {
            let expected = if job.is_forged { Status::Refused } else { Status::Done };
            assert_eq!(ending.status, Some(expected), "job {}", job.number);
        }
        ended
    }

    pub fn pool_holds(&self, bytes: &[u8]) -> bool {
        pool_holds(&self.seen, bytes)
    }
}

pub fn pool_holds(seen: &Mutex<Seen>, bytes: &[u8]) -> bool {
    let pool = seen.lock().unwrap().pool.clone().unwrap();
    let mut copy = vec![0; pool.size()];
    pool.read(0, &mut copy);
    copy.chunks(32).any(|beat| beat == &bytes[..32])
}
