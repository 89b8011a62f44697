//! The bridge's side of the card's AXI4 master: it delays reads and writes, and holds the shell to
//! the rules of the bus.

use std::{collections::VecDeque, mem};

use super::{Event, faults::Faults, host_memory::HostMemory};
use crate::{
    BEAT_BYTES, Link,
    ffi::{Address, Bridge},
};

const PAGE: u64 = 4096;
const BEAT_BITS: u32 = 8 * BEAT_BYTES as u32;

pub struct Dma {
    read_delay: u64,
    write_delay: u64,
    /// Bursts, each with the cycle at which its data begins.
    reads: VecDeque<(u64, Address)>,
    /// The rest of the first of `reads`, once begun, and whether it failed.
    reading: (VecDeque<u8>, bool),
    write_addresses: VecDeque<Address>,
    writing: Vec<u8>,
    /// Whether each write failed. A bridge answers a posted write at once.
    responses: VecDeque<bool>,
    /// Writes and interrupts keep their order on the way to the host.
    posted: VecDeque<(u64, Posted)>,
    inbound: Pacer,
    outbound: Pacer,
    /// What the shell offered in the last cycle in vain, and so must offer again.
    held: [Option<Address>; 2],
}

enum Posted {
    Write(u64, Vec<u8>),
    Interrupt,
}

/// Spaces beats on a link that is narrower than the bus.
struct Pacer {
    bits_per_cycle: u64,
    /// When the link is next free, in bits.
    free_at: u64,
}

impl Pacer {
    fn is_free(&self, now: u64) -> bool {
        self.free_at < (now + 1) * self.bits_per_cycle
    }

    fn send(&mut self, now: u64) {
        self.free_at = self.free_at.max(now * self.bits_per_cycle) + u64::from(BEAT_BITS);
    }
}

impl Dma {
    pub fn new(link: &Link) -> Self {
        let pacer = || Pacer { bits_per_cycle: link.bits_per_cycle.into(), free_at: 0 };
        Self {
            read_delay: link.cycles_in(link.read_delay),
            write_delay: link.cycles_in(link.write_delay),
            reads: VecDeque::new(),
            reading: Default::default(),
            write_addresses: VecDeque::new(),
            writing: Vec::new(),
            responses: VecDeque::new(),
            posted: VecDeque::new(),
            inbound: pacer(),
            outbound: pacer(),
            held: [None; 2],
        }
    }

    /// The next cycle in which it has something for the shell.
    pub fn next_input(&self) -> Option<u64> {
        if self.responses.is_empty() { self.reads.front().map(|read| read.0) } else { Some(0) }
    }

    /// The next cycle in which something reaches the host.
    pub fn next_arrival(&self) -> Option<u64> {
        self.posted.front().map(|posted| posted.0)
    }

    /// Lets all that is due reach the host.
    pub fn arrive(&mut self, now: u64, memory: &HostMemory) -> Event {
        let mut event = Event::Elapsed;
        while let Some((_, posted)) = self.posted.pop_front_if(|posted| posted.0 <= now) {
            event = event.max(match posted {
                Posted::Write(address, data) => {
                    memory.write(address, &data);
                    Event::Wrote
                }
                Posted::Interrupt => Event::Interrupt,
            });
        }
        event
    }

    /// Takes what the shell offers in this cycle, and sets the shell's inputs.
    #[inline]
    pub fn cycle(&mut self, now: u64, pins: &mut Bridge, memory: &HostMemory, faults: &mut Faults) {
        pins.read_ready = faults.lets_pass();
        if accepts(pins.read, pins.read_ready, &mut self.held[0]) {
            self.reads.push_back((now + self.read_delay, pins.read));
        }
        pins.read_data_valid = self.reads.front().is_some_and(|read| read.0 <= now)
            && self.inbound.is_free(now)
            && faults.lets_pass();
        if pins.read_data_valid {
            self.give_beat(now, pins, memory, faults);
        }

        pins.response_valid = !self.responses.is_empty() && faults.lets_pass();
        pins.response_error = pins.response_valid && self.responses.pop_front() == Some(true);
        pins.write_ready = faults.lets_pass();
        if accepts(pins.write, pins.write_ready, &mut self.held[1]) {
            self.write_addresses.push_back(pins.write);
        }
        pins.write_data_ready =
            !self.write_addresses.is_empty() && self.outbound.is_free(now) && faults.lets_pass();
        if pins.write_valid && pins.write_data_ready {
            self.take_beat(now, pins, memory, faults);
        }

        pins.interrupt_ack = pins.interrupt;
        if pins.interrupt && !faults.loses_interrupts {
            self.posted.push_back((now + self.write_delay, Posted::Interrupt));
        }
    }

    fn give_beat(&mut self, now: u64, pins: &mut Bridge, memory: &HostMemory, faults: &mut Faults) {
        let ((data, failed), burst) = (&mut self.reading, self.reads[0].1);
        if data.is_empty() {
            data.resize(bytes_of(burst), 0);
            *failed = faults.fails_read() || !memory.read(burst.address, data.make_contiguous());
        }
        std::io::Read::read_exact(data, &mut pins.read_data).expect("a burst is whole beats");
        (pins.read_id, pins.read_error) = (burst.id, *failed);
        self.inbound.send(now);
        if data.is_empty() {
            self.reads.pop_front();
        }
    }

    fn take_beat(&mut self, now: u64, pins: &Bridge, memory: &HostMemory, faults: &mut Faults) {
        let burst = self.write_addresses[0];
        self.writing.reserve_exact(bytes_of(burst) - self.writing.len());
        self.writing.extend(pins.write_data);
        self.outbound.send(now);
        assert_eq!(pins.write_last, self.writing.len() == bytes_of(burst), "WLAST is misplaced");
        if pins.write_last {
            self.write_addresses.pop_front();
            let mut data = mem::take(&mut self.writing);
            let failed = !memory.holds(burst.address, data.len()) || faults.fails_write(&mut data);
            self.responses.push_back(failed);
            if !failed {
                self.posted.push_back((now + self.write_delay, Posted::Write(burst.address, data)));
            }
        }
    }
}

fn bytes_of(burst: Address) -> usize {
    (usize::from(burst.length) + 1) * BEAT_BYTES
}

/// Whether a burst passes its address channel in this cycle.
#[inline]
fn accepts(offer: Address, ready: bool, held: &mut Option<Address>) -> bool {
    assert!(held.is_none_or(|held| held == offer), "an address changed before it was taken");
    *held = (offer.valid && !ready).then_some(offer);
    if offer.valid {
        assert!(offer.address % PAGE + bytes_of(offer) as u64 <= PAGE, "a burst crosses 4 KiB");
    }
    offer.valid && ready
}
