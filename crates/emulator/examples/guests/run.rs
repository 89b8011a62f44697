//! One random sequence of tasks, through the driver, the shell and the core.

use std::{collections::VecDeque, error::Error, ops::RangeInclusive, sync::Arc};

use flexmesh_cipher::{Cipher, Direction, Key, Operation};
use flexmesh_device::{
    CoreIdentity, CoreSize, Driver, Link, Parts, Task,
    interface::{CoreCipher, Status},
};
use flexmesh_emulator::{Card, CardBus};
use flexmesh_types::Nanos;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const CORE: CoreIdentity = CoreIdentity { cipher: CoreCipher::AesBlock, size: CoreSize::L };
/// The paper's 4 to 64 MiB, divided by 8,192.
const BLOCKS: RangeInclusive<usize> = 32..=512;

/// When the host gives a task to the card. All tasks exist from the start.
#[derive(Clone, Copy)]
pub enum Arrivals {
    /// At the start, so a guest may have several contexts.
    AtOnce,
    /// Once its guest's previous task has ended, so a guest has one context at most.
    ByGuest,
    /// The same, but never before an earlier task of another guest.
    InOrder,
}

impl Arrivals {
    fn next(self, waiting: &mut VecDeque<Encryption>, is_running: &[bool]) -> Option<Encryption> {
        let is_due = |task: &Encryption| !is_running[task.guest];
        match self {
            Self::AtOnce => waiting.pop_front(),
            Self::ByGuest => waiting.remove(waiting.iter().position(is_due)?),
            Self::InOrder => waiting.pop_front_if(|task| is_due(task)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Setup {
    pub cipher: Cipher,
    pub guests: usize,
    pub arrivals: Arrivals,
    pub total_bytes: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    /// The mean time from the start of the run until a task gets a context.
    pub waiting_us: f64,
    pub key_switches: f64,
}

struct Encryption {
    guest: usize,
    key: Arc<[u8; 16]>,
    iv: Vec<u8>,
    message: Vec<u8>,
    expected: Vec<u8>,
}

impl Task for Encryption {
    type Key = [u8; 16];

    fn parts(&mut self) -> Parts<'_, Self::Key> {
        Parts {
            cipher: CORE.cipher,
            variant: self.iv.is_empty().into(),
            key: &self.key,
            opens: false,
            nonce: &self.iv,
            associated: &[],
            message: &mut self.message,
            unused_bits: 0,
            keeps_message: false,
            tag: &mut [],
        }
    }
}

impl Setup {
    /// The guests and lengths depend only on the seed and the number of guests.
    fn tasks(self, seed: u64) -> Result<VecDeque<Encryption>, Box<dyn Error>> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let keys: Vec<Arc<[u8; 16]>> =
            (0..self.guests).map(|_| Arc::new(random.random())).collect();
        let (mut tasks, mut left) = (VecDeque::new(), self.total_bytes);
        while left > 0 {
            let guest = random.random_range(0..self.guests);
            let mut message = vec![0; left.min(16 * random.random_range(BLOCKS))];
            random.fill(&mut message[..]);
            left -= message.len();
            let iv = random.random::<[u8; 16]>()[..self.cipher.nonce_len()].to_vec();
            let (key, mut expected) = (keys[guest].clone(), message.clone());
            Operation {
                key: &Key::new(self.cipher, &*key)?,
                direction: Direction::Seal,
                nonce: &iv,
                associated: &[],
                message: &mut expected,
                tag: &mut [],
                authentic: &mut false,
            }
            .run();
            tasks.push_back(Encryption { guest, key, iv, message, expected });
        }
        Ok(tasks)
    }

    pub fn run(self, seed: u64, is_held: bool) -> Result<Outcome, Box<dyn Error>> {
        let mut driver =
            Driver::open(Box::new(CardBus::new(Card::new(&[CORE], Link::default())?)))?;
        driver.hold_to_one_task(is_held);
        let clock = |driver: &Driver<_>| driver.bus().simulated_time().unwrap_or_default();
        let (mut waiting, start) = (self.tasks(seed)?, clock(&driver));
        let (mut submitted, mut ended) = (Vec::new(), Vec::new());
        let mut is_running = vec![false; self.guests];
        while !waiting.is_empty() || driver.outstanding() > 0 {
            let now = clock(&driver) - start;
            let (mut is_right, ended_before) = (true, ended.len());
            driver.poll(|task: Encryption, ending| {
                is_right &= ending.status == Some(Status::Done) && task.message == task.expected;
                is_running[task.guest] = false;
                ended.push(now);
            })?;
            if !is_right {
                return Err("the card and the software cipher disagree".into());
            }
            while let Some(task) = self.arrivals.next(&mut waiting, &is_running) {
                is_running[task.guest] = true;
                driver.submit(task, Some(0)).map_err(|_| "the driver is full")?;
                submitted.push(now);
            }
            if ended.len() == ended_before {
                driver.ring();
                driver.pause(Nanos(u64::MAX));
            }
        }

        // The slot starts tasks in order, each once it is there and enough others have ended.
        let contexts = if is_held { CORE.tasks() / 4 } else { CORE.tasks() };
        let free_from = std::iter::repeat_n(Nanos(0), contexts).chain(ended);
        let waits = submitted.iter().zip(free_from).map(|(&given, free)| given.max(free).0);
        Ok(Outcome {
            waiting_us: waits.sum::<u64>() as f64 / submitted.len() as f64 / 1e3,
            key_switches: driver.counters()?.slots[0].key_switches.into(),
        })
    }
}
