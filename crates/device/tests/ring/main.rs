//! The driver's rings, frames and shared memory over a mock bus, small enough for Miri.

mod card;

use std::{collections::BTreeSet, sync::Arc};

use card::{LIE, MockBus, REFUSE, invert_ends};
use flexmesh_device::{
    Driver, Ending, Error, Memory, Parts, Task,
    interface::{CoreCipher, Status, limit},
};
use flexmesh_types::Nanos;

struct Job {
    number: u32,
    key: Arc<Vec<u8>>,
    nonce: [u8; 5],
    message: Vec<u8>,
    tag: [u8; 5],
}

impl Job {
    fn new(number: u32, fate: u8, len: usize, key: &Arc<Vec<u8>>) -> Self {
        let [a, b, c, d] = number.to_le_bytes();
        Self {
            number,
            key: key.clone(),
            nonce: [fate, a, b, c, d],
            message: vec![a; len],
            tag: [0; 5],
        }
    }

    fn check(mut self, Ending { status, .. }: Ending) -> u32 {
        let is_done = status == Some(Status::Done);
        assert_eq!(is_done, self.nonce[0] == 0, "{status:?}");
        if is_done {
            invert_ends(&mut self.message);
        }
        assert!(self.message == vec![self.nonce[1]; self.message.len()], "job {}", self.number);
        assert_eq!(self.tag, if is_done { self.nonce } else { [0; 5] });
        self.number
    }
}

impl Task for Job {
    type Key = Vec<u8>;

    fn parts(&mut self) -> Parts<'_, Vec<u8>> {
        Parts {
            cipher: CoreCipher::RoccaS,
            variant: 0,
            key: &self.key,
            opens: false,
            nonce: &self.nonce,
            associated: &self.nonce[..self.number as usize % 3],
            message: &mut self.message,
            unused_bits: 0,
            keeps_message: false,
            tag: &mut self.tag,
        }
    }
}

/// Submits until the driver is full, and checks that each job ends once. Says whether it was.
fn serve(driver: &mut Driver<Job>, jobs: impl Iterator<Item = Job>) -> bool {
    let (mut outstanding, mut was_full) = (BTreeSet::new(), false);
    let collect = |driver: &mut Driver<Job>, outstanding: &mut BTreeSet<u32>| {
        driver.poll(|job, ending| assert!(outstanding.remove(&job.check(ending)))).unwrap();
        driver.wait(Nanos(1));
    };
    for mut job in jobs {
        outstanding.insert(job.number);
        while let Err(refused) = driver.submit(job, Some(0)) {
            (job, was_full) = (refused, true);
            collect(driver, &mut outstanding);
        }
    }
    while !outstanding.is_empty() {
        collect(driver, &mut outstanding);
    }
    assert_eq!(driver.outstanding(), 0);
    was_full
}

fn open() -> (Driver<Job>, Memory, Arc<Vec<u8>>) {
    let bus = MockBus::default();
    let memory = bus.memory.clone();
    (Driver::open(Box::new(bus)).unwrap(), memory.wait().clone(), Arc::new(vec![7; 32]))
}

#[test]
fn rings_fill_and_wrap_with_completions_out_of_order() {
    let (mut driver, _, key) = open();
    let fate = |number| if number % 7 == 0 { REFUSE } else { 0 };
    let jobs = (0..1100).map(|number| Job::new(number, fate(number), number as usize % 70, &key));
    assert!(serve(&mut driver, jobs));
}

#[test]
fn frames_fill_and_wrap_the_pool() {
    let (mut driver, _, key) = open();
    let len = |number| (limit::REQUEST_BYTES - 2 - number * 997) as usize;
    assert!(serve(&mut driver, (0..24).map(|number| Job::new(number, 0, len(number), &key))));
}

#[test]
fn keys_in_use_hold_back_a_job_with_yet_another() {
    let (mut driver, ..) = open();
    let count = limit::KEYS + 20;
    assert!(serve(
        &mut driver,
        (0..count).map(|number| Job::new(number, 0, 2, &vec![1; 16].into()))
    ));
    assert_eq!(driver.key_loads(), u64::from(count));
}

#[test]
fn lying_card_fails_all_that_is_outstanding_and_a_reset_wipes_the_pool() {
    let (mut driver, memory, key) = open();
    assert!((1..4).all(|number| driver.submit(Job::new(number, LIE, 50, &key), None).is_ok()));
    let mut ended = Vec::new();
    let error = loop {
        match driver.poll(|job, ending| ended.push(job.check(ending))) {
            Ok(()) => driver.wait(Nanos(1)),
            Err(error) => break error,
        }
    };
    assert!(matches!(error, Error::NotOutstanding(_)) && ended == [1, 2, 3], "{error}");
    driver.reset().unwrap();
    let mut pool = vec![1; memory.size()];
    memory.read(0, &mut pool);
    assert!(pool == vec![0; memory.size()]);
    serve(&mut driver, (0..3).map(|number| Job::new(number, 0, 50, &key)));
}

#[test]
fn memory_refuses_what_is_out_of_bounds_or_not_aligned() {
    let memory = Memory::anonymous(0, 4096).unwrap();
    memory.write(4092, &[1, 2, 3, 4]);
    memory.write(4096, &[]);
    assert_eq!(memory.read_word(4092), 0x0403_0201);
    let mistakes: [fn(&Memory); 5] = [
        |memory| memory.write(4093, &[0; 4]),
        |memory| memory.read(usize::MAX, &mut [0; 2]),
        |memory| memory.wipe(1, usize::MAX),
        |memory| memory.write_word(4096, 0),
        |memory| _ = memory.read_word(2),
    ];
    for mistake in mistakes {
        assert!(std::panic::catch_unwind(|| mistake(&memory)).is_err());
    }
}
