//! What can be made to go wrong between host and card.

use flexmesh_device::interface::Completion;
use rand::{Rng, SeedableRng, rngs::SmallRng};

/// Something that goes wrong from the moment that it is injected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Every DMA channel stalls in this percentage of cycles, at random but the same in each run.
    Stalls(u8),
    /// DMA stops until the next reset.
    Freeze,
    /// A read of descriptors or frames fails, after this many that do not.
    ReadError(u32),
    /// A write of results fails, after this many that do not.
    WriteError(u32),
    /// No interrupt arrives any more.
    LoseInterrupts,
    /// The next completion is tampered with.
    Completion(Tampering),
    /// The card leaves the bus for good.
    Unplug,
}

/// What happens to a completion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tampering {
    /// It never arrives.
    Lose,
    /// This one of its 256 bits flips.
    Flip(u8),
    /// It names the request of the completion before it, with a good check.
    Repeat,
    /// It names a request that was never submitted, with a good check.
    Invent,
}

pub struct Faults {
    stalls: u8,
    random: SmallRng,
    pub is_frozen: bool,
    pub loses_interrupts: bool,
    pub is_unplugged: bool,
    read_error: Option<u32>,
    write_error: Option<u32>,
    tampering: Option<Tampering>,
    last_request: u32,
}

impl Faults {
    pub fn none() -> Self {
        Self {
            stalls: 0,
            random: SmallRng::seed_from_u64(1),
            is_frozen: false,
            loses_interrupts: false,
            is_unplugged: false,
            read_error: None,
            write_error: None,
            tampering: None,
            last_request: 0,
        }
    }

    pub fn inject(&mut self, fault: Fault) {
        match fault {
            Fault::Stalls(percent) => self.stalls = percent,
            Fault::Freeze => self.is_frozen = true,
            Fault::ReadError(after) => self.read_error = Some(after),
            Fault::WriteError(after) => self.write_error = Some(after),
            Fault::LoseInterrupts => self.loses_interrupts = true,
            Fault::Completion(tampering) => self.tampering = Some(tampering),
            Fault::Unplug => (self.is_unplugged, self.is_frozen) = (true, true),
        }
    }

    /// Whether a channel may move in this cycle.
    #[inline]
    pub fn lets_pass(&mut self) -> bool {
        self.stalls == 0 || self.random.random_range(0..100) >= self.stalls
    }

    pub fn fails_read(&mut self) -> bool {
        count_down(&mut self.read_error)
    }

    /// Tampers with a write if that is due, and says whether it fails.
    pub fn fails_write(&mut self, data: &mut Vec<u8>) -> bool {
        let Some(completion) = data[..].try_into().ok().and_then(Completion::checked) else {
            return count_down(&mut self.write_error);
        };
        let naming = |request| Completion { request, ..completion }.with_check().to_bytes().into();
        match self.tampering.take() {
            None => {}
            Some(Tampering::Lose) => data.clear(),
            Some(Tampering::Flip(bit)) => data[usize::from(bit / 8)] ^= 1 << (bit % 8),
            Some(Tampering::Repeat) => *data = naming(self.last_request),
            Some(Tampering::Invent) => *data = naming(completion.request ^ 1 << 30),
        }
        self.last_request = completion.request;
        false
    }
}

fn count_down(remaining: &mut Option<u32>) -> bool {
    let is_due = *remaining == Some(0);
    *remaining = remaining.and_then(|count| count.checked_sub(1));
    is_due
}
