//! A card in a few lines, on a thread of its own. Its cipher inverts the first and last byte.
//!
//! Its registers order nothing, as on a real bus, so under Miri a missing barrier is a data race.

use std::{
    mem::offset_of,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    },
    task::Waker,
    thread::{self, JoinHandle},
};

use flexmesh_device::{
    Bus, BusError, Memory,
    interface::{Completion, Descriptor, Status, limit, register},
};
use flexmesh_types::Nanos;

const BEAT: usize = limit::BEAT_BYTES as usize;
/// First bytes of a nonce that have the card refuse the request, or name another in its completion.
pub const REFUSE: u8 = 1;
pub const LIE: u8 = 2;

#[derive(Default)]
pub struct MockBus {
    pub memory: Arc<std::sync::OnceLock<Memory>>,
    rings: Rings,
    signals: Arc<Signals>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Clone, Copy, Default)]
struct Rings {
    submissions: usize,
    completions: usize,
    entries: usize,
}

#[derive(Default)]
struct Signals {
    doorbell: AtomicU32,
    is_reset: AtomicBool,
}

impl Bus for MockBus {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        Ok(match offset {
            register::IDENTITY => limit::IDENTITY,
            register::VERSION => limit::VERSION,
            register::READY | register::SLOTS => 1,
            _ => 0,
        })
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        match offset {
            register::SUBMISSION_RING => self.rings.submissions = value as usize,
            register::COMPLETION_RING => self.rings.completions = value as usize,
            register::RING_ENTRIES => {
                self.rings.entries = value as usize;
                let (rings, signals, memory) =
                    (self.rings, self.signals.clone(), self.memory.clone());
                self.thread = Some(thread::spawn(move || run(rings, &signals, memory.wait())));
            }
            register::DOORBELL => self.signals.doorbell.store(value, Relaxed),
            _ => {}
        }
        Ok(())
    }

    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        let memory = Memory::anonymous(1 << 32, len)?;
        Ok(self.memory.get_or_init(|| memory).clone())
    }

    fn reset(&mut self) -> Result<(), BusError> {
        std::mem::take(&mut self.signals).is_reset.store(true, Relaxed);
        self.thread.take().map_or(Ok(()), JoinHandle::join).map_err(|_| "the card panicked".into())
    }

    fn wait(&mut self, _: Nanos) -> Result<(), BusError> {
        thread::yield_now();
        Ok(())
    }

    fn waker(&self) -> Waker {
        Waker::noop().clone()
    }

    /// Miri is slow.
    fn patience(&self) -> Nanos {
        Nanos(600_000_000_000)
    }
}

/// Serves what each doorbell announces, newest first.
fn run(rings: Rings, signals: &Signals, memory: &Memory) {
    let (mut taken, mut completed) = (0, 0);
    let entry = |ring: usize, number: u32| ring + number as usize % rings.entries * BEAT;
    while !signals.is_reset.load(Relaxed) {
        let announced = signals.doorbell.load(Relaxed);
        Memory::barrier();
        for request in (taken..announced).rev() {
            let mut descriptor = [0; BEAT];
            memory.read(entry(rings.submissions, request), &mut descriptor);
            let at = entry(rings.completions, completed);
            completed += 1;
            let served = serve(memory, request, Descriptor::from_bytes(&descriptor));
            let completion = Completion { position: completed, ..served }.with_check().to_bytes();
            let position = offset_of!(Completion, position);
            memory.write(at, &completion[..position]);
            Memory::barrier();
            memory.write_word(at + position, completed);
        }
        taken = announced;
        thread::yield_now();
    }
}

/// The tag is the start of the nonce.
fn serve(memory: &Memory, request: u32, descriptor: Descriptor) -> Completion {
    let frame = descriptor.frame as usize;
    let message = frame + BEAT + (descriptor.associated_bytes as usize).next_multiple_of(BEAT);
    let (mut nonce, mut bytes) = ([0; BEAT], vec![0; descriptor.message_bits as usize / 8]);
    memory.read(frame, &mut nonce);
    memory.read(message, &mut bytes);
    invert_ends(&mut bytes);
    memory.write(message, &bytes);
    memory
        .write(message + bytes.len().next_multiple_of(BEAT), &nonce[..descriptor.tag_bytes.into()]);
    let status = if nonce[0] == REFUSE { Status::Refused } else { Status::Done };
    let request = if nonce[0] == LIE { !request } else { request };
    Completion { request, status: status as u16, ..Completion::default() }
}

/// Miri would take minutes over every byte.
pub fn invert_ends(message: &mut [u8]) {
    if let [first, .., last] = message {
        (*first, *last) = (!*first, !*last);
    }
}
