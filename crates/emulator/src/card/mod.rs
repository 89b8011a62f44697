//! The shell, its cores and the link, joined.

mod dma;
mod faults;
mod host_memory;
mod registers;
mod slot;

use std::sync::mpsc::{self, Receiver, Sender};

pub use faults::{Fault, Tampering};
use flexmesh_device::{CoreIdentity, Memory, interface::limit};

use self::{dma::Dma, faults::Faults, host_memory::HostMemory, registers::Registers, slot::Slot};
use crate::{
    Link, UnknownCore,
    ffi::{Shell, ShellPins},
};

/// Why there is no card.
#[derive(Debug, thiserror::Error)]
pub enum CardError {
    /// There are no cores, or too many.
    #[error("a card has 1 to {} cores", limit::SLOTS)]
    Slots,
    /// A core has no Verilog.
    #[error(transparent)]
    Core(#[from] UnknownCore),
    /// A setting of the link is out of its range.
    #[error(
        "a link has a clock of 1 to 10,000 MHz, 1 to 256 bits a cycle, and delays of up to 100 us"
    )]
    Link,
}

/// Why [`Card::run`] stopped. A later one stands for the earlier ones too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// All the cycles have passed.
    Elapsed,
    /// A write has reached host memory.
    Wrote,
    /// An interrupt has reached the host.
    Interrupt,
}

/// The card's own Verilog under simulation, behind a modelled link.
///
/// Time passes only in [`Card::run`] and [`Card::read`]. Cycles in which nothing could change are
/// skipped, at no cost.
pub struct Card {
    shell: Shell,
    pins: Box<ShellPins>,
    slots: Vec<Option<Slot>>,
    link: Link,
    dma: Dma,
    registers: Registers,
    memory: HostMemory,
    faults: Faults,
    injected: (Sender<Fault>, Receiver<Fault>),
    now: u64,
    reset_at: u64,
    /// What happened during a register read, for the next run to report.
    unreported: Event,
}

impl Card {
    /// A card with these cores in its first slots, just out of reset.
    pub fn new(cores: &[CoreIdentity], link: Link) -> Result<Self, CardError> {
        Self::with_room(cores, cores.len(), link)
    }

    /// The same with at least so many slots, for cores that are loaded later.
    pub fn with_room(cores: &[CoreIdentity], slots: usize, link: Link) -> Result<Self, CardError> {
        if !link.is_in_range() {
            return Err(CardError::Link);
        }
        let slots = slots.max(cores.len());
        let shell = Shell::new(slots).filter(|_| !cores.is_empty()).ok_or(CardError::Slots)?;
        let mut card = Self {
            shell,
            pins: Box::default(),
            slots: Vec::new(),
            link,
            dma: Dma::new(&link),
            registers: Registers::default(),
            memory: HostMemory::default(),
            faults: Faults::none(),
            injected: mpsc::channel(),
            now: 0,
            reset_at: 0,
            unreported: Event::Elapsed,
        };
        card.reset();
        (0..).zip(cores).try_for_each(|(slot, &core)| card.load_core(slot, Some(core)))?;
        card.reset();
        Ok(card)
    }

    /// Swaps the core in `slot`, as partial reconfiguration would. A request in it never ends.
    pub fn load_core(&mut self, slot: u8, core: Option<CoreIdentity>) -> Result<(), CardError> {
        let slot = usize::from(slot);
        if slot >= limit::SLOTS as usize {
            return Err(CardError::Slots);
        }
        self.slots.resize_with(self.slots.len().max(slot + 1), || None);
        // The shell must see the slot empty, to know that its key has gone.
        for core in [None, core] {
            self.slots[slot] = core.map(Slot::new).transpose()?;
            self.pins.identities[slot] = core.map_or(0, CoreIdentity::to_register);
            self.pins.slots[slot].response_valid = false;
            self.cycle();
        }
        Ok(())
    }

    /// The cores in its slots.
    pub fn cores(&self) -> impl Iterator<Item = CoreIdentity> {
        self.pins.identities.into_iter().filter_map(|word| CoreIdentity::from_register(word.into()))
    }

    /// The costs of its link.
    pub fn link(&self) -> &Link {
        &self.link
    }

    /// The cycles since it was made.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// Takes faults from any thread. They strike when the card next runs.
    pub fn injector(&self) -> Sender<Fault> {
        self.injected.0.clone()
    }

    /// Lets DMA reach `memory`.
    pub fn map(&mut self, memory: Memory) {
        self.memory.map(memory);
    }

    /// Ends every mapping that overlaps the range. DMA to it then fails.
    pub fn unmap(&mut self, address: u64, len: u64) {
        self.memory.unmap(address, len);
    }

    /// Posts a write to a register.
    pub fn write(&mut self, offset: u32, value: u32) {
        self.registers.post(
            self.now + self.link.cycles_in(self.link.write_delay),
            offset,
            Some(value),
        );
    }

    /// Reads a register, which takes as long as two posted writes. As on PCIe, a card that is not
    /// there reads as all ones.
    pub fn read(&mut self, offset: u32) -> u32 {
        let delay = self.link.cycles_in(self.link.write_delay);
        self.registers.post(self.now + delay, offset, None);
        let mut event = Event::Elapsed;
        let answer = loop {
            event = event.max(self.run(delay.max(1)));
            if let Some(answer) = self.registers.answer.take() {
                break answer;
            }
        };
        self.unreported = event;
        if self.faults.is_unplugged { u32::MAX } else { answer }
    }

    /// A function-level reset. DMA that is on its way is dropped.
    pub fn reset(&mut self) {
        self.take_faults();
        self.slots.iter_mut().flatten().for_each(Slot::reset);
        (self.dma, self.registers) = (Dma::new(&self.link), Registers::default());
        self.faults.is_frozen = self.faults.is_unplugged;
        let (identities, clock_mhz) = (self.pins.identities, self.link.clock_mhz as u16);
        *self.pins = ShellPins { reset: true, identities, clock_mhz, ..Default::default() };
        self.shell.cycle(&mut self.pins);
        self.pins.reset = false;
        (self.reset_at, self.unreported) = (self.now, Event::Elapsed);
    }

    /// Whether nothing more will happen until the host acts.
    pub fn is_idle(&self) -> bool {
        self.next_cycle().is_none()
            && self.dma.next_arrival().is_none()
            && self.unreported == Event::Elapsed
    }

    /// Runs for `cycles`, or until something reaches the host.
    pub fn run(&mut self, cycles: u64) -> Event {
        self.take_faults();
        let end = self.now.saturating_add(cycles);
        let mut event = std::mem::replace(&mut self.unreported, Event::Elapsed);
        while event == Event::Elapsed && self.now < end {
            let stop = self.dma.next_arrival().map_or(end, |arrival| arrival.min(end));
            match self.next_cycle().map(|next| next.max(self.now)).filter(|&next| next < stop) {
                Some(next) => {
                    self.now = next;
                    self.cycle();
                }
                None => self.now = self.now.max(stop),
            }
            event = self.dma.arrive(self.now, &self.memory);
        }
        event
    }

    fn take_faults(&mut self) {
        self.injected.1.try_iter().for_each(|fault| self.faults.inject(fault));
    }

    /// The next cycle that has to be simulated, or one in the past for this one.
    #[inline]
    fn next_cycle(&self) -> Option<u64> {
        let register = self.registers.next_input();
        if self.faults.is_frozen {
            // Soon all stands still, so only the registers are worth clocking.
            register.or(self.pins.bridge.register_data_valid.then_some(0))
        } else if self.pins.active || self.slots.iter().flatten().any(Slot::is_working) {
            Some(0)
        } else {
            register.into_iter().chain(self.dma.next_input()).min()
        }
    }

    #[inline]
    fn cycle(&mut self) {
        let pins = &mut *self.pins;
        for (slot, pins) in self.slots.iter_mut().zip(&mut pins.slots) {
            slot.iter_mut().for_each(|slot| slot.cycle(pins));
        }
        self.registers.cycle(self.now, &mut pins.bridge);
        if self.faults.is_frozen {
            pins.bridge.stall_dma();
        } else {
            self.dma.cycle(self.now, &mut pins.bridge, &self.memory, &mut self.faults);
        }
        pins.cycles = self.now - self.reset_at;
        self.shell.cycle(pins);
        self.now += 1;
    }
}
