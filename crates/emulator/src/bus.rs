//! The emulated card as a bus in the driver's own process.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Wake, Waker},
};

use flexmesh_device::{Bus, BusError, CoreIdentity, Memory, interface::CoreCipher};
use flexmesh_types::Nanos;

use crate::{Card, Event};

/// Above 4 GiB, so that both halves of an address matter.
const FIRST_ADDRESS: u64 = 5 << 32;
/// How often a wait looks for a wake: about every millisecond of wall time.
const SLICE: u64 = 512;

const BUFFER_BYTES: u64 = 512 << 10;
/// Enough to fetch the descriptors and frames of a full buffer.
const ROUND_TRIPS: u64 = 32;

/// A [`Card`] that runs while its driver waits, so that host software takes no simulated time.
pub struct CardBus {
    card: Card,
    next_address: u64,
    has_interrupt: bool,
    woken: Arc<Woken>,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl CardBus {
    /// The bus to `card`.
    pub fn new(card: Card) -> Self {
        Self { card, next_address: FIRST_ADDRESS, has_interrupt: false, woken: Arc::default() }
    }

    fn run(&mut self, cycles: u64) {
        self.has_interrupt |= self.card.run(cycles) == Event::Interrupt;
    }
}

/// The most cycles that a core of this cipher takes for 16 bytes. A block core is slowest with one
/// task in CBC, and none of the others is slower than AES-GCM S.
fn slowest_block(cipher: CoreCipher) -> u64 {
    match cipher {
        CoreCipher::Sm4 => 4 * 32,
        CoreCipher::AesBlock => 4 * 14,
        _ => 14,
    }
}

impl Bus for CardBus {
    fn read(&mut self, offset: u32) -> Result<u32, BusError> {
        Ok(self.card.read(offset))
    }

    fn write(&mut self, offset: u32, value: u32) -> Result<(), BusError> {
        self.card.write(offset, value);
        Ok(())
    }

    fn map(&mut self, len: usize) -> Result<Memory, BusError> {
        let memory = Memory::anonymous(self.next_address, len)?;
        self.next_address += len.next_multiple_of(4096) as u64;
        self.card.map(memory.clone());
        Ok(memory)
    }

    fn reset(&mut self) -> Result<(), BusError> {
        self.card.reset();
        Ok(())
    }

    fn wait(&mut self, at_most: Nanos) -> Result<(), BusError> {
        let end = self.card.now().saturating_add(self.card.link().cycles_in(at_most));
        while !std::mem::take(&mut self.has_interrupt)
            && !self.woken.0.swap(false, Ordering::Relaxed)
            && self.card.now() < end
        {
            let left = end - self.card.now();
            self.run(if self.card.is_idle() { left } else { left.min(SLICE) });
        }
        Ok(())
    }

    fn waker(&self) -> Waker {
        self.woken.clone().into()
    }

    fn pause(&mut self, at_most: Nanos) {
        self.run(self.card.link().cycles_in(at_most));
    }

    /// Twice what the slowest core and the link take over a full buffer.
    fn patience(&self) -> Nanos {
        let link = self.card.link();
        let transfers = 2 * 8 * BUFFER_BYTES / u64::from(link.bits_per_cycle);
        let delays = ROUND_TRIPS * link.cycles_in(link.read_delay + link.write_delay);
        let block = self.card.cores().map(|core| slowest_block(core.cipher)).max().unwrap_or(0);
        link.time_of(2 * (BUFFER_BYTES / 16 * block + transfers + delays))
    }

    fn can_load_cores(&self) -> bool {
        true
    }

    fn load_core(&mut self, slot: u8, core: Option<CoreIdentity>) -> Result<(), BusError> {
        Ok(self.card.load_core(slot, core)?)
    }

    fn simulated_time(&self) -> Option<Nanos> {
        Some(self.card.link().time_of(self.card.now()))
    }
}
